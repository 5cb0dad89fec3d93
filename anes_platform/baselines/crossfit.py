"""Out-of-fold prediction: the one place that keeps a fold's answers from its own predictor."""

import warnings
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from anes_platform.evaluation.sample import Floats, Ints, TooFewRespondents

Mask = NDArray[np.bool_]
# From the training rows and their answers, probabilities for the other rows. Answers are
# renumbered to the options that occur among them, of which there are at least two.
Learner = Callable[[Mask, Ints], Floats]


def out_of_fold(learn: Learner, actual: Ints, fold: Ints, n_options: int) -> Floats:
    """An option that nobody in the training folds chose gets probability 0."""
    probabilities = np.zeros((len(actual), n_options))
    for number in np.unique(fold):
        train = fold != number
        if not train.any():
            raise TooFewRespondents("All respondents are in one fold, leaving none to learn from.")
        options, answers = np.unique(actual[train], return_inverse=True)
        with warnings.catch_warnings():
            # Given many options and few people, scikit-learn doubts that they are classes.
            warnings.filterwarnings("ignore", "The number of unique classes")
            learned = learn(train, answers) if len(options) > 1 else 1.0
        probabilities[np.ix_(~train, options)] = learned
    return probabilities
