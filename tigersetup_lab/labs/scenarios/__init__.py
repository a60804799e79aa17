"""Scenarios: fixed sequences that a lab runs and judges in one lease."""
