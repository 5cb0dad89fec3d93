"""Gains over the forest on the same pool: the paper's three heatmaps, and a like-for-like one."""

from anes_platform.report import charts
from anes_platform.report.document import Block, Figure, Part
from anes_platform.report.results import (
    AS_IN_THE_PAPER,
    FOREST,
    LIKE_FOR_LIKE,
    PAPER_METRICS,
    Results,
    Row,
    grouped,
)
from anes_platform.report.sections.paper_tables import significance
from anes_platform.report.wording import METRIC_NAMES, label, predictor_name

NOTE = (
    "Unweighted. * The 95% interval excludes 0. † It also holds at a false-discovery rate of 5%. "
    "A dash is a cell that is not scored, or undefined."
)
LIKE_FOR_LIKE_ROWS = f"family = 'like_for_like' and weighting = 'none' and {LIKE_FOR_LIKE}"


def section(results: Results) -> Part:
    fair = _gains(results, LIKE_FOR_LIKE_ROWS)
    if paper := _gains(results, f"family = 'experiment_4' and {AS_IN_THE_PAPER}"):
        introduction = (
            "Each model meets the random forest on the same topic and pool. The first three maps "
            "follow the paper's Figures 2 to 4, scored its way. The last is like for like."
        )
        maps = _maps(results, "heatmap", "as the paper scores it", paper)
        of_models = results.of_models(row for row in fair if row["metric"] == "jsd")
        maps += _maps(results, "like_for_like_gain", "like for like", of_models)
    else:
        introduction = (
            "The paper's Figures 2 to 4 need a language model and the forest on the same cell. In "
            "their place, these compare two baselines."
        )
        of_logistic = [row for row in fair if row["predictor"] == "logistic"]
        maps = _maps(results, "heatmap", "for a baseline, not a language model", of_logistic)
    blocks: list[Block] = [introduction, *maps]
    return Part("Heatmaps", blocks if maps else [])


def _gains(results: Results, condition: str) -> list[Row]:
    rows = results.rows(
        f"""select predictor, topic, pool, metric, readout, gain, is_significant, is_discovery
        from comparisons where opponent = '{FOREST}' and {condition}"""
    )
    return results.in_order(rows, "predictor")


def _maps(results: Results, prefix: str, scoring: str, gains: list[Row]) -> list[Figure]:
    topics = {topic: n for n, topic in enumerate(results.topics)}
    pools = {pool: n for n, pool in enumerate(results.pools)}
    readouts = {
        "paper": "A model's random draws against the forest's likeliest answers.",
        "mode": "Both sides give their likeliest answers.",
        "expected": "Both sides' probabilities are averaged.",
    }

    def tiles(rows: list[Row]) -> dict[tuple[int, int], charts.Tile]:
        return {
            (topics[row["topic"]], pools[row["pool"]]): charts.Tile(row["gain"], significance(row))
            for row in rows
            if row["gain"] is not None
        }

    by_metric = grouped(gains, "metric")
    return [
        charts.heatmap(
            f"{prefix}_{metric}",
            f"{METRIC_NAMES[metric]}: gain over the random forest, {scoring}",
            f"{readouts[by_metric[metric][0]['readout']]} {NOTE}",
            [*map(label, topics)],
            [*pools],
            [
                (predictor_name(name), tiles(rows))
                for name, rows in grouped(by_metric[metric], "predictor").items()
            ],
            ("forest is better", "forest is worse"),
        )
        for metric in PAPER_METRICS
        if metric in by_metric
    ]
