"""Two Celery workers, on real Redis and PostgreSQL, give the single-process numbers."""

import os
import shutil
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.harness import (
    ANES,
    TOPICS,
    anes,
    assert_same,
    background,
    configure,
    free_port,
    kill,
    make_study,
    mock_model,
    results,
    values,
    wait_for,
)
from tests.llm.mock_server import MockServer
from tests.platform.daemon import serving

POOLS = ["D", "A", "M", "D+A+M"]


@pytest.fixture(scope="module")
def services():
    debian = os.pathsep.join(map(str, Path("/usr/lib/postgresql").glob("*/bin")))
    initdb = shutil.which("initdb") or shutil.which("initdb", path=debian)
    if not (initdb and shutil.which("redis-server")):
        pytest.skip("needs PostgreSQL and Redis installed")
    programs, postgres, redis = Path(initdb).parent, free_port(), free_port()
    user = "postgres" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
    with tempfile.TemporaryDirectory() as name, ExitStack() as running:
        folder = Path(name)
        if user:
            shutil.chown(folder, user)
        options = {"user": user, "cwd": folder}
        subprocess.run([initdb, "-D", "db", "-U", "anes", "-N"], check=True, stdout=-3, **options)
        listen = ["-h", "127.0.0.1", "-p", postgres, "-k", folder]
        database = [programs / "postgres", "-D", "db", "-F", *listen]
        running.enter_context(background(database, folder / "postgres.log", **options))
        queue = ["redis-server", "--bind", "127.0.0.1", "--port", redis, "--save", ""]
        running.enter_context(background(queue, folder / "redis.log", cwd=folder))
        wait_for(lambda: "ready to accept connections" in (folder / "postgres.log").read_text())
        yield os.environ | {
            "ANES_POSTGRES_URL": f"postgresql+psycopg2://anes@127.0.0.1:{postgres}/postgres",
            "ANES_REDIS_URL": f"redis://127.0.0.1:{redis}",
        }


@pytest.fixture(scope="module")
def slow():
    with MockServer() as server:
        yield server


@pytest.fixture(scope="module")
def settings(slow):
    return {"models": [mock_model(slow)], "respondents": 40, "pools": POOLS}


@pytest.fixture(scope="module")
def single_process(settings, tmp_path_factory):
    folder = make_study(tmp_path_factory.mktemp("single"), **settings)
    anes("run", folder)
    return results(folder)


@pytest.fixture
def cluster(services, settings, single_process, slow, tmp_path):
    folder = make_study(tmp_path / "study", **settings, workers=True)
    logs = [tmp_path / f"worker{number}.log" for number in range(2)]
    with ExitStack() as running:
        command = [*ANES, "worker", folder]
        workers = [running.enter_context(background(command, log, env=services)) for log in logs]
        wait_for(lambda: all("waiting for runs" in log.read_text() for log in logs))
        slow.delay = 0.1
        yield folder, workers, logs
        slow.delay = 0


def test_each_worker_takes_pools_and_loads_the_model_once(cluster, services, single_process):
    folder, _, logs = cluster
    assert "Loading" not in anes("run", folder, env=services).stderr
    assert [log.read_text().count("Loading mock\n") for log in logs] == [1, 1]
    assert_same(results(folder), single_process)


@pytest.mark.parametrize("launcher", ["command", "ui"])
def test_a_dead_workers_run_is_retried_elsewhere(cluster, services, single_process, launcher):
    folder, workers, logs = cluster
    with ExitStack() as running:
        if launcher == "command":
            command = [*ANES, "run", folder]
            run = running.enter_context(background(command, folder.parent / "log", env=services))
        else:
            ui = running.enter_context(serving(folder, env=services))
            cells = single_process["variable_selections"][["topic", "pool"]].drop_duplicates()
            names = ["mock_selections", "mock_predictions", "random_forest_predictions"]
            ui.backfill(cells.to_numpy(), [*names, "logistic_predictions"])
        wait_for(lambda: "Loading mock" in logs[0].read_text(), pause=0.05)
        kill(workers[0])
        if launcher == "command":
            assert run.wait(300) == 0
            assert "A worker died" in (folder.parent / "log").read_text()
        else:
            wait_for((folder / "report.html").exists)
            assert "FAILURE" in [run["status"] for run in ui.runs()]
    assert_same(results(folder), single_process)


def test_a_ui_backfill_spreads_by_model_and_pool(cluster, services, slow):
    folder, _, _ = cluster
    slow.delay = 0
    configure(folder, models=[mock_model(slow), mock_model(slow, "other")], pools=POOLS[:2])
    cells = [(topic, pool) for topic in TOPICS for pool in POOLS[:2]]
    with serving(folder, env=services) as ui:
        earlier = {run["runId"] for run in ui.runs()}  # The tests share a database.
        ui.backfill(cells, ["mock_predictions", "other_predictions", "bootstrap_metrics"])
        wait_for((folder / "report.html").exists)
        runs = [run for run in ui.runs() if run["runId"] not in earlier]
    scoring = [
        (*names, run["tags"]["dagster/asset_partition_range_start"].split("|")[0])
        for run in runs
        if "dagster/backfill" in run["tags"]
        if (names := [key["path"][0] for key in run["assetSelection"]]) != ["bootstrap_metrics"]
    ]
    assert sorted(scoring) == [(f"{m}_predictions", p) for m in ("mock", "other") for p in "AD"]
    scored = "select count(distinct (predictor, topic, pool)) from metrics where predictor in "
    assert values(folder, scored + "('mock', 'other')") == [8]


@pytest.mark.parametrize("variable", ["ANES_POSTGRES_URL", "ANES_REDIS_URL"])
def test_a_service_that_refuses_us_is_named_without_its_password(services, tmp_path, variable):
    url = services[variable].replace("anes@", "").replace("://", "://nobody:hunter2@")
    folder = make_study(tmp_path, workers=True)
    message = anes("run", folder, succeeds=False, env=services | {variable: url}).stderr
    assert variable in message
    assert "hunter2" not in message
