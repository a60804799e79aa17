"""Whole-machine snapshots, taken inside the machine.

Only `disk` and `saving` call Windows. The other modules work on data, and run on any system.
"""
