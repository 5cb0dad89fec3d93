"""Codebooks, data files and the synthetic sample."""
