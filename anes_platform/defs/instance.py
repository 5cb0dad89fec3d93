"""A study's Dagster instance: embedded, or on PostgreSQL and Celery when it has workers."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

import dagster as dg
import yaml

from anes_platform.errors import UserError
from anes_platform.storage.files import locked, write_text
from anes_platform.study import Study

STUDY_VARIABLE = "ANES_STUDY"
POSTGRES, REDIS = "ANES_POSTGRES_URL", "ANES_REDIS_URL"
MODULE, ATTRIBUTE, LOCATION = "anes_platform.defs.definitions", "definitions", "anes"

# Dagster's launcher registers its task anew for each run, and Celery warns of that.
CELERY_NOISE = "Task name 'execute_job' is already registered"
CELERY = {
    # A worker takes a run only when it is free, and Redis never hands a long run out again.
    "task_acks_late": True,
    "worker_prefetch_multiplier": 1,
    "broker_transport_options": {"visibility_timeout": 365 * 24 * 3600},
}
WITH_WORKERS = {
    "storage": {"postgres": {"postgres_url": {"env": POSTGRES}}},
    "run_launcher": {
        "module": "dagster_celery.launcher",
        "class": "CeleryRunLauncher",
        "config": {"broker": {"env": REDIS}, "backend": {"env": REDIS}, "config_source": CELERY},
    },
    "concurrency": {"runs": {"max_concurrent_runs": -1}},
    # It would fail runs that wait for a free worker. The `dead_runs` sensor does its job.
    "run_monitoring": {"enabled": False},
}


def home_of(study: Study) -> Path:
    return study.home / "dagster"


def environment_of(study: Study) -> dict[str, str]:
    """What points another process to the study's instance and definitions."""
    return {"DAGSTER_HOME": str(home_of(study)), STUDY_VARIABLE: str(study.folder)}


def _configure(study: Study) -> None:
    config = yaml.safe_load(Path(__file__).with_name("dagster.yaml").read_bytes())
    if study.settings.workers:
        _require_services()
        config |= WITH_WORKERS
    write_text(home_of(study) / "dagster.yaml", yaml.safe_dump(config))


def require_workers_extra() -> None:
    if not (find_spec("dagster_celery") and find_spec("dagster_postgres")):
        raise UserError(
            '`workers: true` needs an extra: run pip install ".[workers]" in the clone.'
        )


def _require_services() -> None:
    require_workers_extra()
    if unset := [name for name in (POSTGRES, REDIS) if not os.environ.get(name)]:
        raise UserError(f"`workers: true` needs {' and '.join(unset)} in the environment.")
    import redis
    import sqlalchemy

    # The errors' own texts may hold a password.
    try:
        with redis.from_url(os.environ[REDIS], socket_connect_timeout=10) as queue:
            queue.ping()
    except (redis.RedisError, ValueError):
        raise UserError(f"Redis can't be reached at {REDIS}. Check the URL.") from None
    try:
        sqlalchemy.create_engine(
            os.environ[POSTGRES], poolclass=sqlalchemy.NullPool
        ).connect().close()
    except (sqlalchemy.exc.SQLAlchemyError, ImportError, ValueError):
        raise UserError(
            f"PostgreSQL can't be reached at {POSTGRES}. Check the URL, which begins with "
            "postgresql+psycopg2://."
        ) from None


@contextmanager
def open_instance(study: Study) -> Iterator[dg.DagsterInstance]:
    # Two first runs at once would both create the instance's tables.
    with locked(study.home / "instance.lock"):
        _configure(study)
        instance = dg.DagsterInstance.from_config(str(home_of(study)))
        instance.get_runs_count()
    with instance:
        yield instance
