"""Celery workers, and handing a command-line run's predictions to them."""

import logging
import os
import socket
import sys
import time
import warnings
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any, cast

import dagster as dg
from celery import signals
from dagster._core.code_pointer import ModuleCodePointer
from dagster._core.definitions.reconstruct import ReconstructableJob
from dagster._core.launcher import LaunchRunContext
from dagster._core.origin import JobPythonOrigin, RepositoryPythonOrigin
from dagster_celery.launcher import CeleryRunLauncher
from dagster_celery.tasks import create_execute_job_task
from tqdm import tqdm

from anes_platform.defs.automation import prediction_runs
from anes_platform.defs.definitions import build_definitions
from anes_platform.defs.instance import (
    ATTRIBUTE,
    CELERY_NOISE,
    MODULE,
    environment_of,
    open_instance,
)
from anes_platform.defs.launching import QUIET
from anes_platform.defs.recovery import NO_RETRY, alive, fail_dead_runs
from anes_platform.errors import UserError
from anes_platform.pipeline.devices import WORKER
from anes_platform.pipeline.plan import Plan
from anes_platform.pipeline.publishing import unfinished
from anes_platform.study import Cell, Study

log = logging.getLogger(__name__)

MAX_ATTEMPTS = 3

warnings.filterwarnings("ignore", CELERY_NOISE)


def work(study: Study) -> None:
    """Take runs one at a time, in this very process, so that the model stays loaded."""
    os.environ.update(environment_of(study) | {WORKER: "1"})
    with open_instance(study) as instance:
        app = cast(CeleryRunLauncher, instance.run_launcher).celery
    app.conf.worker_redirect_stdouts = False
    create_execute_job_task(app)
    held = ExitStack()

    @signals.task_prerun.connect(weak=False)
    def begin(kwargs: dict[str, Any], **_: Any) -> None:
        run_id = kwargs["execute_job_args_packed"]["pipeline_run_id"]
        held.enter_context(alive(study.folder, run_id))
        # The study may have gained a topic or a model since the last run.
        ReconstructableJob.get_definition.cache_clear()
        ReconstructableJob.get_repository_definition.cache_clear()

    @signals.task_postrun.connect(weak=False)
    def end(**_: Any) -> None:
        held.close()

    name = f"anes-{os.getpid()}@{socket.gethostname()}"
    log.info("Worker %s is waiting for runs of %s", name, study.folder)
    app.worker_main(["--quiet", "worker", "--pool=solo", f"--hostname={name}", "--without-mingle"])


def predict_on_workers(instance: dg.DagsterInstance, study: Study, cells: Sequence[Cell]) -> None:
    """Needs no daemon: it launches the runs itself, and launches again those whose worker died."""
    plan, job = Plan(study), build_definitions(study).resolve_job_def("study")
    requests = prediction_runs(study, {p: unfinished(plan, p, cells) for p in plan.predictors})
    waiting = {_launch(instance, job, request): (request, 1) for request in requests}
    log.info("Waiting for workers (`anes worker %s`) to take %d runs", study.folder, len(waiting))
    try:
        with tqdm(total=len(waiting), unit="run", leave=False, disable=None) as progress:
            while waiting:
                time.sleep(1)
                fail_dead_runs(instance, study.folder)
                for run in instance.get_runs(dg.RunsFilter(run_ids=list(waiting))):
                    if not run.is_finished:
                        continue
                    request, attempts = waiting.pop(run.run_id)
                    if run.is_success:
                        progress.update()
                    else:
                        _raise_unless_it_died(instance, run, attempts)
                        log.warning("A worker died. Its run goes to another.")
                        waiting[_launch(instance, job, request)] = (request, attempts + 1)
    finally:
        for run_id in waiting:
            left = instance.get_run_by_id(run_id)
            if left and left.status == dg.DagsterRunStatus.STARTING:
                instance.report_run_canceled(left)


def _launch(instance: dg.DagsterInstance, job: dg.JobDefinition, request: dg.RunRequest) -> str:
    code = RepositoryPythonOrigin(sys.executable, ModuleCodePointer(MODULE, ATTRIBUTE, None))
    selection = set(request.asset_selection or [])
    run = instance.create_run_for_job(
        job.get_subset(asset_selection=selection),
        run_config=QUIET,
        status=dg.DagsterRunStatus.STARTING,
        tags={**request.tags, **NO_RETRY},
        asset_selection=selection,
        job_code_origin=JobPythonOrigin(job.name, code),
    )
    try:
        instance.run_launcher.launch_run(LaunchRunContext(run, None))
    except Exception:
        instance.report_run_failed(run, "The run could not be handed to Redis.")
        raise
    return run.run_id


def _raise_unless_it_died(instance: dg.DagsterInstance, run: dg.DagsterRun, attempts: int) -> None:
    for entry in instance.all_logs(run.run_id, dg.DagsterEventType.STEP_FAILURE):
        if error := entry.get_dagster_event().step_failure_data.error:
            raise UserError(f"A worker's run failed. {(error.cause or error).message.strip()}")
    if run.status == dg.DagsterRunStatus.CANCELED:
        raise UserError(f"Run {run.run_id} was cancelled.")
    if attempts == MAX_ATTEMPTS:
        raise UserError(
            f"A run's worker died {attempts} times. Check the workers' memory and logs."
        )
