"""Predictors that know nothing about the respondent."""

import numpy as np

from anes_platform.baselines.crossfit import out_of_fold
from anes_platform.evaluation.sample import Floats, Ints


def marginal(actual: Ints, fold: Ints, n_options: int) -> Floats:
    """The training folds' shares."""
    return out_of_fold(
        lambda _, answers: np.bincount(answers) / len(answers), actual, fold, n_options
    )


def constant(actual: Ints, fold: Ints, n_options: int) -> Floats:
    """All probability on the training folds' most frequent answer."""
    return np.eye(n_options)[marginal(actual, fold, n_options).argmax(axis=1)]


def uniform(actual: Ints, fold: Ints, n_options: int) -> Floats:
    """Every option alike."""
    return np.full((len(actual), n_options), 1 / n_options)
