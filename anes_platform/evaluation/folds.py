"""The protocol's split of a topic's respondents into folds."""

import numpy as np
from sklearn.model_selection import KFold

from anes_platform.evaluation.sample import N_FOLDS, Ints, TooFewRespondents


def assign_folds(n: int) -> Ints:
    """The fold of each of `n` respondents, who come ordered by id."""
    if n < N_FOLDS:
        raise TooFewRespondents(f"{N_FOLDS} folds need {N_FOLDS} respondents, and there are {n}.")
    fold = np.empty(n, dtype=np.int64)
    for number, (_, rows) in enumerate(KFold(N_FOLDS, shuffle=True, random_state=42).split(fold)):
        fold[rows] = number
    return fold
