"""Facts and command lines: what an installer file is, and how to run it silently."""
