"""95% intervals for fold-averaged metrics, and tests of their paired differences."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import stdtr, stdtrit

from anes_platform.evaluation.metrics import LARGEST, LOWER_IS_BETTER, mean_defined
from anes_platform.evaluation.sample import N_FOLDS, Floats

TAIL = 0.025


@dataclass(frozen=True)
class Measures:
    """What intervals need to know of some metrics: row x fold, then resample.

    - `fold_noise`: for a metric that is a length, the root mean square length of its sampling
      error, which inflates it. Otherwise 0.
    - `fold_unseen`: a standard error for answers too rare to have come up in the sample.
    - `fold_freedom`: the whole sample's degrees of freedom; NaN where it supports no interval.
    """

    fold_estimates: Floats
    fold_noise: Floats
    fold_unseen: Floats
    fold_freedom: Floats
    fold_replicates: NDArray[np.float32]

    def to_columns(self) -> dict[str, list[bytes]]:
        """Bytes go through Parquet much faster than lists do, and keep their NaNs."""
        return {name: [row.tobytes() for row in getattr(self, name)] for name in MEASURE_COLUMNS}

    @classmethod
    def from_columns(cls, scores: pd.DataFrame) -> Self:
        def read(name: str, dtype: type, *shape: int) -> np.ndarray:
            values: np.ndarray = np.frombuffer(b"".join(scores[name].to_numpy()), dtype)
            return values.reshape(len(scores), N_FOLDS, *shape)

        return cls(
            fold_replicates=read("fold_replicates", np.float32, -1),
            **{name: read(name, np.float64) for name in MEASURE_COLUMNS[:-1]},
        )

    @cached_property
    def estimate(self) -> Floats:
        return mean_defined(self.fold_estimates, axis=1)

    @cached_property
    def replicates(self) -> Floats:
        return mean_defined(self.fold_replicates, axis=1)

    @cached_property
    def noise(self) -> Floats:
        return mean_defined(self.fold_noise, axis=1)

    @cached_property
    def unseen(self) -> Floats:
        return self.fold_unseen.mean(axis=1)

    @cached_property
    def freedom(self) -> Floats:
        return self.fold_freedom[:, 0]

    @cached_property
    def critical_t(self) -> Floats:
        return stdtrit(self.freedom, 1 - TAIL)

    @cached_property
    def margin(self) -> Floats:
        return self.critical_t * _standard_error(self.replicates, self.unseen)

    @cached_property
    def largest_bias(self) -> Floats:
        """How far noise can have raised the estimate, at the least true value that is plausible.

        A length whose true value is x has a mean between x and hypot(x, noise).
        """
        least = self.without_noise(np.maximum(self.estimate - self.margin, 0))
        return np.hypot(least, self.noise) - least

    def without_noise(self, value: Floats) -> Floats:
        return np.sqrt(np.maximum(value**2 - self.noise**2, 0))


MEASURE_COLUMNS = tuple(field.name for field in fields(Measures))


@dataclass(frozen=True)
class Rows:
    """Which read-out, weighting and metric each row of some `Measures` stands for."""

    readout: NDArray[np.str_]
    weighting: NDArray[np.str_]
    metric: NDArray[np.str_]

    def to_columns(self) -> dict[str, NDArray[np.str_]]:
        return {name: getattr(self, name) for name in ROW_COLUMNS}

    @cached_property
    def is_percentile(self) -> NDArray[np.bool_]:
        """The paper's own rows keep the paper's interval."""
        return (self.readout == "paper") & (self.weighting == "none")

    @cached_property
    def direction(self) -> Floats:
        return np.where(np.isin(self.metric, LOWER_IS_BETTER), -1.0, 1.0)

    @cached_property
    def largest(self) -> Floats:
        return np.array([LARGEST[metric] for metric in self.metric])


ROW_COLUMNS = tuple(field.name for field in fields(Rows))


def interval(measures: Measures, rows: Rows) -> tuple[Floats, Floats]:
    low = np.maximum(measures.estimate - measures.margin - measures.largest_bias, 0)
    high = np.minimum(measures.estimate + measures.margin, rows.largest)
    for row in np.flatnonzero(rows.is_percentile & ~np.isnan(low)):
        low[row], high[row], _ = _percentiles(measures.replicates[row])
    return low, high


def paired_gain(own: Measures, opponent: Measures, rows: Rows) -> dict[str, np.ndarray]:
    """How much better `own` is, on the same resamples, with a two-sided p-value."""
    gain = rows.direction * (own.estimate - opponent.estimate)
    replicates = rows.direction[:, None] * (own.replicates - opponent.replicates)
    error = _standard_error(replicates, np.hypot(own.unseen, opponent.unseen))
    # Noise can inflate either side, and need not inflate both alike.
    biases = np.array([own.largest_bias, opponent.largest_bias])
    flattery, handicap = np.where(rows.direction > 0, biases, biases[::-1])
    least, most = gain - flattery, gain + handicap
    low, high = least - own.critical_t * error, most + own.critical_t * error
    distance_from_zero = np.maximum(np.maximum(least, -most), 0)
    p_value = 2 * stdtr(own.freedom, -distance_from_zero / np.maximum(error, 1e-12))
    for row in np.flatnonzero(rows.is_percentile & ~np.isnan(low)):
        low[row], high[row], p_value[row] = _percentiles(replicates[row])
    return {
        "gain": gain,
        "ci_low": low,
        "ci_high": high,
        "is_significant": (low > 0) | (high < 0),
        "p_value": p_value,
    }


def _standard_error(replicates: Floats, unseen: Floats) -> Floats:
    deviations = replicates - mean_defined(replicates, axis=1)[:, None]
    return np.sqrt(mean_defined(deviations**2, axis=1) + unseen**2)


def _percentiles(replicates: Floats) -> tuple[float, float, float]:
    """The percentile interval, and the two-sided p-value against 0 that goes with it."""
    defined = replicates[~np.isnan(replicates)]
    low, high = np.quantile(defined, [TAIL, 1 - TAIL])
    beyond_zero = min(np.count_nonzero(defined <= 0), np.count_nonzero(defined >= 0))
    return low, high, min(2 * (beyond_zero + 1) / (len(defined) + 1), 1)
