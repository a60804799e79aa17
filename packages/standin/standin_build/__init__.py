"""The half of the stand-in that runs on the host and assembles executables."""
