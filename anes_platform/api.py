"""The Python interface. The command line is a thin layer over it."""

import logging
from collections.abc import Callable, Sequence
from functools import wraps
from inspect import signature
from pathlib import Path
from typing import ParamSpec, TypeVar

import pandas as pd
from pydantic import ValidationError, validate_call

from anes_platform.errors import UserError
from anes_platform.pipeline.asking import pose
from anes_platform.pipeline.publishing import is_up_to_date
from anes_platform.storage.queries import query
from anes_platform.study import Study

log = logging.getLogger(__name__)

P = ParamSpec("P")
R = TypeVar("R")


def _checked(function: Callable[P, R]) -> Callable[P, R]:
    """An argument of the wrong type is a mistake like any other."""
    validated: Callable[..., R] = validate_call(function)

    @wraps(function)
    def call(*arguments: P.args, **options: P.kwargs) -> R:
        named = signature(function).bind(*arguments, **options).arguments
        try:
            return validated(**named)
        except ValidationError as error:
            if error.title != function.__name__:
                raise
            first = error.errors()[0]
            raise UserError(
                f"The argument `{first['loc'][0]}` of {error.title} is wrong: {first['msg']}."
            ) from None

    return call


@_checked
def run(study: str | Path, topics: Sequence[str] = (), pools: Sequence[str] = ()) -> None:
    """Compute whatever these topics and pools lack (all by default), and publish the results."""
    opened = Study.open(study)
    cells = opened.cells(topics, pools)
    if is_up_to_date(opened, cells):
        log.info("Everything is up to date.")
        return
    from anes_platform.defs.launching import run_cells  # Dagster is slow to import.

    run_cells(opened, cells)


@_checked
def sql(study: str | Path, statement: str, parameters: Sequence[object] = ()) -> pd.DataFrame:
    """Query the latest results, whoever else has them open."""
    with query(Path(study), statement, parameters) as result:
        return result.df()


@_checked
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
    posed = pose(
        opened, question, options, by, Path(answers).expanduser() if answers else None, pool, model
    )
    run_publication(opened)
    statement = "from question_estimates where question_id = ? order by subgroup_position, option"
    return sql(opened.folder, statement, [posed.id])
