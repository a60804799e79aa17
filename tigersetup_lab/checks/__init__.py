"""Pure functions: evidence in, checks out."""
