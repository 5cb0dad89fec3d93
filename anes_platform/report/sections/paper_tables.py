"""The paper's Tables 5 to 11, scored its way, with held-out best pools beside its own."""

from collections.abc import Callable

from anes_platform.report.document import (
    Block,
    Cell,
    Part,
    Table,
    estimate_cell,
    folded,
    listing,
    pivot,
)
from anes_platform.report.results import AS_IN_THE_PAPER, FOREST, PAPER_METRICS, Results, Row
from anes_platform.report.wording import METRIC_NAMES, interval, number

GAIN_NOTE = (
    "A positive gain favours the model. * Its 95% interval excludes 0. † It also holds at a "
    "false-discovery rate of 5%."
)
BEST_POOL_NOTE = (
    "The paper picks the best pool on the data that it is scored on, which flatters it. Held out, "
    "each fold is scored with the pool picked on the other folds."
)
INCOMPLETE_NOTE = "‡ Picked from an incomplete grid: some pools have not been scored."
FIXED_HEADERS = {metric: Cell(METRIC_NAMES[metric]) for metric in PAPER_METRICS}
CHOICE_HEADERS = {
    (metric, choice): Cell(METRIC_NAMES[metric], [name])
    for metric in PAPER_METRICS
    for choice, name in (("best", "paper's rule"), ("held_out", "held out"))
}
BY_MODEL = {"topic": "Topic", "predictor": "Model"}


def section(results: Results) -> Part:
    best = best_pools(results, "all")
    given_all, forest = results.of_models(best), [r for r in best if r["predictor"] == FOREST]
    selected = results.of_models(best_pools(results, "selected"))
    over_1, forest_2 = _own_and_forest(gains(results, 2))
    over_2, forest_3 = _own_and_forest(gains(results, 3))
    tables: list[Block] = [
        *_experiment_1(results),
        *folded(_experiment_1_gains(results)),
        *_best("table_6", "Table 6. Experiment 2: the model's best pools", given_all),
        *_best("table_7", "Table 7. Experiment 2: the random forest's best pools", forest),
        *_gains("table_8", "Table 8. Experiment 2: gain over Experiment 1", over_1),
        *_gains("table_9", "Table 9. Experiment 2: gain over the forest's best pool", forest_2),
        *_best("table_10", "Table 10. Experiment 3: best pools, by own selection", selected),
        *folded(_gains("table_10_gains", "Experiment 3: gain over Experiment 2", over_2)),
        *_gains("table_11", "Table 11. Experiment 3: gain over the forest's best pool", forest_3),
        *folded(_selections(results)),
    ]
    introduction = (
        "These follow the paper's numbering and scoring: one random draw per respondent for a "
        "model, the likeliest answer for the forest, no weights, and percentile intervals. Higher "
        "is better for F1 and Cramér's V, and lower for JSD. In a small sample, a percentile "
        "interval can lie wholly above its estimate."
    )
    if not results.models:
        introduction += " Tables 6 and 8 to 11 need a language model."
    return Part("The paper's tables", [introduction, *tables] if tables else [])


def one_per_group(results: Results) -> list[Row]:
    """Experiment 1: each model on one variable per group, and the two naive baselines."""
    rows = results.rows(
        f"""select topic, predictor, metric, estimate, ci_low, ci_high, n from metrics
        where {AS_IN_THE_PAPER}
            and variables in ('one_per_group', 'none') and list_contains(?, predictor)""",
        [*results.models, "random", "constant"],
    )
    return results.in_order(rows, "topic", "predictor", "metric")


def best_pools(results: Results, variables: str) -> list[Row]:
    rows = results.rows(
        f"""with best as (from best_pools where {AS_IN_THE_PAPER} and variables = ?)
        select
            topic, predictor, metric, 'best' as pool_choice, pool, estimate, ci_low, ci_high,
            is_grid_complete
        from best
        union all
        select
            topic, predictor, metric, 'held_out', null, held_out_estimate, held_out_ci_low,
            held_out_ci_high, is_grid_complete
        from best
        order by pool_choice""",
        variables,
    )
    return results.in_order(rows, "topic", "predictor", "metric")


