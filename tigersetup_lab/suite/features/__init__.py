"""Steps and checks of the feature rows."""
