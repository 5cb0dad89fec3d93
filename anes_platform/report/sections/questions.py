"""The questions put with `anes ask`: simulated shares, or shares corrected by real answers."""

from collections.abc import Callable

from anes_platform.report import charts
from anes_platform.report.document import Block, Cell, Figure, Part, Table, listing
from anes_platform.report.exports import file_stem
from anes_platform.report.results import Results, Row, grouped
from anes_platform.report.wording import WEIGHTING_NAMES, interval, listed, number, percent

ONLY_SIMULATED = "These shares are only simulated: no real answer enters them."
CORRECTED = (
    "The model's shares are corrected by real answers (prediction-powered estimates), with 95% "
    "intervals."
)


def section(results: Results) -> Part:
    rows = results.rows(
        "from question_estimates order by question, question_id, subgroup_position, option"
    )
    return Part("Your questions", [*map(_question, grouped(rows, "question_id").values())])


def _question(rows: list[Row]) -> Part:
    first = rows[0]
    name = f"question_{file_stem(first['question_id'])}"
    is_corrected = any(row["estimate"] is not None for row in rows)
    status = CORRECTED if is_corrected else ONLY_SIMULATED
    source = (
        f"Put to {first['predictor']} with the backstories of {first['n']:,} respondents, pool "
        f"{first['pool']}, {WEIGHTING_NAMES[first['weighting']]}."
    )
    source += f" Groups are by {first['variable']}." if first["variable"] else ""
    notes = _notes(rows)
    blocks: list[Block] = [
        f"{status} {source}",
        _figure(name, rows, is_corrected, source, notes),
        *_table(name, rows, is_corrected, f"{status} {source} {notes}"),
    ]
    return Part(first["question"], blocks)


def _notes(rows: list[Row]) -> str:
    """Each note once, with the groups that it is about unless it is about all."""
    notes = grouped(rows, "note")
    if len(notes) == 1:
        return rows[0]["note"]
    return " ".join(
        f"For {listed(row['subgroup'] for row in own)}: {note}" for note, own in notes.items()
    )


def _figure(name: str, rows: list[Row], is_corrected: bool, source: str, notes: str) -> Figure:
    def bar(row: Row) -> charts.Bar:
        if is_corrected:
            ends = row["ci_low"], row["ci_high"]
            return charts.Bar(row["predictor"], row["estimate"], *ends, row["simulated"])
        ends = row["simulated_low"], row["simulated_high"]
        return charts.Bar(row["predictor"], row["simulated"], *ends)

    shown = [row for row in rows if row["estimate"] is not None or not is_corrected]
    panels = [
        (option, dict(enumerate(map(bar, own))))
        for (_, option), own in grouped(shown, "option", "option_label").items()
    ]
    note = (
        f"{CORRECTED} Diamonds are the shares as simulated. {source}"
        if is_corrected
        else f"{ONLY_SIMULATED} {source} {notes}"
    )
    title = f"{'Corrected' if is_corrected else 'Simulated'} shares: {rows[0]['question']}"
    groups = [subgroup for _, subgroup in grouped(shown, "subgroup_position", "subgroup")]
    return charts.bars(name, title, note, groups, panels, ".0%")


def _table(name: str, rows: list[Row], is_corrected: bool, note: str) -> list[Table]:
    def share(value: str, low: str, high: str) -> Callable[[Row], Cell]:
        return lambda row: Cell(percent(row[value]), [interval(row[low], row[high], ".1%")])

    def effective_sample(row: Row) -> Cell:
        alone = row["humans_effective_n"]
        details = [] if alone is None else [f"{alone:,.0f} without the model"]
        return Cell(number(row["effective_n"], ",.0f"), details)

    cells = {
        "Backstories": lambda row: Cell(f"{row['n']:,}"),
        "Simulated": share("simulated", "simulated_low", "simulated_high"),
    }
    if is_corrected:
        cells |= {
            "Real answers": lambda row: Cell(number(row["n_answers"], ",.0f")),
            "Humans only": share("humans_estimate", "humans_ci_low", "humans_ci_high"),
            "Corrected": share("estimate", "ci_low", "ci_high"),
            "Effective sample": effective_sample,
        }
    labels = {"subgroup": "Group", "option_label": "Answer"}
    return listing(name, rows[0]["question"], note, rows, labels=labels, cells=cells)
