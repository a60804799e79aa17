"""``tox -e bench``: how much longer a verdict takes than the installer alone."""
