"""How close random samples of people come to a topic's true shares."""

from dataclasses import dataclass

import numpy as np

from anes_platform.evaluation.metrics import jsd_terms, length, mean_defined
from anes_platform.evaluation.sample import N_FOLDS, Floats, Ints

N_SIZES = 10
N_SAMPLES = 4000


@dataclass(frozen=True)
class Yardstick:
    """The mean JSD (`distances`) of samples of growing `sizes`, from 1 to the whole sample.

    `fold_sizes` are effective sizes, and `noise_floor` is the JSD, averaged over such folds, that
    the true shares themselves would score.
    """

    sizes: Ints
    distances: Floats
    fold_sizes: Floats
    noise_floor: float
    rarest_share: float

    def people(self, distance: Floats) -> Floats:
        """The size of sample that comes this close: 0 if one person does better, and at most
        the size of the survey, which can vouch for no more."""
        if not self.distances.all():  # Everyone gave the same answer.
            return np.full_like(distance, np.nan)
        # Size is nearly linear in the inverse square of the distance.
        with np.errstate(divide="ignore"):
            return np.interp(distance**-2.0, self.distances**-2.0, self.sizes, left=0)


def measure_yardstick(answers: Floats, fold_sizes: Ints, rng: np.random.Generator) -> Yardstick:
    """`answers` holds weighted counts: fold x option x (sample, *resamples)."""
    totals = answers[..., 0].sum(axis=0)
    if not totals.any():
        return Yardstick(np.ones(1, dtype=np.int64), np.zeros(1), np.zeros(N_FOLDS), np.nan, 0.0)
    shares = totals / totals.sum()

    def mean_distance(size: int) -> float:
        samples = rng.multinomial(size, shares, N_SAMPLES).T / size
        return float(length(jsd_terms(shares[:, None], samples)).mean())

    sizes = np.unique(np.geomspace(1, fold_sizes.sum(), N_SIZES).round().astype(np.int64))
    distances = np.minimum.accumulate([mean_distance(size) for size in sizes])
    effective = fold_sizes / _design_effect(answers, fold_sizes)
    floor = np.mean([mean_distance(max(round(size), 1)) for size in effective if size])
    return Yardstick(sizes, distances, effective, float(floor), float(shares.min()))


def _design_effect(answers: Floats, fold_sizes: Ints) -> float:
    """How many times simple random sampling's variance the folds' shares have, and at least 1."""
    with np.errstate(invalid="ignore"):
        shares = answers / answers.sum(axis=1, keepdims=True)
        observed = shares[..., 0]
        simple = np.nansum(observed * (1 - observed) / fold_sizes[:, None])
    resampled = np.nansum(mean_defined((shares[..., 1:] - shares[..., :1]) ** 2, axis=-1))
    return max(float(resampled / simple), 1.0) if simple else 1.0
