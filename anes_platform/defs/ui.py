"""Serving Dagster's UI and daemon for one study."""

import logging
import os
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import yaml
from dagster_graphql import DagsterGraphQLClient, DagsterGraphQLClientError

from anes_platform.defs.instance import (
    ATTRIBUTE,
    CELERY_NOISE,
    LOCATION,
    MODULE,
    environment_of,
    home_of,
    open_instance,
)
from anes_platform.errors import UserError
from anes_platform.storage.files import is_locked, locked, write_text
from anes_platform.study import Study

log = logging.getLogger(__name__)

LOOPBACK = "127.0.0.1"
WATCH_SECONDS = 2


def serve(study: Study, host: str, port: int) -> int:
    """Run until interrupted, reloading the definitions when the study changes shape."""
    lock = study.home / "ui.lock"
    if is_locked(lock):
        raise UserError(f"`anes ui` is already running for {study.folder}.")
    try:
        socket.create_server((host, port)).close()
    except OSError as error:
        raise UserError(f"Can't listen on {host}:{port} ({error}). Try another --port.") from None
    with open_instance(study):
        workspace = home_of(study) / "workspace.yaml"
    location = {"module_name": MODULE, "attribute": ATTRIBUTE, "location_name": LOCATION}
    write_text(workspace, yaml.safe_dump({"load_from": [{"python_module": location}]}))
    options = [
        f"--workspace={workspace}",
        f"--host={host}",
        f"--port={port}",
        "--log-level=warning",
    ]
    # Dagster starts its own commands by name, and the virtual environment may not be active.
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    environment = {**os.environ, **environment_of(study), "PATH": path}
    environment.setdefault("PYTHONWARNINGS", f"ignore:{CELERY_NOISE}")
    log.info("Starting the UI at http://%s:%d. Ctrl-C stops it.", host, port)
    command = [sys.executable, "-W", "ignore", "-m", "dagster", "dev", *options]
    # Set first: a shell's background job ignores SIGINT, and the server would inherit that.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: server.send_signal(signal.SIGINT))
    with locked(lock), subprocess.Popen(command, cwd=workspace.parent, env=environment) as server:
        _reload_on_change(
            server, study, DagsterGraphQLClient(LOOPBACK if host == "0.0.0.0" else host, port)
        )
    return server.returncode


def _shape(study: Study) -> list[object]:
    return [study.topics, study.pools, list(study.models), study.settings.schedule]


def _reload_on_change(server: subprocess.Popen, study: Study, client: DagsterGraphQLClient) -> None:
    loaded = _shape(study)
    while server.poll() is None:
        with suppress(subprocess.TimeoutExpired):
            server.wait(WATCH_SECONDS)
        # A half-edited study.yaml shows as a failed sensor tick, and is tried again here.
        with suppress(UserError, DagsterGraphQLClientError):
            if (shape := _shape(Study.open(study.folder))) != loaded:
                client.reload_repository_location(LOCATION)
                loaded = shape
