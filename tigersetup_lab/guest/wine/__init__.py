"""Actions that make Wine do, or rehearse, what Windows does."""
