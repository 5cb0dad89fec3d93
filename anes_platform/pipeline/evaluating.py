"""Bootstrap metrics per cell, and the paired comparisons between them."""

from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter

import pandas as pd
import pyarrow as pa

from anes_platform.evaluation.comparisons import best_pools, compare, control_false_discoveries
from anes_platform.evaluation.resampling import draw_resamples
from anes_platform.evaluation.scoring import score
from anes_platform.pipeline.baselines import predict_naive
from anes_platform.pipeline.plan import Arm, Plan
from anes_platform.pipeline.predictions import read_predictions
from anes_platform.storage.cells import Key
from anes_platform.storage.files import fingerprint
from anes_platform.study import Cell


def by_topic(arms: Sequence[Arm]) -> dict[str, list[Arm]]:
    topic = attrgetter("topic")
    return {name: list(group) for name, group in groupby(sorted(arms, key=topic), topic)}


def evaluate(plan: Plan, cells: Sequence[Cell]) -> None:
    """Score whichever predictions these cells have. One draw per topic pairs every comparison."""
    settings, store = plan.study.settings, plan.store
    predict_naive(plan, {cell.topic for cell in cells})
    missing = [arm for arm in plan.predicted_arms(cells) if plan.metrics_key(arm) not in store]
    for topic, arms in by_topic(missing).items():
        sample = plan.samples.topics[topic].scored.for_evaluation()
        resamples = draw_resamples(sample, settings.bootstrap, settings.seed)
        for arm in arms:
            table = pa.table({})
            if store.rows(plan.predictions_key(arm)):
                scores = score(*read_predictions(plan, arm), resamples).assign(**arm._asdict())
                table = pa.Table.from_pandas(
                    scores.astype({"pool": "string"}), preserve_index=False
                )
            store.write(plan.metrics_key(arm), table, omitted=resamples.omissions)


def headlines(plan: Plan, cell: Cell) -> dict[str, float]:
    """The paper's three metrics and the like-for-like JSD, for each predictor given the pool."""
    shown = [("paper", "f1"), ("paper", "jsd"), ("paper", "cramers_v"), ("expected", "jsd")]
    figures = {}
    for arm in plan.predicted_arms([cell]):
        if arm.variables == "all":
            columns = ["readout", "metric", "weighting", "estimate"]
            for row in plan.store.read(plan.metrics_key(arm), columns).to_pylist():
                if (row["readout"], row["metric"]) in shown and row["weighting"] == "none":
                    figures[f"{arm.predictor} {row['metric']} ({row['readout']})"] = row["estimate"]
    return figures


def scored_arms(plan: Plan) -> list[Arm]:
    """The evaluated arms, less those that the sample was too small for."""
    return [arm for arm in plan.evaluated_arms if plan.store.rows(plan.metrics_key(arm))]


def comparison_keys(plan: Plan) -> dict[str, Key]:
    metrics = [plan.metrics_key(arm) for arm in plan.evaluated_arms]
    inputs = fingerprint(metrics, plan.study.pools, list(plan.study.models))
    return {table: Key(table, inputs) for table in ("comparisons", "best_pools")}


def compare_predictors(plan: Plan) -> dict[str, Key]:
    keys = comparison_keys(plan)
    if all(key in plan.store for key in keys.values()):
        return keys
    compared, best = [], []
    for arms in by_topic(scored_arms(plan)).values():
        scores = pa.concat_tables(
            plan.store.read(plan.metrics_key(arm)) for arm in arms
        ).to_pandas()
        compared.append(compare(scores, list(plan.study.models), plan.study.pools))
        best.append(best_pools(scores, plan.study.pools))
    tables = {"comparisons": pd.DataFrame(), "best_pools": pd.DataFrame()}
    if compared:
        tables["comparisons"] = control_false_discoveries(pd.concat(compared, ignore_index=True))
        tables["best_pools"] = pd.concat(best)
    for name, frame in tables.items():
        plan.store.write(keys[name], pa.Table.from_pandas(frame, preserve_index=False))
    return keys
