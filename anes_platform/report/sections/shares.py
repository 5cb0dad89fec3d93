"""Real against simulated answer shares, topic by topic."""

from anes_platform.report import charts
from anes_platform.report.document import Block, Cell, Figure, Part, folded, listing
from anes_platform.report.exports import file_stem
from anes_platform.report.results import FOREST, Results, Row, grouped
from anes_platform.report.wording import WEIGHTING_NAMES, label, percent, predictor_name

UNFOLDED_TOPICS = 3


def section(results: Results) -> Part:
    shares = results.on_shown_pools(
        "answer_shares",
        "weighting, option, option_label, n, actual_share, simulated, paper_share",
        f"weighting = '{results.weighting}' and simulated is not null",
    )
    by_topic = grouped((row for row in shares if row["predictor"] != "marginal"), "topic")
    figures = [_figure(rows) for rows in by_topic.values()]
    blocks: list[Block] = [*figures[:UNFOLDED_TOPICS]]
    if more := figures[UNFOLDED_TOPICS:]:
        blocks.append(Part(f"The other topics ({len(more)})", more, is_folded=True))
    blocks += folded(
        listing(
            "answer_shares",
            f"Real and simulated shares, {WEIGHTING_NAMES[results.weighting]}",
            "A simulated share is the mean of the predictor's probabilities. The paper counts a "
            "model's random draws, and the likeliest answers of the others.",
            shares,
            labels={
                "topic": "Topic",
                "pool": "Pool",
                "predictor": "Predictor",
                "option_label": "Answer",
            },
            cells={
                "Real": lambda row: Cell(percent(row["actual_share"])),
                "Simulated": lambda row: Cell(percent(row["simulated"])),
                "Paper's read-out": lambda row: Cell(percent(row["paper_share"])),
            },
        )
    )
    return Part("Answer shares", blocks)


def _figure(shares: list[Row]) -> Figure:
    def panel(rows: list[Row], column: str) -> dict[int, charts.Bar]:
        return {
            position: charts.Bar(row["predictor"], row[column], reference=row["actual_share"])
            for position, row in enumerate(rows)
        }

    first, predictors = shares[0], grouped(shares, "predictor")
    panels = [(predictor_name(name), panel(rows, "simulated")) for name, rows in predictors.items()]
    if FOREST in predictors:
        panels.append(("forest's likeliest answers", panel(predictors[FOREST], "paper_share")))
    return charts.bars(
        f"shares_{file_stem(first['topic'])}",
        f"{label(first['topic'])}: simulated and real shares",
        f"Bars and numbers are simulated shares, and diamonds the real ones. Pool {first['pool']}, "
        f"{first['n']:,} respondents, {WEIGHTING_NAMES[first['weighting']]}.",
        [row["option_label"] for row in predictors[first["predictor"]]],
        panels,
        ".0%",
    )