def gains(results: Results, experiment: int, condition: str = "true") -> list[Row]:
    rows = results.rows(
        f"""select
            topic, predictor, opponent, metric, pool_choice, pool, opponent_pool, estimate,
            opponent_estimate, gain, ci_low, ci_high, is_significant, q_value, is_discovery,
            is_grid_complete
        from comparisons
        where family = 'experiment_{experiment}' and {AS_IN_THE_PAPER} and {condition}
        order by pool_choice"""
    )
    return results.in_order(rows, "topic", "predictor", "opponent", "metric")


def significance(row: Row) -> str:
    return "*" * bool(row["is_significant"]) + "†" * bool(row["is_discovery"])


def incompleteness(row: Row) -> str:
    return "" if row.get("is_grid_complete", True) else "‡"


def with_grid_note(note: str, rows: list[Row]) -> str:
    return f"{note} {INCOMPLETE_NOTE}" if any(map(incompleteness, rows)) else note


def gain_cell(row: Row) -> Cell:
    text = number(row["gain"], "+z.3f") + significance(row) + incompleteness(row)
    return Cell(text, [interval(row["ci_low"], row["ci_high"])])


def best_cell(row: Row) -> Cell:
    cell = estimate_cell(row)
    return Cell(cell.text + incompleteness(row), [*cell.details, row["pool"] or ""])


def _own_and_forest(rows: list[Row]) -> tuple[list[Row], list[Row]]:
    """A model's gains over its own earlier experiment, and over the forest."""
    own = [row for row in rows if row["opponent"] != FOREST]
    return own, [row for row in rows if row["opponent"] == FOREST]


def _experiment_1(results: Results) -> list[Table]:
    return pivot(
        "table_5",
        "Table 5. Experiment 1: one variable per group, and the naive baselines",
        "Estimates with 95% intervals. Cramér's V is undefined where all answers are the same.",
        one_per_group(results),
        labels={"topic": "Topic", "predictor": "Predictor"},
        across=["metric"],
        headers=FIXED_HEADERS,
        cell=estimate_cell,
    )


def _experiment_1_gains(results: Results) -> list[Table]:
    return pivot(
        "table_5_gains",
        "Experiment 1: gains over the naive baselines",
        GAIN_NOTE,
        gains(results, 1),
        labels=BY_MODEL | {"opponent": "Against"},
        across=["metric"],
        headers=FIXED_HEADERS,
        cell=gain_cell,
    )


def _best(name: str, title: str, rows: list[Row]) -> list[Table]:
    note = f"Estimates with 95% intervals, and the pool picked. {BEST_POOL_NOTE}"
    return _by_pool_choice(name, title, note, rows, best_cell)


def _gains(name: str, title: str, rows: list[Row]) -> list[Table]:
    return _by_pool_choice(name, title, f"{GAIN_NOTE} {BEST_POOL_NOTE}", rows, gain_cell)


def _by_pool_choice(
    name: str, title: str, note: str, rows: list[Row], cell: Callable[[Row], Cell]
) -> list[Table]:
    is_forest = all(row["predictor"] == FOREST for row in rows)
    return pivot(
        name,
        title,
        with_grid_note(note, rows),
        rows,
        labels={"topic": "Topic"} if is_forest else BY_MODEL,
        across=["metric", "pool_choice"],
        headers=CHOICE_HEADERS,
        cell=cell,
    )


def _selections(results: Results) -> list[Table]:
    rows = results.rows(
        """select
            topic, predictor, if(variables = 'one_per_group', 1, 3) as experiment, pool,
            string_agg(variable, ', ' order by position) as chosen, bool_or(is_pinned) as is_pinned
        from variable_selections join variables using (variable)
        group by all"""
    )
    rows = sorted(results.in_order(rows, "pool"), key=lambda row: row["experiment"])
    return listing(
        "variable_selections",
        "The variables chosen in Experiments 1 and 3",
        "A pinned choice was made in study.yaml, not by the model.",
        results.in_order(rows, "topic", "predictor"),
        labels=BY_MODEL | {"experiment": "Experiment", "pool": "Pool", "chosen": "Variables"},
        cells={"Pinned": lambda row: Cell("yes" if row["is_pinned"] else "no")},
    )
