"""The half of the stand-in that runs in Windows, from the ZIP at the end of each program."""
