"""Runs the real rows again on the evidence that they saved, with one answer removed or spoiled."""
