"""Running the dbt project on a private DuckDB file, without writing into the installed package."""

import glob
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import duckdb
import pyarrow as pa

from anes_platform.errors import UserError
from anes_platform.storage.files import (
    PACKAGE,
    checksum,
    fingerprint,
    machine_cache,
    workspace,
)

# A wheel carries the project inside the package; a checkout has it beside.
PROJECT = next(p for p in (PACKAGE / "dbt_project", PACKAGE.parent / "dbt_project") if p.is_dir())
SOURCES = ("*.yml", "models/**/*.*", "macros/**/*.sql", "tests/**/*.sql")
DATABASE = "build.duckdb"
# The process is short, and collecting garbage would take a fifth of its time.
RUN_DBT = "import gc; gc.disable(); from dbt.cli.main import cli; gc.freeze(); cli()"

Source: TypeAlias = pa.Table | Sequence[Path]


class Outcome(NamedTuple):
    """What became of one model or test that ran."""

    name: str
    status: str
    message: str


class BuildError(UserError):
    def __init__(self, outcomes: list[Outcome]) -> None:
        failed = [outcome for outcome in outcomes if outcome.status in ("error", "fail")]
        lines = [f"  {outcome.name}: {outcome.message}" for outcome in failed]
        super().__init__("\n".join(["dbt stopped, so nothing was published:", *lines]))
        self.outcomes = outcomes


def _project_files() -> list[Path]:
    files = (path for pattern in SOURCES for path in PROJECT.glob(pattern))
    return sorted(path.relative_to(PROJECT) for path in files if not path.name.startswith("."))


@cache
def project_version() -> str:
    return fingerprint([(str(path), checksum(PROJECT / path)) for path in _project_files()])


def invoke(folder: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    """Run dbt in `folder`, which receives its database, logs and artefacts."""
    places = {"project-dir": PROJECT, "profiles-dir": PROJECT}
    places |= {"target-path": folder / "target", "log-path": folder / "logs"}
    options = [f"--{name}={path}" for name, path in places.items()]
    # Settings meant for the user's other dbt projects must not steer this one.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("DBT_")}
    return subprocess.run(
        [sys.executable, "-c", RUN_DBT, *arguments, *options],
        cwd=folder,
        env=environment,
        capture_output=True,
        text=True,
        check=False,
    )


def _parsed_project() -> Path:
    versions = [version("dbt-core"), version("dbt-duckdb")]
    parsed = machine_cache() / "dbt" / fingerprint(project_version(), str(PROJECT), versions)
    if not parsed.exists():
        with workspace(machine_cache() / "parsing") as folder:
            if not parsed.exists():
                result = invoke(folder, "parse")
                if result.returncode:
                    raise UserError(f"dbt could not read its project:\n{result.stdout}")
                parsed.parent.mkdir(exist_ok=True)
                (folder / "target").rename(parsed)
    return parsed


@cache
def manifest() -> dict[str, Any]:
    return json.loads((_parsed_project() / "manifest.json").read_bytes())


def rows(records: Iterable[dict[str, Any]]) -> pa.Table:
    return pa.Table.from_pylist(list(records))


def load_sources(database: Path, schema: str, sources: Mapping[str, Source]) -> None:
    """Create a schema's source tables, with the columns and types that dbt declares for them."""
    with duckdb.connect(database) as connection:
        connection.execute(f"create schema {schema}")
        for name, source in sources.items():
            declared = manifest()["sources"][f"source.anes.{schema}.{name}"]["columns"].values()
            casts = [f'"{c["name"]}"::{c["data_type"]} as "{c["name"]}"' for c in declared]
            if not len(source):
                nulls = ", ".join(f'null as "{column["name"]}"' for column in declared)
                relation = connection.sql(f"select {nulls} where false")
            elif isinstance(source, pa.Table):
                relation = connection.from_arrow(source)
            else:
                # DuckDB takes a path for a pattern, and a folder's name may have brackets.
                paths = [glob.escape(str(path)) for path in source]
                relation = connection.read_parquet(paths, hive_partitioning=False)
            relation.select(", ".join(casts) or "*").create(f"{schema}.{name}")


def build(folder: Path, layer: str) -> None:
    """Build and test one folder of models in `folder`'s database."""
    (folder / "target").mkdir()
    shutil.copy(_parsed_project() / "partial_parse.msgpack", folder / "target")
    selection = [f"--select={layer}", "--indirect-selection=buildable"]
    result = invoke(folder, "build", *selection, "--exclude-resource-type=unit_test")
    try:
        results = json.loads((folder / "target" / "run_results.json").read_bytes())["results"]
    except (OSError, ValueError):
        raise UserError(f"dbt stopped:\n{(result.stdout + result.stderr)[-2000:]}") from None
    if result.returncode:
        ran = [row for row in results if row["status"] != "skipped"]
        raise BuildError(
            [Outcome(r["unique_id"].split(".")[2], r["status"], r["message"] or "") for r in ran]
        )
