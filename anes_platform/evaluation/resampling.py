"""A topic's resamples, as matrices of weights that every predictor shares."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from anes_platform.evaluation.design import degrees_of_freedom, kish_size, variance_strata
from anes_platform.evaluation.sample import N_FOLDS, Floats, Ints, Sample, SurveyDesign
from anes_platform.evaluation.yardstick import Yardstick, measure_yardstick

MIN_RESPONDENTS = 10
MIN_KISH_SIZE = 30

_thread_pools = ThreadpoolController()


@dataclass(frozen=True)
class Weighting:
    """Weights by respondent, in `Resamples.order`; `replicates` has a row per resample.

    `degrees_of_freedom` is NaN where the sample supports no interval.
    """

    weight: Floats
    replicates: NDArray[np.float32]
    degrees_of_freedom: float

    # On products this small, threads gain little and lose tenfold when the cores are busy.
    @_thread_pools.wrap(limits=1, user_api="blas")
    def totals(self, values: Floats, bounds: Ints) -> Floats:
        """Weighted sums of `values` between `bounds`: block x column x (sample, *resamples)."""
        totals = np.empty((len(bounds) - 1, values.shape[1], 1 + len(self.replicates)))
        single = values.astype(np.float32)
        for block, (start, stop) in enumerate(pairwise(bounds)):
            totals[block, :, 0] = self.weight[start:stop] @ values[start:stop]
            totals[block, :, 1:] = (self.replicates[:, start:stop] @ single[start:stop]).T
        return totals


@dataclass(frozen=True)
class Resamples:
    """`order` sorts respondents by fold and true answer, and `bounds` cuts them into those blocks.

    A block is one row of one fold's confusion table, which keeps the matrix products narrow.
    """

    sample: Sample
    order: Ints
    bounds: Ints
    weightings: dict[str, Weighting]
    yardsticks: dict[str, Yardstick]
    omissions: list[str]


def draw_resamples(sample: Sample, size: int, seed: int) -> Resamples:
    """Draw `size` resamples within folds, and as many Rao-Wu replicates if there is a design."""
    block = sample.fold * sample.n_options + sample.actual
    order = np.argsort(block, kind="stable")
    bounds = np.searchsorted(block[order], np.arange(N_FOLDS * sample.n_options + 1))
    fold_rng, design_rng, yardstick_rng = np.random.default_rng(seed).spawn(3)

    weightings = {"none": _within_folds(sample.fold[order], size, fold_rng)}
    if sample.design is not None:
        weightings["survey"] = _rao_wu(sample.design, order, size, design_rng)

    fold_sizes = np.bincount(sample.fold, minlength=N_FOLDS)
    yardsticks = {}
    for name, weighting in weightings.items():
        answers = weighting.totals(np.ones((len(order), 1)), bounds)
        by_fold = answers.reshape(N_FOLDS, sample.n_options, -1)
        yardsticks[name] = measure_yardstick(by_fold, fold_sizes, yardstick_rng)
    return Resamples(sample, order, bounds, weightings, yardsticks, _omissions(sample, weightings))


def _within_folds(fold: Ints, size: int, rng: np.random.Generator) -> Weighting:
    counts = _count_draws(fold, np.arange(len(fold)), size, rng, fewer=0)
    freedom = len(fold) - len(np.unique(fold)) if len(fold) >= MIN_RESPONDENTS else np.nan
    return Weighting(np.ones(len(fold)), counts, freedom)


def _rao_wu(design: SurveyDesign, order: Ints, size: int, rng: np.random.Generator) -> Weighting:
    """From a stratum's n units in the whole survey draw n - 1, and scale them by n / (n - 1)."""
    stratum, unit, weight = variance_strata(design), design.unit[order], design.weight[order]
    units = np.bincount(stratum)[stratum[unit]]
    replicates = _count_draws(stratum, unit, size, rng, fewer=1)
    replicates *= (weight * units / np.maximum(units - 1, 1)).astype(np.float32)
    freedom = degrees_of_freedom(design)
    is_supported = freedom >= 1 and kish_size(weight) >= MIN_KISH_SIZE
    return Weighting(weight, replicates, freedom if is_supported else np.nan)


def _count_draws(
    group: Ints, wanted: Ints, size: int, rng: np.random.Generator, fewer: int
) -> NDArray[np.float32]:
    """How often each `wanted` member comes up, drawing a group's size less `fewer` from each."""
    sizes = np.bincount(group)
    position = np.argsort(np.argsort(group, kind="stable"))[wanted]
    draws = np.maximum(sizes - fewer, 0)
    first, choices = np.repeat(sizes.cumsum() - sizes, draws), np.repeat(sizes, draws)
    counts = np.empty((size, len(wanted)), dtype=np.float32)
    for row in counts:
        drawn = first + (rng.random(len(first)) * choices).astype(np.int64)
        row[:] = np.bincount(drawn, minlength=len(group))[position]
    return counts


def _omissions(sample: Sample, weightings: dict[str, Weighting]) -> list[str]:
    omissions = []
    if empty := N_FOLDS - len(np.unique(sample.fold)):
        omissions.append(
            f"No scored respondent falls in {empty} of the {N_FOLDS} folds, "
            "so metrics average over the rest."
        )
    if np.isnan(weightings["none"].degrees_of_freedom):
        omissions.append(
            f"No intervals: they need {MIN_RESPONDENTS} respondents, "
            f"and there are {len(sample.actual)}."
        )
    if sample.design is not None and np.isnan(weightings["survey"].degrees_of_freedom):
        omissions.append(
            f"No weighted intervals: they need an effective sample of {MIN_KISH_SIZE} from at "
            f"least 2 sampling units, and this one is {int(kish_size(sample.design.weight))} "
            f"from {len(np.unique(sample.design.unit))}."
        )
    return omissions
