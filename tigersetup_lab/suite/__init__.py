"""TigerSetup's acceptance suite: all that only its rows need. The engine never imports it."""
