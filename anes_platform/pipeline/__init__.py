"""The steps of a study. Each computes what is missing from its store, and nothing else."""
