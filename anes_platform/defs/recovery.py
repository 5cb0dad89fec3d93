"""Noticing runs whose process has died, which would otherwise hold their place in the queue."""

import fcntl
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import dagster as dg

from anes_platform.storage.files import is_locked, locked

Status = dg.DagsterRunStatus
UNDER_WAY = [Status.STARTING, Status.STARTED, Status.CANCELING]
# A run takes its lock just after it starts, and gives it up just before it ends.
GRACE_SECONDS = 60
# The daemon can only retry runs that came from its own code location.
NO_RETRY = {"dagster/max_retries": "0"}


def _lock(folder: Path, run_id: str) -> Path:
    return folder / ".anes" / "runs" / run_id


@contextmanager
def alive(folder: Path, run_id: str) -> Iterator[None]:
    """Hold the run's lock. A process that dies leaves the file behind, unlocked."""
    with locked(_lock(folder, run_id), fcntl.LOCK_SH):
        try:
            yield
        finally:
            _lock(folder, run_id).unlink(missing_ok=True)


def _is_dead(instance: dg.DagsterInstance, folder: Path, run: dg.DagsterRun) -> bool:
    lock = _lock(folder, run.run_id)
    if is_locked(lock):
        return False
    if lock.exists():
        time.sleep(0.1)  # The file is created an instant before it is locked.
        return lock.exists() and not is_locked(lock)
    last = instance.get_records_for_run(run.run_id, limit=1, ascending=False).records
    is_quiet = not last or time.time() - last[0].timestamp > GRACE_SECONDS
    return run.status != Status.STARTING and is_quiet


def fail_dead_runs(instance: dg.DagsterInstance, folder: Path) -> None:
    """Dagster's daemon then retries the ones that it launched."""
    for run in instance.get_runs(dg.RunsFilter(statuses=UNDER_WAY)):
        if _is_dead(instance, folder, run):
            if run.status == Status.CANCELING:
                instance.report_run_canceled(run)
            else:
                instance.report_run_failed(
                    run, "The run's process died. Its finished work is kept."
                )
            _lock(folder, run.run_id).unlink(missing_ok=True)
