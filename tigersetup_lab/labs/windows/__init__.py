"""The lab `windows`: the Windows machine that the run itself is on."""
