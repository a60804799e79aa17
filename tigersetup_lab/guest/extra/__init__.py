"""Actions that only TigerSetup's suite asks for."""
