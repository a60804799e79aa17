"""Steps and checks of the rows for TigerSetup's own installer."""
