"""What a job can ask of a machine (probes), and the shape of each answer (observations)."""
