"""Ways to turn a respondent's probabilities into one answer."""

from collections.abc import Sequence
from hashlib import blake2b

import numpy as np
from pandas.util import hash_array

from anes_platform.evaluation.sample import Floats, Ints


def mode(probabilities: Floats) -> Ints:
    """The most probable answer; the first of them in a tie."""
    return probabilities.argmax(axis=1)


def draw(
    probabilities: Floats, ids: Sequence[str], question: str, seed: int, temperature: float
) -> Ints:
    """One random answer each, which no other row and no order of rows can change."""
    if temperature == 0:
        return mode(probabilities)
    # Scaling the largest to 1 keeps a low temperature from underflowing a whole row.
    odds = (probabilities / probabilities.max(axis=1, keepdims=True)) ** (1 / temperature)
    cumulative = odds.cumsum(axis=1)
    threshold = _uniforms(ids, question, seed) * cumulative[:, -1]
    return (cumulative[:, :-1] <= threshold[:, None]).sum(axis=1)


def _uniforms(ids: Sequence[str], question: str, seed: int) -> Floats:
    key = blake2b(f"{seed}:{question}".encode(), digest_size=8).hexdigest()
    hashes = hash_array(np.asarray(ids, dtype=object), hash_key=key, categorize=False)
    return (hashes >> 11) / 2.0**53
