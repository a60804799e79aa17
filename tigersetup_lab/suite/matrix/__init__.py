"""Steps and checks of the matrix rows."""
