"""Every predictor under the same read-out: scores, paired gains and worth in people."""

from collections.abc import Iterator

from anes_platform.report import charts
from anes_platform.report.document import Block, Cell, Part, Table, estimate_cell, folded, pivot
from anes_platform.report.results import LIKE_FOR_LIKE, METRICS, Results, Row, grouped
from anes_platform.report.tallies import tallies
from anes_platform.report.wording import (
    METRIC_NAMES,
    WEIGHTING_NAMES,
    label,
    number,
    people,
    predictor_name,
)

READOUTS = (
    "JSD, log loss and Brier score use each predictor's probabilities; F1 and Cramér's V use its "
    "likeliest answer."
)
SUFFIXES = {"none": "", "survey": "_weighted"}
METRIC_HEADERS = {metric: Cell(METRIC_NAMES[metric]) for metric in METRICS}
SCORE_HEADERS = {
    metric: Cell(name, ["higher is better" if metric in ("f1", "cramers_v") else "lower is better"])
    for metric, name in METRIC_NAMES.items()
}


def section(results: Results) -> Part:
    blocks: list[Block] = [*_distances(results)]
    summed = grouped(tallies(results), "weighting")
    blocks += _head_to_head(summed.get("none", []), "none")
    blocks += _worth(results, "none")
    blocks += folded(
        [
            *_head_to_head(summed.get("survey", []), "survey"),
            *_worth(results, "survey"),
            *_scores(results, "none"),
            *_scores(results, "survey"),
        ]
    )
    return Part("Like for like", blocks)


def _distances(results: Results) -> Iterator[Block]:
    scores = results.on_shown_pools(
        "metrics",
        "estimate, ci_low, ci_high, noise_floor",
        "readout = 'expected' and weighting = 'none' and metric = 'jsd' and estimate is not null",
    )
    if not scores:
        return
    predictors = [*grouped(results.in_order(scores, "predictor"), "predictor")]
    panels = [
        (
            f"{label(topic)} ({pool})",
            {
                predictors.index(row["predictor"]): charts.Bar(
                    row["predictor"],
                    row["estimate"],
                    row["ci_low"],
                    row["ci_high"],
                    reference=row["noise_floor"],
                )
                for row in rows
            },
        )
        for (topic, pool), rows in grouped(scores, "topic", "pool").items()
    ]
    yield (
        "Here every predictor is read out in the same way, on the same respondents. The "
        "Jensen-Shannon distance (JSD) runs from 0, for answer shares that match the real ones, "
        "to 1. The training shares know nothing about anyone, so they show what is reached "
        "without a backstory."
    )
    yield charts.bars(
        "like_for_like_jsd",
        "Distance from the real answer shares",
        "JSD of averaged probabilities, unweighted, with 95% intervals; shorter is better. The "
        "diamond is the noise floor: what a perfect predictor would score on average. Pools are in "
        "brackets.",
        [*map(predictor_name, predictors)],
        panels,
        ".3f",
    )


def _head_to_head(summed: list[Row], weighting: str) -> list[Table]:
    def cell(row: Row) -> Cell:
        record = f"{row['better']} won, {row['worse']} lost of {row['cells']}"
        return Cell(number(row["mean_gain"], "+z.3f"), [record])

    return pivot(
        f"head_to_head{SUFFIXES[weighting]}",
        f"Head to head, {WEIGHTING_NAMES[weighting]}",
        "The mean gain over the cells that both sides have; positive favours the predictor. A cell "
        "is won or lost only if its paired difference holds at a false-discovery rate of 5%. "
        + READOUTS,
        summed,
        labels={"predictor": "Predictor", "opponent": "Against"},
        across=["metric"],
        headers=METRIC_HEADERS,
        cell=cell,
    )


def _worth(results: Results, weighting: str) -> list[Table]:
    def cell(row: Row) -> Cell:
        low, high = (people(row[end], row["n"]) for end in ("worth_low", "worth_high"))
        return Cell(people(row["worth_people"], row["n"]), [f"[{low}, {high}]"])

    rows = results.rows(
        """select topic, predictor, pool, weighting, n, worth_people, worth_low, worth_high
        from metrics where variables = 'all' and weighting = ? and worth_people is not null""",
        weighting,
    )
    return pivot(
        f"worth_in_people{SUFFIXES[weighting]}",
        f"Worth in people, by topic and pool, {WEIGHTING_NAMES[weighting]}",
        "The size of the random human sample that is as close to the true shares as the model is, "
        "with its 95% interval. A plus marks the number scored: the survey can vouch for no more.",
        results.in_order(results.of_models(rows), "topic", "predictor", "pool"),
        labels={"topic": "Topic", "predictor": "Model"},
        across=["pool"],
        headers={pool: Cell(pool) for pool in results.pools},
        cell=cell,
    )


def _scores(results: Results, weighting: str) -> list[Table]:
    rows = results.rows(
        f"""select
            topic, coalesce(pool, 'none') as pool, predictor, readout, weighting, metric,
            estimate, ci_low, ci_high, n
        from metrics
        where (variables = 'all' or predictor = 'marginal')
            and weighting = ? and {LIKE_FOR_LIKE}""",
        weighting,
    )
    return pivot(
        f"scores{SUFFIXES[weighting]}",
        f"Every cell's scores, {WEIGHTING_NAMES[weighting]}",
        f"Estimates with 95% intervals. {READOUTS}",
        results.in_order(rows, "topic", "pool", "predictor", "metric"),
        labels={"topic": "Topic", "pool": "Pool", "predictor": "Predictor"},
        across=["metric"],
        headers=SCORE_HEADERS,
        cell=estimate_cell,
    )
