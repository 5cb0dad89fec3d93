"""Every metric of one predictor on one topic, in every read-out and weighting."""

from itertools import product

import numpy as np
import pandas as pd

from anes_platform.evaluation.intervals import MEASURE_COLUMNS, Measures, Rows, interval
from anes_platform.evaluation.measuring import READOUTS, measure
from anes_platform.evaluation.metrics import METRICS
from anes_platform.evaluation.resampling import Resamples
from anes_platform.evaluation.sample import Floats, Ints

# Columns that comparisons need and readers don't.
WORKING_COLUMNS = MEASURE_COLUMNS


def score(probabilities: Floats, predicted: Ints, resamples: Resamples) -> pd.DataFrame:
    """A row per weighting, read-out and metric. `predicted` is the `paper` read-out."""
    measures = measure(probabilities, predicted, resamples)
    weighting, readout, metric = np.array(list(product(resamples.weightings, READOUTS, METRICS))).T
    rows = Rows(readout, weighting, metric)
    low, high = interval(measures, rows)
    method = np.where(weighting == "survey", "rao_wu_t", "bootstrap_t")
    method = np.where(rows.is_percentile, "percentile", method)
    return pd.DataFrame(
        {
            **rows.to_columns(),
            "estimate": measures.estimate,
            "ci_low": low,
            "ci_high": high,
            "n": len(predicted),
            "interval": pd.Series(method).mask(np.isnan(low)),
            **_against_people(measures, low, high, rows, resamples),
            **measures.to_columns(),
        }
    )


def _against_people(
    measures: Measures, low: Floats, high: Floats, rows: Rows, resamples: Resamples
) -> dict[str, Floats]:
    """JSD's noise floor, and the size of the human sample that the probabilities are worth."""
    distances = np.array([measures.without_noise(measures.estimate), high, low])
    floor, worth = np.full_like(low, np.nan), np.full_like(distances, np.nan)
    for name, yardstick in resamples.yardsticks.items():
        is_jsd = (rows.weighting == name) & (rows.metric == "jsd")
        floor[is_jsd] = yardstick.noise_floor
        has_worth = is_jsd & (rows.readout == "expected") & ~np.isnan(low)
        worth[:, has_worth] = yardstick.people(distances[:, has_worth])
    return {
        "noise_floor": floor,
        "worth_people": worth[0],
        "worth_low": worth[1],
        "worth_high": worth[2],
    }
