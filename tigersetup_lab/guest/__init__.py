"""The agent that runs inside Windows. It observes and never judges.

It runs on a private Windows Python as the top-level package ``guest``, so it may use only the
standard library and relative imports.
"""
