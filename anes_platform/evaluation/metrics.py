"""The metrics, each a function of weighted confusion tables or of a loss per answer.

A table's first two axes are the true and the predicted answer, and its cells sum to 1. Further
axes (read-outs, folds, resamples) are carried along. What is undefined comes out as NaN.
"""

import numpy as np

from anes_platform.evaluation.sample import Floats

METRICS = ("f1", "jsd", "cramers_v", "accuracy", "log_loss", "brier")
LOWER_IS_BETTER = ("jsd", "log_loss", "brier")
# Forests give a few true answers no probability at all.
SMALLEST_PROBABILITY = 1e-6
LARGEST = {
    **dict.fromkeys(METRICS, 1.0),
    "log_loss": -np.log(SMALLEST_PROBABILITY),
    "brier": 2.0,
}

_TINY = 1e-100


def accuracy(table: Floats) -> Floats:
    return np.trace(table)


def f1(table: Floats) -> Floats:
    """Each answer's F1, weighted by its true share."""
    real, predicted = table.sum(axis=1), table.sum(axis=0)
    hits = np.einsum("ii...->i...", table)
    return (2 * hits * real / np.maximum(real + predicted, _TINY)).sum(axis=0)


def jsd_terms(real: Floats, predicted: Floats) -> Floats:
    """A signed term per option, whose length is the base-2 Jensen-Shannon distance.

    The distance has a kink at 0 that defeats the bootstrap. These terms are smooth there.
    """
    middle = np.maximum((real + predicted) / 2, _TINY)
    divergence = sum(side * np.log2(np.maximum(side, _TINY) / middle) for side in (real, predicted))
    return np.copysign(np.sqrt(np.maximum(divergence / 2, 0)), predicted - real)


def cramers_v_terms(table: Floats) -> Floats:
    """A residual per cell, whose length is Cramér's V without the empty rows and columns."""
    real, predicted = table.sum(axis=1), table.sum(axis=0)
    rank = np.minimum(_freedom(real), _freedom(predicted))
    row_scale = 1 / np.sqrt(np.maximum(real, _TINY) * rank)
    residuals = table - real[:, None] * predicted
    residuals *= row_scale[:, None]
    residuals *= 1 / np.sqrt(np.maximum(predicted, _TINY))
    return residuals.reshape(-1, *table.shape[2:])


def cramers_v_by_chance(table: Floats, brier: Floats, size: Floats) -> Floats:
    """The root mean square of V if the true answers of `size` people were shuffled.

    It is exact for single answers. Probabilities get less, as they vary less between people.
    """
    real, predicted = table.sum(axis=1), table.sum(axis=0)
    shared, own = (predicted**2).sum(axis=0), brier + 2 * accuracy(table) - 1
    variety = np.clip((own - shared) / np.maximum(1 - shared, _TINY), 0, 1)
    freedom = np.maximum(_freedom(real), _freedom(predicted))
    return np.sqrt(variety * freedom / np.maximum(size - 1, 1))


def _freedom(shares: Floats) -> Floats:
    spare = (shares > 0).sum(axis=0) - 1
    return np.where(spare > 0, spare, np.nan)


def length(terms: Floats) -> Floats:
    return np.sqrt(np.einsum("i...,i...->...", terms, terms))


def log_losses(probabilities: Floats) -> Floats:
    """The log loss, in nats, of each answer that could be true. Options are the first axis."""
    return -np.log(np.maximum(probabilities, SMALLEST_PROBABILITY))


def brier_losses(probabilities: Floats) -> Floats:
    """The Brier score of each answer that could be true. Options are the first axis."""
    return (probabilities**2).sum(axis=0) - 2 * probabilities + 1


def mean_defined(values: np.ndarray, axis: int) -> Floats:
    """`np.nanmean`, without its warning where nothing is defined."""
    is_defined = ~np.isnan(values)
    if values.size and is_defined.all():  # The usual case, and much the faster.
        return values.mean(axis, dtype=np.float64)
    with np.errstate(invalid="ignore"):
        return values.sum(axis, dtype=np.float64, where=is_defined) / is_defined.sum(axis)
