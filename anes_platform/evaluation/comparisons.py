"""Who is compared with whom: best pools, the paper's experiments, and like for like."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from anes_platform.evaluation.contenders import Contender, Contenders
from anes_platform.evaluation.intervals import ROW_COLUMNS, interval, paired_gain

FOREST = "random_forest"
FALSE_DISCOVERY_RATE = 0.05

BEST_POOL_COLUMNS = {
    **dict.fromkeys(["predictor", "variables", "topic", *ROW_COLUMNS, "pool"], "str"),
    **dict.fromkeys(["estimate", "ci_low", "ci_high"], "float64"),
    **dict.fromkeys(["held_out_estimate", "held_out_ci_low", "held_out_ci_high"], "float64"),
    "pools_scored": "int64",
    "is_grid_complete": "bool",
}
COMPARISON_COLUMNS = {
    **dict.fromkeys(["family", "pool_choice", "predictor", "variables", "topic", "pool"], "str"),
    **dict.fromkeys(["opponent", "opponent_variables", "opponent_pool", *ROW_COLUMNS], "str"),
    **dict.fromkeys(["estimate", "opponent_estimate", "gain", "ci_low", "ci_high"], "float64"),
    "is_significant": "bool",
    "p_value": "float64",
    "is_grid_complete": "bool",
}

# A family, a pool choice and the two sides, of which either may not have been scored.
Match = tuple[str, str, Contender | None, Contender | None]


def best_pools(scores: pd.DataFrame, pools: Sequence[str]) -> pd.DataFrame:
    """Each predictor's best pool on one topic, and what picking on other folds would score."""
    if scores.empty:
        return _table([], BEST_POOL_COLUMNS)
    field = Contenders(scores, pools)
    blocks = []
    for predictor, variables in dict.fromkeys(key[:2] for key in field.cells):
        best = field.best(predictor, variables, "best")
        held_out = field.best(predictor, variables, "held_out")
        if variables == "one_per_group" or best is None or held_out is None:
            continue
        block = _describe(best, field) | {
            "pools_scored": best.pools_scored,
            "is_grid_complete": best.is_grid_complete,
            "held_out_estimate": held_out.measures.estimate,
        }
        for prefix, side in ("", best), ("held_out_", held_out):
            low, high = interval(side.measures, field.rows)
            block |= {f"{prefix}ci_low": low, f"{prefix}ci_high": high}
        blocks.append(block)
    return _table(blocks, BEST_POOL_COLUMNS)


def compare(scores: pd.DataFrame, models: Sequence[str], pools: Sequence[str]) -> pd.DataFrame:
    """Every paired comparison on one topic for which both sides were scored."""
    if scores.empty:
        return _table([], COMPARISON_COLUMNS)
    field = Contenders(scores, pools)
    matches = [match for model in models for match in _experiments(field, model)]
    blocks = [
        {
            "family": family,
            "pool_choice": pool_choice,
            **_describe(own, field),
            "opponent": opponent.predictor,
            "opponent_variables": opponent.variables,
            "opponent_pool": opponent.pool,
            "opponent_estimate": opponent.measures.estimate,
            **paired_gain(own.measures, opponent.measures, field.rows),
            "is_grid_complete": own.is_grid_complete and opponent.is_grid_complete,
        }
        for family, pool_choice, own, opponent in [*matches, *_like_for_like(field, models)]
        if own and opponent
    ]
    return _table(blocks, COMPARISON_COLUMNS)


def control_false_discoveries(comparisons: pd.DataFrame) -> pd.DataFrame:
    """Add Benjamini-Hochberg q-values within each table of comparisons, over all its topics."""
    from scipy.stats import false_discovery_control  # Slow to import, and needed only here.

    q_value = np.full(len(comparisons), np.nan)
    is_tested = comparisons["p_value"].notna().to_numpy()
    tables = comparisons[is_tested].groupby(["family", "pool_choice", "readout", "weighting"])
    q_value[is_tested] = tables["p_value"].transform(false_discovery_control)
    return comparisons.assign(q_value=q_value, is_discovery=q_value < FALSE_DISCOVERY_RATE)


def _experiments(field: Contenders, model: str) -> Iterator[Match]:
    one_per_group = field.only(model, "one_per_group")
    for baseline in "random", "constant":
        yield "experiment_1", "fixed", one_per_group, field.only(baseline, "none")
    for choice in "best", "held_out":
        given_all, forest = field.best(model, "all", choice), field.best(FOREST, "all", choice)
        selected = field.best(model, "selected", choice)
        yield "experiment_2", choice, given_all, one_per_group
        yield "experiment_2", choice, given_all, forest
        yield "experiment_3", choice, selected, given_all
        yield "experiment_3", choice, selected, forest
    for pool in field.pools:
        yield "experiment_4", "fixed", field.on_pool(model, pool), field.on_pool(FOREST, pool)


def _like_for_like(field: Contenders, models: Sequence[str]) -> Iterator[Match]:
    uncalibrated = {f"{model}_calibrated": model for model in models}
    marginal = field.only("marginal", "none")
    for pool in field.pools:
        for predictor in *models, *uncalibrated, "logistic", FOREST:
            own = field.on_pool(predictor, pool)
            yield "like_for_like", "fixed", own, marginal
            if predictor != FOREST:
                yield "like_for_like", "fixed", own, field.on_pool(FOREST, pool)
            if predictor in uncalibrated:
                yield "like_for_like", "fixed", own, field.on_pool(uncalibrated[predictor], pool)


def _describe(side: Contender, field: Contenders) -> dict[str, Any]:
    return {
        "predictor": side.predictor,
        "variables": side.variables,
        "topic": field.topic,
        "pool": side.pool,
        **field.rows.to_columns(),
        "estimate": side.measures.estimate,
    }


def _table(blocks: list[dict[str, Any]], columns: dict[str, str]) -> pd.DataFrame:
    """Stack blocks of rows, in which a single value stands for the whole block."""

    def column(name: str) -> np.ndarray:
        parts = [np.broadcast_to(block[name], len(block["metric"])) for block in blocks]
        return np.concatenate(parts or [np.empty(0)])

    return pd.DataFrame({name: pd.Series(column(name), dtype=columns[name]) for name in columns})
