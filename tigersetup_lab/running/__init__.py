"""Running rows, without pytest: inputs, sessions, steps and verdicts."""
