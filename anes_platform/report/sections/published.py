"""This run beside the intervals in the paper's Appendix B, for the paper's own data only."""

import tomllib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from itertools import chain

from anes_platform.report.document import Cell, Part, Table, estimate_cell, folded, pivot
from anes_platform.report.results import FOREST, Results, Row
from anes_platform.report.sections import paper_tables as ours
from anes_platform.report.wording import interval, listed, predictor_name, span
from anes_platform.storage.files import fingerprint
from anes_platform.survey.loading import load_codebook

PAPER = tomllib.loads(files("anes_platform.report").joinpath("appendix_b.toml").read_text("utf-8"))
PUBLISHED = f"{PAPER['model_name']}, published"
HEADLINE_TABLE = "A4"


def section(results: Results) -> Part:
    is_paper_data = results.fact("data", "codebook") == PAPER["codebook"]
    topics = [t for t in results.topics if t in PAPER["respondents"] and t in results.sample_sizes]
    title = "Beside the published intervals"
    if results.is_synthetic or not is_paper_data or not topics:
        return Part(title, [])
    introduction = (
        f"{PAPER['citation']} give 95% intervals for {PAPER['model_name']} in their Appendix B. "
        "They ran a 4-bit build through Ollama, and worded some backstory sentences differently. "
        "Rows marked “published” are their results, not this run's."
    )
    if differences := [*_differences(results, topics)]:
        introduction += f" The two are not directly comparable. {' '.join(differences)}"
    tables = {
        name: _beside(results, name, subject, rows, topics)
        for name, (subject, rows) in _counterparts(results).items()
    }
    return Part(
        title, [introduction, *tables.pop(HEADLINE_TABLE), *folded(chain(*tables.values()))]
    )


@cache
def _bundled_fingerprint() -> str:
    return fingerprint(load_codebook("anes2020").model_dump_json())


def _differences(results: Results, topics: list[str]) -> Iterator[str]:
    others = [m for m in results.models if results.fact(f"model {m}", "model") != PAPER["model"]]
    if not results.models:
        yield "This run has no language model."
    if others:
        yield f"This run scores {listed(others)}, not the paper's {PAPER['model']}."
    if results.fact("data", "codebook_fingerprint") != _bundled_fingerprint():
        yield (
            "This run's codebook differs from the bundled one, so its variables, questions or "
            "options may not be the paper's."
        )
    own, theirs = (
        [sizes[t] for t in topics] for sizes in (results.sample_sizes, PAPER["respondents"])
    )
    if own != theirs:
        yield f"This run scores {span(own)} respondents per topic, and the paper {span(theirs)}."
    if set(results.pools) != set(PAPER["pools"]):
        yield f"This run's best pools are not picked from the paper's {len(PAPER['pools'])}."
    temperature = results.fact("study", "temperature")
    if results.models and temperature != str(PAPER["temperature"]):
        yield f"This run's temperature is {temperature}, and the paper's {PAPER['temperature']}."


def _counterparts(results: Results) -> dict[str, tuple[str, list[Row]]]:
    """Each table of the appendix: what it holds, and this run's rows for the same thing."""

    def of(rows: list[Row], *others: str) -> list[Row]:
        names = [*results.models, *others]
        return [r for r in rows if r["predictor"] in names and r.get("pool_choice") != "held_out"]

    def gains(experiment: int, condition: str) -> list[Row]:
        return of(ours.gains(results, experiment, condition))

    against_forest = f"opponent = '{FOREST}'"
    return {
        "A1": ("Experiment 1", of(ours.one_per_group(results))),
        "A2": ("Experiment 1, gain over random answers", gains(1, "opponent = 'random'")),
        "A3": ("Experiment 1, gain over a constant answer", gains(1, "opponent = 'constant'")),
        "A4": ("Experiment 2, best pools", of(ours.best_pools(results, "all"), FOREST)),
        "A5": ("Experiment 2, gain over Experiment 1", gains(2, f"not {against_forest}")),
        "A6": ("Experiment 2, gain over the forest", gains(2, against_forest)),
        "A7": ("Experiment 3, best pools", of(ours.best_pools(results, "selected"))),
        "A8": ("Experiment 3, gain over the forest", gains(3, against_forest)),
    }


def _beside(
    results: Results, name: str, subject: str, rows: list[Row], topics: list[str]
) -> list[Table]:
    def record(topic: str, source: str, metric: str, *values: object) -> Row:
        columns = ("estimate", "ci_low", "ci_high", "is_grid_complete")
        keys = {"topic": topic, "source": source, "metric": metric}
        return keys | dict(zip(columns, values, strict=True))

    def cell(row: Row) -> Cell:
        if row["source"] == PUBLISHED:
            return Cell(interval(row["ci_low"], row["ci_high"]))
        own = estimate_cell(row)
        return Cell(own.text + ours.incompleteness(row), own.details)

    records = [
        record(topic, PUBLISHED, metric, None, *ends, True)
        for topic in topics
        for metric, ends in PAPER["intervals"][name][topic].items()
    ]
    records += [
        record(
            row["topic"],
            f"{predictor_name(row['predictor'])}, this run",
            row["metric"],
            row.get("gain", row["estimate"]),
            row["ci_low"],
            row["ci_high"],
            row.get("is_grid_complete", True),
        )
        for row in rows
        if row["topic"] in topics
    ]
    note = (
        "95% intervals under the paper's scoring, which reads out models and the forest "
        f"differently. The published ones are from Table {name} of {PAPER['citation']}."
    )
    return pivot(
        f"published_{name.lower()}",
        f"Beside Table {name}. {subject}",
        ours.with_grid_note(" ".join([note, *_differences(results, topics)]), records),
        results.in_order(records, "topic"),
        labels={"topic": "Topic", "source": "Result"},
        across=["metric"],
        headers=ours.FIXED_HEADERS,
        cell=cell,
    )
