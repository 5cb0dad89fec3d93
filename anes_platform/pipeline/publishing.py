"""Publishing the warehouse and the report, one writer at a time, and clearing what is outdated."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from anes_platform.pipeline import questions
from anes_platform.pipeline.cleaning import clean_key, survey_key
from anes_platform.pipeline.evaluating import comparison_keys
from anes_platform.pipeline.marts import build_marts, marts_key
from anes_platform.pipeline.plan import Plan, predictors
from anes_platform.report.page import write_report
from anes_platform.storage.cells import Key
from anes_platform.storage.files import checksum, code_version, fingerprint, locked, write_text
from anes_platform.study import Cell, Study

log = logging.getLogger(__name__)


@contextmanager
def sole_publisher(folder: Path) -> Iterator[Plan]:
    """The plan is made inside the lock, so the last to publish has the newest inputs and cells."""
    with locked(folder / ".anes" / "publish.lock"):
        yield Plan(Study.open(folder))


def inputs_version(study: Study) -> str:
    """Changes with the data file, the codebook and any setting that bears on results."""
    settings = study.settings.model_dump_json(exclude={"data", "codebook", "schedule", "workers"})
    return fingerprint(checksum(study.data_file), study.codebook.model_dump_json(), settings)


def evaluated_cells(plan: Plan) -> dict[str, list[Cell]]:
    """By predictor, in the study's order."""
    found = {(arm.predictor, arm.cell) for arm in plan.evaluated_arms}
    return {p: [c for c in plan.study.cells() if (p, c) in found] for p in plan.predictors}


def publish(plan: Plan) -> None:
    key, warehouse = build_marts(plan), plan.study.warehouse
    if not warehouse.is_current(key.fingerprint):
        cells, earlier = evaluated_cells(plan), published_cells(plan.study, "ever")
        contents = {
            "version": key.fingerprint,
            "inputs": inputs_version(plan.study),
            "now": cells,
            # So that cells whose refresh failed are still asked for at the next change.
            "ever": {name: sorted({*cells[name], *earlier[name]}) for name in cells},
        }
        warehouse.publish(plan.store.path(key), contents)
    warehouse.prune()
    plan.store.keep_only(_current_keys(plan, key))
    for path in warehouse.user_files():
        log.warning("Your own tables are in an earlier warehouse, which is kept: %s", path)


def _current_keys(plan: Plan, marts: Key) -> Iterator[Key | None]:
    study, cells = plan.study, plan.study.cells()
    yield from (survey_key(study), clean_key(study), marts, *comparison_keys(plan).values())
    for arm in plan.predicted_arms(cells):
        yield from (plan.predictions_key(arm), plan.metrics_key(arm))
    for model in plan.started_models:
        yield from map(plan.selection_key, plan.selecting_arms(model, cells))
        yield from (plan.audit_key(model, cell) for cell in cells)
    yield from (questions.key(plan, question) for question in questions.saved(study))


def _report_version(study: Study) -> str:
    latest = study.warehouse.latest()
    return fingerprint(
        latest and latest.contents["version"],
        code_version("report/**/*.py", "report/templates/*", "report/*.toml"),
    )


def has_current_report(study: Study) -> bool:
    stamp = study.home / "report.version"
    return study.report.exists() and stamp.exists() and stamp.read_text() == _report_version(study)


def publish_report(study: Study) -> None:
    if not has_current_report(study):
        with study.warehouse.connect() as warehouse:
            write_report(warehouse, study.folder)
        write_text(study.home / "report.version", _report_version(study))


def is_published(plan: Plan) -> bool:
    study = plan.study
    return study.warehouse.is_current(marts_key(plan).fingerprint) and has_current_report(study)


def published_cells(study: Study, when: Literal["now", "ever"] = "now") -> dict[str, list[Cell]]:
    """By predictor, the study's cells that the latest warehouse holds, or that any has held."""
    latest = study.warehouse.latest()
    held = latest.contents[when] if latest else {}
    return {p: [c for c in study.cells() if list(c) in held.get(p, [])] for p in predictors(study)}


def has_outdated_results(plan: Plan) -> bool:
    """Whether publishing now would drop a cell that the warehouse holds."""
    current = evaluated_cells(plan)
    return any(set(held) - set(current[p]) for p, held in published_cells(plan.study).items())


def would_only_lose(plan: Plan) -> bool:
    """Whether changed inputs have outdated published cells, and nothing has been computed since."""
    latest, published = plan.study.warehouse.latest(), published_cells(plan.study)
    if latest is None or not any(plan.unpredicted(*pair) for pair in published.items()):
        return False
    keys = [plan.predictions_key(a) for a in plan.predicted_arms(plan.study.cells()) if a.pool]
    return all(plan.store.path(key).stat().st_mtime < latest.folder.stat().st_mtime for key in keys)


def unfinished(plan: Plan, predictor: str, cells: Sequence[Cell]) -> list[Cell]:
    """The cells that a predictor has yet to fill, or in whose pool a question waits for it."""
    pools = {question.pool for question in questions.unanswered(plan, predictor, cells)}
    missing = set(plan.unpredicted(predictor, cells))
    return [cell for cell in cells if cell in missing or cell.pool in pools]


def is_up_to_date(study: Study, cells: Sequence[Cell]) -> bool:
    if clean_key(study) not in study.store:
        return False
    plan = Plan(study)
    has_work = any(unfinished(plan, predictor, cells) for predictor in plan.predictors)
    return not has_work and not plan.unevaluated(cells) and is_published(plan)
