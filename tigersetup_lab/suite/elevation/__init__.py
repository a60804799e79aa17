"""Steps and checks of the elevation and launch rows."""
