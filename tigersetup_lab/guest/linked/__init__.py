"""The agent of the labs `windows`, `ssh` and `sandbox`: one process, linked to the host."""
