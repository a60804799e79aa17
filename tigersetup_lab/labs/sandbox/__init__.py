"""The lab `sandbox`: a new Windows Sandbox for each clean start."""
