"""How far simulated shares may be off on a question that nobody has answered."""

from collections.abc import Sequence
from math import ceil

import numpy as np

from anes_platform.evaluation.sample import Floats

TARGET_COVERAGE = 0.9


def error_margin(real_shares: Sequence[Floats], simulated_shares: Sequence[Floats]) -> float | None:
    """The ± range on a share, from a model's errors on topics with real answers.

    It is the conformal quantile of each topic's largest error: up to 18 topics, simply the
    largest of all. `margin_coverage` says how often it holds. None if there is no topic.
    """
    errors = sorted(
        float(np.abs(real - simulated).max())
        for real, simulated in zip(real_shares, simulated_shares, strict=True)
    )
    return errors[_rank(len(errors)) - 1] if errors else None


def margin_coverage(n_topics: int) -> float:
    """The chance that all of a new question's shares lie within the margin, if that question is
    like the measured ones."""
    return _rank(n_topics) / (n_topics + 1)


def _rank(n_topics: int) -> int:
    return min(ceil(TARGET_COVERAGE * (n_topics + 1)), n_topics)
