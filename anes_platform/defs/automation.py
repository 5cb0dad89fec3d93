"""The schedule and the sensors. Each decides from the study's files, not from run history."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import dagster as dg
from dagster._core.definitions.unresolved_asset_job_definition import UnresolvedAssetJobDefinition
from dagster._core.execution.backfill import BulkActionsFilter, BulkActionStatus

from anes_platform.defs.conventions import (
    METRICS,
    predictions_asset,
    preparation_assets,
    publication_assets,
    selections_asset,
)
from anes_platform.defs.partitions import range_tags, rectangles
from anes_platform.defs.recovery import UNDER_WAY, fail_dead_runs
from anes_platform.pipeline import publishing
from anes_platform.pipeline.cleaning import clean_key
from anes_platform.pipeline.marts import marts_key
from anes_platform.pipeline.plan import Plan, predictors
from anes_platform.settings import Schedule
from anes_platform.storage.files import fingerprint
from anes_platform.study import Cell, Study

RUNNING = dg.DefaultSensorStatus.RUNNING
TICK_SECONDS = 5
ONGOING = BulkActionsFilter(statuses=[BulkActionStatus.REQUESTED])
SCHEDULED = {"dagster/schedule_name": "backfill"}
BUSY = "Other runs are under way."


def prediction_runs(study: Study, work: Mapping[str, Sequence[Cell]]) -> list[dg.RunRequest]:
    """Runs of the `study` job. With workers, they are split by model and pool."""
    return [
        dg.RunRequest(
            asset_selection=[predictions_asset(predictor)]
            + ([selections_asset(predictor)] if predictor in study.models else []),
            tags=range_tags(rectangle),
        )
        for predictor, cells in work.items()
        for rectangle in rectangles(study, set(cells), by_pool=study.settings.workers)
    ]


def _is_busy(instance: dg.DagsterInstance, tags: Mapping[str, str] | None = None) -> bool:
    """Whether a run with these tags is queued or under way."""
    statuses = [dg.DagsterRunStatus.QUEUED, *UNDER_WAY]
    return bool(instance.get_runs_count(dg.RunsFilter(statuses=statuses, tags=tags)))


def _catch_up(study: Study, wanted: Mapping[str, Sequence[Cell]]) -> list[dg.RunRequest]:
    """A run that cleans the survey, then runs for whichever of the wanted cells may be stale."""
    work = wanted
    if clean_key(study) in study.store:
        plan = Plan(study)
        work = {name: publishing.unfinished(plan, name, cells) for name, cells in wanted.items()}
    runs = prediction_runs(study, work)
    cleaning = dg.RunRequest(asset_selection=preparation_assets())
    return [cleaning, *runs] if runs or clean_key(study) not in study.store else []


def schedule(study: Study, job: UnresolvedAssetJobDefinition) -> dg.ScheduleDefinition:
    settings, folder = study.settings.schedule, study.folder

    @dg.schedule(
        cron_schedule=(settings or Schedule()).cron,
        execution_timezone=(settings or Schedule()).timezone,
        job=job,
        default_status=dg.DefaultScheduleStatus["RUNNING" if settings else "STOPPED"],
    )
    def backfill(context: dg.ScheduleEvaluationContext) -> list[dg.RunRequest] | dg.SkipReason:
        """Computes the cells that are missing or stale."""
        if context.instance.get_backfills(ONGOING) or _is_busy(context.instance, SCHEDULED):
            return dg.SkipReason(BUSY)
        study = Study.open(folder)
        runs = _catch_up(study, dict.fromkeys(predictors(study), study.cells()))
        runs = runs or _following_runs(Plan(study))
        keyed = [run.with_replaced_attrs(run_key=str(number)) for number, run in enumerate(runs)]
        return keyed or dg.SkipReason("Everything is up to date.")

    return backfill


def _following_runs(plan: Plan) -> list[dg.RunRequest]:
    """The next step from the predictions towards the report."""
    if cells := plan.unevaluated(plan.study.cells()):
        ranges = rectangles(plan.study, set(cells))
        selection = [METRICS, *publication_assets()] if len(ranges) == 1 else [METRICS]
        return [dg.RunRequest(asset_selection=selection, tags=range_tags(each)) for each in ranges]
    if plan.evaluated_arms and not publishing.is_published(plan):
        return [dg.RunRequest(asset_selection=publication_assets())]
    return []


def sensors(folder: Path, job: UnresolvedAssetJobDefinition) -> list[dg.SensorDefinition]:
    sensor = partial(dg.sensor, minimum_interval_seconds=TICK_SECONDS, default_status=RUNNING)

    @sensor(job=job)
    def inputs_changed(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        """Cleans a new or changed survey, and recomputes the published cells that it outdates."""
        study = Study.open(folder)
        latest, inputs = study.warehouse.latest(), publishing.inputs_version(study)
        if latest and inputs == latest.contents["inputs"]:
            return dg.SensorResult(skip_reason="No input has changed.", cursor=inputs)
        if inputs == context.cursor:
            return dg.SensorResult(skip_reason="The change has been acted on.")
        return dg.SensorResult(
            _catch_up(study, publishing.published_cells(study, "ever")), cursor=inputs
        )

    @sensor(job=job)
    def results_follow(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        """Scores and publishes new predictions once the queue is empty."""
        study = Study.open(folder)
        if _is_busy(context.instance):
            return dg.SensorResult(skip_reason=BUSY)
        if clean_key(study) not in study.store or publishing.would_only_lose(plan := Plan(study)):
            return dg.SensorResult(skip_reason="The predictions are yet to be computed.")
        runs, latest = _following_runs(plan), study.warehouse.latest()
        # A step that failed is not requested again until something changes.
        state = fingerprint([run.tags for run in runs], marts_key(plan), str(latest))
        if not runs or state == context.cursor:
            return dg.SensorResult(skip_reason="There is nothing new.", cursor=state)
        return dg.SensorResult(runs, cursor=state)

    @sensor()
    def dead_runs(context: dg.SensorEvaluationContext) -> None:
        """Fails runs whose process has died, which frees the queue and has them retried."""
        fail_dead_runs(context.instance, folder)

    return [inputs_changed, results_follow, dead_runs]
