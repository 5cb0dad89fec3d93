"""Writing report.html and its exports from the warehouse."""

from pathlib import Path

import duckdb

from anes_platform.report.caveats import caveats
from anes_platform.report.document import Figure
from anes_platform.report.exports import replace_exports
from anes_platform.report.findings import findings
from anes_platform.report.formats import flagged, templates, to_csv, to_latex, to_svg
from anes_platform.report.results import Results
from anes_platform.report.sections import (
    heatmaps,
    like_for_like,
    paper_tables,
    published,
    questions,
    record,
    shares,
    subgroups,
)
from anes_platform.report.wording import count, span
from anes_platform.storage.files import write_text

SECTIONS = (
    questions.section,
    shares.section,
    like_for_like.section,
    paper_tables.section,
    heatmaps.section,
    published.section,
    subgroups.section,
    record.audit,
    record.attrition,
    record.methods,
)


def write_report(warehouse: duckdb.DuckDBPyConnection, folder: Path) -> None:
    """Write figures and tables under `folder`/report, and then `folder`/report.html."""
    results = Results(warehouse)
    is_synthetic = results.is_synthetic
    sections = [section for build in SECTIONS if (section := build(results)).blocks]
    files = {}
    for exhibit in (exhibit for section in sections for exhibit in section.exhibits()):
        if isinstance(exhibit, Figure):
            files[f"figures/{exhibit.name}.svg"] = to_svg(exhibit, is_synthetic)
        else:
            files[f"tables/{exhibit.name}.csv"] = to_csv(exhibit, is_synthetic)
            files[f"tables/{exhibit.name}.tex"] = to_latex(exhibit, is_synthetic)
    page = templates.get_template("page.html").render(
        survey=results.fact("data", "codebook"),
        scope=_scope(results),
        is_synthetic=is_synthetic,
        flagged=flagged,
        findings=findings(results),
        caveats=[*caveats(results)],
        sections=sections,
        files=files,
    )
    replace_exports(folder / "report", files)
    write_text(folder / "report.html", page)


def _scope(results: Results) -> list[str]:
    if not results.sample_sizes:
        return []
    return [
        count(len(results.sample_sizes), "topic"),
        count(len(results.pools), "pool"),
        f"{span(results.sample_sizes.values())} respondents per topic",
        ", ".join(results.models) or "no language model",
    ]
