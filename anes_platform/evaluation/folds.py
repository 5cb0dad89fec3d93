"""The protocol's split of a topic's respondents into folds."""

import numpy as np

from anes_platform.evaluation.sample import N_FOLDS, Ints, TooFewRespondents


def assign_folds(n: int) -> Ints:
    """The fold of each of `n` respondents, who come ordered by id.

    This is `KFold(3, shuffle=True, random_state=42)`. Every command needs the folds, and importing
    scikit-learn would double the time of a run with nothing to do.
    """
    if n < N_FOLDS:
        raise TooFewRespondents(f"{N_FOLDS} folds need {N_FOLDS} respondents, and there are {n}.")
    fold = np.empty(n, dtype=np.int64)
    shuffled = np.random.RandomState(42).permutation(n)
    for number, rows in enumerate(np.array_split(shuffled, N_FOLDS)):
        fold[rows] = number
    return fold
