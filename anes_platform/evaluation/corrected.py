"""Prediction-powered shares: a model's probabilities, corrected by some real answers."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import betaincinv, stdtrit

from anes_platform.evaluation.design import degrees_of_freedom, kish_size, variance_of_totals
from anes_platform.evaluation.intervals import TAIL
from anes_platform.evaluation.sample import Floats, Ints, SurveyDesign, TooFewRespondents

MIN_ANSWERS = 10


def corrected_shares(
    probabilities: Floats, answers: Ints, design: SurveyDesign | None
) -> pd.DataFrame:
    """A row per option, with and without the model. `answers` is -1 for those not asked.

    The people asked must be a random part of the rows.
    """
    n, n_options = probabilities.shape
    design = design or SurveyDesign(np.ones(n), np.arange(n), np.zeros(n, dtype=np.int64))
    asked = np.where(answers >= 0, design.weight, 0.0)
    unasked = design.weight - asked
    n_answers = int(np.count_nonzero(asked))
    if n_answers < MIN_ANSWERS:
        raise TooFewRespondents(
            f"Correcting shares needs {MIN_ANSWERS} real answers, and there are {n_answers}."
        )
    freedom = degrees_of_freedom(replace(design, weight=asked))
    if freedom < 1:
        raise TooFewRespondents(
            "Correcting shares needs real answers from more than one sampling unit, "
            "and weights that don't rest on one person."
        )

    given = (answers[:, None] == np.arange(n_options)).astype(np.float64)
    humans, human_influence = _weighted_mean(given, asked)
    corrected, influence = humans, human_influence
    if trust := _trust(given - humans, probabilities, asked, unasked):
        on_asked, asked_influence = _weighted_mean(probabilities, asked)
        on_unasked, unasked_influence = _weighted_mean(probabilities, unasked)
        corrected = np.maximum(humans + trust * (on_unasked - on_asked), 0)
        corrected /= corrected.sum()
        influence = human_influence + trust * (unasked_influence - asked_influence)

    # An option that nobody or everybody chose shows no variance, and so no gain.
    is_varied = (given[asked > 0] != given[asked > 0][0]).any(axis=0)
    gain = _ratio((human_influence**2).sum(axis=0), (influence**2).sum(axis=0), is_varied, 1)
    columns: dict[str, Floats] = {}
    sides = ("", corrected, influence, gain), ("humans_", humans, human_influence, 1)
    for prefix, shares, side_influence, side_gain in sides:
        cap = kish_size(asked) * side_gain
        variance = variance_of_totals(side_influence, design)
        spread = shares * (1 - shares)
        size = np.minimum(_ratio(spread, variance, is_varied & (spread > 0), np.inf), cap)
        low, high = _korn_graubard(shares, size, n_answers, freedom)
        values = {"estimate": shares, "ci_low": low, "ci_high": high, "effective_n": size}
        columns |= {prefix + name: value for name, value in values.items()}
    return pd.DataFrame(columns).assign(n_answers=n_answers)


def _weighted_mean(values: Floats, weight: Floats) -> tuple[Floats, Floats]:
    """The mean, and each respondent's part in its error."""
    mean = np.minimum(weight @ values / weight.sum(), 1)
    return mean, (values - mean) * (weight / weight.sum())[:, None]


def _trust(deviations: Floats, probabilities: Floats, asked: Floats, unasked: Floats) -> float:
    """The weight of the model that minimises the variance (PPI++'s lambda), from 0 to 1.

    One weight serves all options, so that the shares sum to 1.
    """
    weight = asked + unasked
    centred = probabilities - np.average(probabilities, axis=0, weights=weight)
    variance = np.average((centred**2).sum(axis=1), weights=weight) / (1 - 1 / kish_size(weight))
    if not unasked.any() or variance < 1e-20:
        return 0.0
    covariance = np.average((deviations * centred).sum(axis=1), weights=asked)
    return float(np.clip(covariance / variance / (1 + kish_size(asked) / kish_size(unasked)), 0, 1))


def _ratio(top: Floats, bottom: Floats, where: NDArray[np.bool_], otherwise: float) -> Floats:
    return np.divide(
        top, bottom, out=np.full(len(top), float(otherwise)), where=where & (bottom > 0)
    )


def _korn_graubard(
    shares: Floats, size: Floats, n_answers: int, freedom: float
) -> tuple[Floats, Floats]:
    """Clopper-Pearson's interval at the effective size, shrunk for few degrees of freedom."""
    size = size * (stdtrit(n_answers - 1, TAIL) / stdtrit(freedom, TAIL)) ** 2
    hits, misses = size * shares, size * (1 - shares)
    low = np.where(hits > 0, betaincinv(hits, misses + 1, TAIL), 0)
    high = np.where(misses > 0, betaincinv(hits + 1, misses, 1 - TAIL), 1)
    return low, high
