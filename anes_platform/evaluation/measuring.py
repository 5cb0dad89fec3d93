"""From one predictor's probabilities to every metric in every fold and resample."""

import numpy as np

from anes_platform.evaluation import metrics
from anes_platform.evaluation.design import kish_size
from anes_platform.evaluation.intervals import Measures
from anes_platform.evaluation.readouts import mode
from anes_platform.evaluation.resampling import Resamples
from anes_platform.evaluation.sample import N_FOLDS, Floats, Ints

READOUTS = ("paper", "mode", "expected")
# An answer that none of n people gave may have a share of 3 / n: two standard errors of 1.5 / n.
UNSEEN_ANSWERS = 1.5
# Keeps an option that next to nobody chooses from making every interval of V useless.
RAREST_SHARE = 0.02


def measure(probabilities: Floats, predicted: Ints, resamples: Resamples) -> Measures:
    """A row per weighting, read-out and metric, in that order."""
    values, loss_spans = _read_out(probabilities, predicted, resamples)
    parts = [_measure(values, loss_spans, name, resamples) for name in resamples.weightings]
    return Measures(*map(np.concatenate, zip(*parts, strict=True)))


def _read_out(
    probabilities: Floats, predicted: Ints, resamples: Resamples
) -> tuple[Floats, dict[str, Floats]]:
    """Per respondent, each read-out's shares and two losses; and the usual range of each loss."""
    order, options = resamples.order, np.arange(resamples.sample.n_options)[:, None]
    one_hots = [options == answers[order] for answers in (predicted, mode(probabilities))]
    shares = np.stack([*one_hots, probabilities[order].T], axis=1)
    losses = {"log_loss": metrics.log_losses(shares), "brier": metrics.brier_losses(shares)}
    is_true = (options == resamples.sample.actual[order])[:, None]
    columns = np.concatenate([shares, [(loss * is_true).sum(axis=0) for loss in losses.values()]])
    spans = {name: metrics.mean_defined(np.ptp(loss, axis=0), 1) for name, loss in losses.items()}
    return np.ascontiguousarray(np.concatenate(columns).T), spans


def _measure(
    values: Floats, loss_spans: dict[str, Floats], weighting_name: str, resamples: Resamples
) -> tuple[np.ndarray, ...]:
    """The fields of `Measures` for one weighting."""
    weighting, k = resamples.weightings[weighting_name], resamples.sample.n_options
    yardstick = resamples.yardsticks[weighting_name]
    totals = weighting.totals(values, resamples.bounds)
    # Axes from here on: true answer, column of `values`, read-out, fold, (sample, *resamples).
    totals = np.moveaxis(totals.reshape(N_FOLDS, k, k + 2, len(READOUTS), -1), 0, 3)
    with np.errstate(invalid="ignore"):
        means = np.divide(totals, totals[:, :k].sum(axis=(0, 1)), order="C")
    table = means[:, :k]
    log_loss, brier = means[:, k:].sum(axis=0)
    jsd_terms = metrics.jsd_terms(table.sum(axis=1), table.sum(axis=0))
    v_terms = metrics.cramers_v_terms(table)
    results = {
        "f1": metrics.f1(table),
        "jsd": metrics.length(jsd_terms),
        "cramers_v": metrics.length(v_terms),
        "accuracy": metrics.accuracy(table),
        "log_loss": log_loss,
        "brier": brier,
    }

    # Resampling can't fill an empty cell, so in sparse tables it shows less noise than chance has.
    chance_v = metrics.cramers_v_by_chance(table[..., 0], brier[..., 0], yardstick.fold_sizes)
    noise = {
        "jsd": np.maximum(_resampled_noise(jsd_terms), yardstick.noise_floor),
        "cramers_v": np.maximum(_resampled_noise(v_terms), chance_v),
    }
    # How far one more answer can move a metric, times n: further where an option is rare.
    size = max(kish_size(weighting.weight), 1)
    spans = {
        "f1": 1,
        "jsd": 0.5 / np.sqrt(max(yardstick.rarest_share, 1 / size)),
        "cramers_v": 0.5 / max(yardstick.rarest_share, RAREST_SHARE),
        "accuracy": 1,
        **{name: span[:, None] for name, span in loss_spans.items()},
    }
    resampled = _by_row(results, brier.shape)
    by_fold = brier.shape[:2]
    return (
        resampled[..., 0],
        _by_row(noise, by_fold),
        _by_row(spans, by_fold) * UNSEEN_ANSWERS / size,
        np.full(resampled.shape[:2], weighting.degrees_of_freedom, dtype=np.float64),
        resampled[..., 1:].astype(np.float32),
    )


def _resampled_noise(terms: Floats) -> Floats:
    errors = metrics.length(terms[..., 1:] - terms[..., :1])
    return np.sqrt(metrics.mean_defined(errors**2, axis=-1))


def _by_row(by_metric: dict, shape: tuple[int, ...]) -> Floats:
    """Lay values by read-out and fold out in rows, with 0 for a metric that is not given."""
    values = [np.broadcast_to(by_metric.get(name, 0.0), shape) for name in metrics.METRICS]
    return np.stack(values, axis=1).reshape(-1, *shape[1:])
