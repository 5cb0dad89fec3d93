"""Every metric of one predictor on one topic, in every read-out and weighting."""

from itertools import product

import numpy as np
import pandas as pd

from anes_platform.evaluation import metrics
from anes_platform.evaluation.design import kish_size
from anes_platform.evaluation.intervals import MEASURE_COLUMNS, Measures, Rows, interval
from anes_platform.evaluation.readouts import mode
from anes_platform.evaluation.resampling import Resamples, Weighting
from anes_platform.evaluation.sample import N_FOLDS, Floats, Ints

READOUTS = ("paper", "mode", "expected")
# Columns that comparisons need and readers don't.
WORKING_COLUMNS = MEASURE_COLUMNS
# An answer that none of n people gave may have a share of 3 / n: two standard errors of 1.5 / n.
UNSEEN_ANSWERS = 1.5


def score(probabilities: Floats, predicted: Ints, resamples: Resamples) -> pd.DataFrame:
    """A row per weighting, read-out and metric. `predicted` is the `paper` read-out."""
    values, spans = _read_out(probabilities, predicted, resamples)
    parts = [
        _measure(values, spans, weighting, resamples.bounds)
        for weighting in resamples.weightings.values()
    ]
    measures = Measures(*map(np.concatenate, zip(*parts, strict=True)))
    weighting, readout, metric = np.array(
        list(product(resamples.weightings, READOUTS, metrics.METRICS))
    ).T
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
            "interval": pd.array(np.where(np.isnan(low), None, method), dtype="str"),  # type: ignore[call-overload]
            **_against_people(measures, low, high, rows, resamples),
            **measures.to_columns(),
        }
    )


def _read_out(
    probabilities: Floats, predicted: Ints, resamples: Resamples
) -> tuple[Floats, Floats]:
    """Per respondent, each read-out's shares and two losses; and per read-out and metric, how
    far one person's answer can move it."""
    order, options = resamples.order, np.arange(resamples.sample.n_options)[:, None]
    shares = np.stack(
        [
            options == predicted[order],
            options == mode(probabilities)[order],
            probabilities[order].T,
        ],
        axis=1,
    )
    losses = {"log_loss": metrics.log_losses(shares), "brier": metrics.brier_losses(shares)}
    is_true = (options == resamples.sample.actual[order])[:, None]
    columns = np.concatenate([shares, [(loss * is_true).sum(axis=0) for loss in losses.values()]])
    spans = np.ones((len(READOUTS), len(metrics.METRICS)))
    for name, loss in losses.items():
        spans[:, metrics.METRICS.index(name)] = metrics.mean_defined(np.ptp(loss, axis=0), axis=1)
    return np.ascontiguousarray(np.concatenate(columns).T), spans


def _measure(
    values: Floats, spans: Floats, weighting: Weighting, bounds: Ints
) -> tuple[np.ndarray, ...]:
    """The fields of `Measures` for one weighting, a row per read-out and metric."""
    k = (len(bounds) - 1) // N_FOLDS
    totals = weighting.totals(values, bounds).reshape(N_FOLDS, k, k + 2, len(READOUTS), -1)
    totals = np.moveaxis(totals, 0, 3)
    with np.errstate(invalid="ignore"):
        means = np.divide(totals, totals[:, :k].sum(axis=(0, 1)), order="C")
    table = means[:, :k]
    log_loss, brier = means[:, k:].sum(axis=0)
    terms = {
        "jsd": metrics.jsd_terms(table.sum(axis=1), table.sum(axis=0)),
        "cramers_v": metrics.cramers_v_terms(table),
    }
    by_name = {
        "f1": metrics.f1(table),
        "accuracy": metrics.accuracy(table),
        "log_loss": log_loss,
        "brier": brier,
        **{name: metrics.length(vector) for name, vector in terms.items()},
    }
    results = np.stack([by_name[name] for name in metrics.METRICS], axis=1)
    noise = np.zeros(results.shape[:-1])
    for name, vector in terms.items():
        errors = metrics.length(vector[..., 1:] - vector[..., :1])
        noise[:, metrics.METRICS.index(name)] = np.sqrt(metrics.mean_defined(errors**2, axis=-1))

    results = results.reshape(spans.size, N_FOLDS, -1)
    unseen = UNSEEN_ANSWERS * spans.reshape(-1, 1) / max(kish_size(weighting.weight), 1)
    return (
        results[..., 0],
        noise.reshape(-1, N_FOLDS),
        unseen.repeat(N_FOLDS, axis=1),
        np.full((spans.size, N_FOLDS), weighting.degrees_of_freedom, dtype=np.float64),
        results[..., 1:].astype(np.float32),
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
