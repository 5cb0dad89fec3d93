"""Materializing a study's assets from the command line, in its own Dagster instance."""

from collections.abc import Sequence

import dagster as dg
from dagster._core.errors import DagsterExecutionInterruptedError

from anes_platform.defs.conventions import preparation_assets, publication_assets
from anes_platform.defs.definitions import build_definitions
from anes_platform.defs.instance import open_instance
from anes_platform.defs.partitions import range_tags
from anes_platform.defs.recovery import NO_RETRY, fail_dead_runs
from anes_platform.errors import UserError
from anes_platform.study import Cell, Study

QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


def run_cells(study: Study, cells: Sequence[Cell]) -> None:
    """Workers, if the study has them, make the predictions, and this process does the rest."""
    with open_instance(study) as instance:
        fail_dead_runs(instance, study.folder)
        if study.settings.workers:
            from anes_platform.defs.workers import predict_on_workers  # Celery is optional.

            _execute(instance, study, preparation_assets())
            predict_on_workers(instance, study, cells)
        _execute(instance, study, None, cells)


def run_publication(study: Study) -> None:
    with open_instance(study) as instance:
        _execute(instance, study, publication_assets())


def _execute(
    instance: dg.DagsterInstance,
    study: Study,
    assets: Sequence[dg.AssetKey] | None,
    cells: Sequence[Cell] = (),
) -> None:
    job = build_definitions(study, cells).resolve_job_def("study")
    tags = NO_RETRY | (range_tags(cells) if cells else {})
    try:
        job.execute_in_process(QUIET, instance, asset_selection=assets, tags=tags)
    except DagsterExecutionInterruptedError:
        raise UserError("The run was stopped. Its finished work is kept.") from None
