"""What ``check`` does to any installer: install, verify, upgrade and uninstall."""
