"""The interactive front of the engine."""
