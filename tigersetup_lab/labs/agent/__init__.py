"""The host's side of the agent: its Python, its files and the link to it."""
