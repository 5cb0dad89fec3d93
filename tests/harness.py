"""Driving the product as a user does: by its command, its study.yaml and SQL."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pandas as pd
import yaml

from anes_platform import api
from anes_platform.survey.synthetic import write_synthetic

REPOSITORY = Path(__file__).resolve().parents[1]
ANES = [str(Path(sys.executable).with_name("anes"))]
TOPICS = ["climate_change", "gun_regulation"]
POOLS = ["D", "D+A+M"]
RESULT_TABLES = ["predictions", "metrics", "comparisons", "variable_selections", "audits"]


def anes(*arguments, succeeds=True, **options):
    result = subprocess.run(
        [*ANES, *map(str, arguments)], capture_output=True, text=True, timeout=900, **options
    )
    assert (result.returncode == 0) == succeeds, result.stdout + result.stderr[-3000:]
    assert "Traceback" not in result.stderr, result.stderr[-3000:]
    return result


@contextmanager
def background(command, log, **options):
    """A process that is stopped afterwards with all its children."""
    with Path(log).open("w") as output:
        process = subprocess.Popen(
            list(map(str, command)), stdout=output, stderr=output, start_new_session=True, **options
        )
    try:
        yield process
    finally:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(20)
        kill(process)


def kill(process):
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def wait_for(condition, seconds=400, pause=0.2):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {condition}"
        time.sleep(pause)
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def mock_model(server, name="mock"):
    return {"id": name, "server": server.url}


def make_study(folder, rows=500, **settings):
    folder.mkdir(parents=True, exist_ok=True)
    write_synthetic(folder / "survey.csv", rows)
    defaults = {"data": "survey.csv", "topics": TOPICS, "pools": POOLS, "bootstrap": 200}
    (folder / "study.yaml").write_text(yaml.safe_dump({**defaults, "models": [], **settings}))
    return folder


def copy_study(source, target):
    return shutil.copytree(source, target, symlinks=True)


def configure(folder, **settings):
    path, draft = folder / "study.yaml", folder / "draft.yaml"
    draft.write_text(yaml.safe_dump(yaml.safe_load(path.read_text()) | settings))
    draft.replace(path)


def values(folder, statement):
    return api.sql(folder, statement).iloc[:, 0].tolist()


def results(folder, where="true", tables=RESULT_TABLES):
    return {table: api.sql(folder, f"from {table} where {where} order by all") for table in tables}


def assert_same(found, expected):
    assert any(map(len, expected.values()))
    for table in expected:
        pd.testing.assert_frame_equal(found[table], expected[table], atol=1e-5, obj=table)
