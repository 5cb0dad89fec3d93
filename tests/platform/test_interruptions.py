"""Killed runs and full disks. KILLS=20 tries twenty seeded moments instead of three."""

import os
import random
import signal
import subprocess
import time

import dagster as dg
import duckdb
import pytest

from tests.harness import (
    ANES,
    anes,
    assert_same,
    background,
    configure,
    copy_study,
    kill,
    results,
    wait_for,
)

CHANGE = {"respondents": 150}
# What shows that a stage has begun, and for about how many seconds it goes on.
STAGES = {
    "scoring": (lambda folder, server, asked: len(server.requests) > asked + 5, 1.0),
    "dbt": (lambda folder, *_: any(folder.glob(".anes/marts/*/logs")), 1.5),
    "publishing": (lambda folder, *_: is_publishing(folder), 0.03),
}


def is_publishing(folder):
    """The draft lasts only an instant, so the generation that it becomes counts too."""
    return any(folder.glob(".anes/publishing/*")) or (folder / ".anes/generations/000003").exists()


@pytest.fixture(scope="module")
def undisturbed(finished_study, tmp_path_factory):
    folder = copy_study(finished_study, tmp_path_factory.mktemp("calm") / "study")
    configure(folder, **CHANGE)
    anes("run", folder)
    return results(folder)


def assert_whole(folder):
    with duckdb.connect(folder / "warehouse.duckdb", read_only=True) as warehouse:
        scored = warehouse.sql("select count(distinct respondent_id) from predictions").fetchall()
        stated = warehouse.sql("select value::int from provenance where name = 'respondents'")
        assert scored == stated.fetchall()


@pytest.mark.parametrize("moment", range(int(os.environ.get("KILLS", 3))))
def test_a_killed_run_leaves_a_warehouse_and_resumes(study, server, undisturbed, tmp_path, moment):
    has_begun, seconds = list(STAGES.values())[moment % len(STAGES)]
    configure(study, **CHANGE)
    asked = len(server.requests)
    with background([*ANES, "run", study], tmp_path / "log") as run:
        wait_for(lambda: has_begun(study, server, asked), pause=0.001)
        time.sleep(random.Random(moment).uniform(0, seconds))
        assert run.poll() is None
        kill(run)
    assert_whole(study)
    anes("run", study)
    assert_same(results(study), undisturbed)
    with dg.DagsterInstance.from_config(str(study / ".anes/dagster")) as instance:
        assert all(run.is_finished for run in instance.get_runs())


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=300m", "tmpfs", disk]).returncode:
        pytest.skip("needs the right to mount a small file system")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


@pytest.mark.parametrize("free_megabytes", [0.5, 9])
def test_a_full_disk_loses_nothing(finished_study, undisturbed, small_disk, free_megabytes):
    study = copy_study(finished_study, small_disk / "study")
    configure(study, **CHANGE)
    disk, ballast = os.statvfs(small_disk), small_disk / "ballast"
    ballast.write_bytes(bytes(disk.f_bavail * disk.f_frsize - int(free_megabytes * 2**20)))
    assert "disk is full" in anes("run", study, succeeds=False).stderr
    assert_whole(study)
    ballast.unlink()
    anes("run", study)
    assert_same(results(study), undisturbed)


def test_ctrl_c_stops_a_run_without_a_traceback(study, server, tmp_path):
    configure(study, respondents=None)
    asked, log = len(server.requests), tmp_path / "log"
    with background([*ANES, "run", study], log) as run:
        wait_for(lambda: len(server.requests) > asked + 5, pause=0.01)
        run.send_signal(signal.SIGINT)
        assert run.wait(60) == 1
    assert "was stopped" in log.read_text()
    assert "Traceback" not in log.read_text()
