"""Prompts, and the language models that answer them."""

import os

# By default torch's idle threads spin for long, which makes scoring several times slower whenever
# another process wants a core. OpenMP reads this once, when torch is imported.
os.environ.setdefault("GOMP_SPINCOUNT", "3000")
