"""The Python interface. The command line is a thin layer over it."""

import logging
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from anes_platform.pipeline.asking import pose
from anes_platform.pipeline.publishing import is_up_to_date
from anes_platform.storage.queries import query
from anes_platform.study import Study

log = logging.getLogger(__name__)


def run(study: str | Path, topics: Sequence[str] = (), pools: Sequence[str] = ()) -> None:
    """Compute whatever these topics and pools lack (all by default), and publish the results."""
    opened = Study.open(study)
    cells = opened.cells(topics, pools)
    if is_up_to_date(opened, cells):
        log.info("Everything is up to date.")
        return
    from anes_platform.defs.launching import run_cells  # Dagster is slow to import.

    run_cells(opened, cells)


def sql(study: str | Path, statement: str, parameters: Sequence[object] = ()) -> pd.DataFrame:
    """Query the latest results, whoever else has them open."""
    with query(Path(study), statement, parameters) as result:
        return result.df()


def ask(
    study: str | Path,
    question: str,
    options: Sequence[str],
    *,
    by: str | None = None,
    answers: str | Path | None = None,
    pool: str | None = None,
    model: str | None = None,
) -> pd.DataFrame:
    """Put a question to the study's respondents, and return its rows of `question_estimates`."""
    from anes_platform.defs.launching import run_publication

    opened = Study.open(study)
    posed = pose(opened, question, options, by, Path(answers) if answers else None, pool, model)
    run_publication(opened)
    statement = "from question_estimates where question_id = ? order by subgroup_position, option"
    return sql(opened.folder, statement, [posed.id])
