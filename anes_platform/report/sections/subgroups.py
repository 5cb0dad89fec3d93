"""Real and simulated shares within groups, and whether a predictor exaggerates their gaps."""

from collections.abc import Iterator

from anes_platform.report import charts
from anes_platform.report.document import Block, Cell, Figure, Part, Table, pivot
from anes_platform.report.exports import file_stem
from anes_platform.report.results import FOREST, Results, Row, grouped
from anes_platform.report.wording import WEIGHTING_NAMES, count, label, number, predictor_name

# The shares of a smaller group say little, and could give away a person's answer.
SMALLEST_GROUP = 5


def section(results: Results) -> Part:
    predictors = [*results.models, FOREST]
    shares = results.rows(
        f"""select
            topic, variable, subgroup, predictor, pool, weighting, option, option_label, n,
            actual_share, simulated
        from subgroup_shares
        where weighting = ? and list_contains(?, predictor) and simulated is not null
            and n >= {SMALLEST_GROUP}
        order by subgroup_position, subgroup, option""",
        results.weighting,
        predictors,
    )
    topics = grouped(results.in_order(shares, "topic", "variable", "predictor"), "topic")
    widest = _widest_gaps(results)
    blocks: list[Block] = [*_exaggeration(results, predictors)]
    for topic, rows in topics.items():
        exhibits: list[Block] = [*_figure(rows, widest.get(topic)), _table(rows)]
        blocks.append(Part(f"{label(topic)}, by subgroup", exhibits, is_folded=True))
    introduction = (
        "A predictor can match the overall shares and still caricature groups. Each is shown with "
        f"all the variables of its largest pool. Groups of under {SMALLEST_GROUP} are not listed."
    )
    return Part("Subgroups", [introduction, *blocks] if blocks else [])


def _exaggeration(results: Results, predictors: list[str]) -> list[Block]:
    rows = results.rows(
        """select
            variable, predictor, weighting, count(*) as topics,
            median(exaggeration) as median_exaggeration, median(slope) as median_slope
        from subgroup_gaps
        where weighting = ? and list_contains(?, predictor) and exaggeration is not null
        group by all""",
        results.weighting,
        predictors,
    )

    def cell(row: Row) -> Cell:
        detail = f"slope {number(row['median_slope'], 'z.2f')}, {count(row['topics'], 'topic')}"
        return Cell(number(row["median_exaggeration"], ".2f"), [detail])

    tables = pivot(
        "exaggeration",
        f"How much gaps between groups are exaggerated, {WEIGHTING_NAMES[results.weighting]}",
        "The spread of simulated shares between a variable's groups, over the real spread: above 1 "
        "exaggerates gaps and below 1 flattens them. A slope of 1 follows the real gaps, 0 ignores "
        "them, and below 0 reverses them. These are medians, without intervals, over the topics "
        "whose real gaps exceed sampling noise.",
        results.in_order(rows, "variable", "predictor"),
        labels={"variable": "Variable"},
        across=["predictor"],
        headers={name: Cell(predictor_name(name)) for name in predictors},
        cell=cell,
    )
    if tables or not results.values("select 1 from subgroup_gaps limit 1"):
        return [*tables]
    return ["No real gap between groups exceeds sampling noise, so exaggeration is not measured."]


def _widest_gaps(results: Results) -> dict[str, Row]:
    """For each topic, the variable and option on which groups really differ the most."""
    rows = results.rows(
        f"""select topic, variable, option from subgroup_shares
        where weighting = ? and n >= {SMALLEST_GROUP} group by topic, variable, option
        qualify row_number() over (
            partition by topic
            order by round(
                weighted_avg(actual_share ** 2, n) - weighted_avg(actual_share, n) ** 2, 9
            ) desc, variable, option
        ) = 1""",
        results.weighting,
    )
    return {row["topic"]: row for row in rows}


def _figure(shares: list[Row], widest: Row | None) -> Iterator[Figure]:
    rows = widest and grouped(shares, "variable", "option").get(
        (widest["variable"], widest["option"])
    )
    if not rows:
        return
    first, groups = rows[0], [*grouped(rows, "subgroup", "n")]
    panels = [
        (
            f"{predictor_name(predictor)} ({pool})",
            {
                groups.index((row["subgroup"], row["n"])): charts.Bar(
                    predictor, row["simulated"], reference=row["actual_share"]
                )
                for row in own
            },
        )
        for (predictor, pool), own in grouped(rows, "predictor", "pool").items()
    ]
    yield charts.bars(
        f"subgroups_{file_stem(first['topic'])}",
        f"{label(first['topic'])}: “{first['option_label']}”, by {label(first['variable'])}",
        "The variable and answer with the widest real gaps. Bars and numbers are simulated shares, "
        f"and diamonds the real ones, {WEIGHTING_NAMES[first['weighting']]}. Group sizes and pools "
        "are in brackets.",
        [f"{subgroup} ({size:,})" for subgroup, size in groups],
        panels,
        ".0%",
    )


def _table(shares: list[Row]) -> Table:
    def percentages(rows: list[Row], column: str) -> Cell:
        return Cell(" / ".join(f"{100 * row[column]:.0f}" for row in rows))

    first, predictors = shares[0], grouped(shares, "predictor", "pool")
    body = []
    for (variable, subgroup), rows in grouped(shares, "variable", "subgroup").items():
        own = grouped(rows, "predictor")
        cells = [Cell(f"{rows[0]['n']:,}"), percentages(own[rows[0]["predictor"]], "actual_share")]
        cells += [percentages(own.get(name, []), "simulated") for name, _ in predictors]
        body.append(([label(variable), subgroup], cells))
    options = " / ".join(name for _, name in grouped(shares, "option", "option_label"))
    return Table(
        f"subgroups_{file_stem(first['topic'])}",
        f"{label(first['topic'])}: real and simulated shares by subgroup",
        f"Percentages, {WEIGHTING_NAMES[first['weighting']]}, in the order {options}. The real "
        f"shares of a small group are noisy, and groups of under {SMALLEST_GROUP} are not listed.",
        shares,
        ["Variable", "Subgroup"],
        [Cell("Size"), Cell("Real"), *(Cell(predictor_name(n), [pool]) for n, pool in predictors)],
        body,
    )
