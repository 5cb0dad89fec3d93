"""A model's probabilities, recalibrated on real answers from the other folds."""

import numpy as np

from anes_platform.evaluation.sample import Floats, Ints, TooFewRespondents

MIN_PER_OPTION = 10
# Far below the metrics' clip: a confident model's smallest probabilities still rank people.
SMALLEST_PROBABILITY = 1e-12


def calibrate(probabilities: Floats, actual: Ints, fold: Ints) -> Floats:
    """Regress the true answer on the log probabilities (Dirichlet calibration).

    This undoes a wrong temperature and a lean towards some options. For a model that knows
    nothing it falls back to the training shares.
    """
    n, n_options = probabilities.shape
    fewest, needed = n - np.bincount(fold).max(initial=0), MIN_PER_OPTION * n_options
    if fewest < needed:
        raise TooFewRespondents(
            f"Calibrating {n_options} options needs {needed} scored respondents in the training "
            f"folds, and there are {fewest}."
        )
    from anes_platform.baselines.trained import logistic  # scikit-learn is slow to import.

    logs = np.log(np.maximum(probabilities, SMALLEST_PROBABILITY))
    return logistic(logs, actual, fold, n_options, numeric=[True] * n_options)
