"""The lab `ssh`: any Windows machine that the system's ``ssh`` can reach."""
