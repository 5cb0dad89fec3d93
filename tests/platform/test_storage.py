"""Users keep SQL open, start runs twice, and damage files."""

import os
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import duckdb
import pytest

from anes_platform.storage.warehouse import Warehouse
from tests.harness import ANES, anes, assert_same, configure, results, values

OWN_FILES = ["answers/**/*.*", "cells/**/*.*", "generations/*/pristine.duckdb", "*/*/contents.json"]
CLIENT = """
import sys, duckdb
connection = duckdb.connect(sys.argv[1], read_only=sys.argv[2] == "True")
for statement in sys.stdin:
    try:
        print(connection.execute(statement).fetchall(), flush=True)
    except duckdb.Error as error:
        print("refused", flush=True)
"""


@contextmanager
def client(path, read_only=False, python=sys.executable):
    """A connection in another process, which is killed rather than closed."""
    command = [python, "-c", CLIENT, path, str(read_only)]
    with subprocess.Popen(command, stdin=-1, stdout=-1, text=True, bufsize=1) as process:

        def execute(statement):
            print(statement, file=process.stdin)
            return process.stdout.readline().strip()

        try:
            assert execute("select 1") == "[(1,)]"
            yield execute
        finally:
            process.kill()


@pytest.fixture
def old_python():
    if not (python := os.environ.get("DUCKDB_1_PYTHON")):
        pytest.skip("needs DUCKDB_1_PYTHON, a Python that has duckdb 1.4")
    return str(Path(python).absolute())


@pytest.fixture
def publish(tmp_path):
    def publish(number):
        path = tmp_path / f"{number}.duckdb"
        with duckdb.connect() as connection:
            connection.execute(f"attach '{path}' as new (storage_version 'v1.2.0')")
            connection.execute(f"create table new.result as select {number}")
        warehouse = Warehouse(tmp_path)
        warehouse.publish(path, {"version": str(number)})
        warehouse.prune()
        return warehouse

    return publish


def test_runs_and_queries_go_on_while_users_hold_connections(study):
    path, size = study / "warehouse.duckdb", "select value from provenance where name = 'bootstrap'"
    with ExitStack() as connections:
        reader = connections.enter_context(client(path, read_only=True))
        configure(study, bootstrap=201)
        anes("run", study)
        writer = connections.enter_context(client(path))
        writer("create table mine as select 7; delete from provenance")
        assert "201" in anes("sql", study, size).stdout
        configure(study, bootstrap=202)
        told = anes("run", study).stderr
        with client(path, read_only=True) as newcomer:
            assert newcomer(size) == "[('202',)]"
            assert newcomer("from mine") == "refused"
        assert reader(size) == "[('200',)]"
    (kept,) = Warehouse(study).user_files()
    assert str(kept) in told
    with client(kept) as owner:
        assert owner("from mine") == "[(7,)]"


def test_only_untouched_closed_generations_are_pruned(publish):
    with client(publish(1).path) as logged:
        logged("create table mine as select 1")
    with client(publish(2).path) as checkpointed:
        checkpointed("create table mine as select 2; checkpoint")
    with client(publish(3).path):
        warehouse = [publish(number) for number in (4, 5, 6)][-1]
        assert [int(g.folder.name) for g in warehouse.generations()] == [1, 2, 3, 5, 6]
    assert [int(g.folder.name) for g in publish(7).generations()] == [1, 2, 6, 7]


def test_tables_in_a_warehouse_that_is_no_longer_a_link_are_kept(publish):
    path = publish(1).path
    content = path.read_bytes()
    path.unlink()
    path.write_bytes(content)
    path.with_suffix(".duckdb.wal").unlink()
    with client(path) as owner:
        owner("create table mine as select 1")
    (kept,) = publish(2).user_files()
    with client(kept) as owner:
        assert owner("from mine") == "[(1,)]"


@pytest.mark.parametrize(
    "write",
    [
        "insert into result values (99)",
        "checkpoint; force checkpoint; insert into result values (99)",
        "insert into result select range from range(1000000)",
    ],
)
def test_what_a_duckdb_1_client_writes_never_reaches_later_results(publish, old_python, write):
    path = publish(1).path
    with client(path, python=old_python) as old:
        old(write)
        publish(2)
        old(write)
        old("insert into result values (99)")
    for python in (old_python, sys.executable):
        with client(path, python=python) as newcomer:
            assert newcomer("from result") == "[(2,)]"


def test_a_deleted_guard_comes_back_and_what_was_written_meanwhile_is_kept(publish, old_python):
    warehouse = publish(1)
    assert warehouse.is_current("1")
    warehouse.path.with_suffix(".duckdb.wal").unlink()
    assert not warehouse.is_current("1")
    with client(warehouse.path, python=old_python) as old:
        old("create table mine as select 1")
    (kept,) = publish(2).user_files()
    with client(kept, python=old_python) as owner:
        assert owner("from mine") == "[(1,)]"


def test_duckdb_1_reads_every_table(study, old_python):
    with client(study / "warehouse.duckdb", True, old_python) as old:
        for table in values(study, "show tables"):
            rows = f"select count(*) from {table}"
            assert old(rows) == f"[({values(study, rows)[0]},)]"


def test_damaged_files_are_recomputed_by_two_runs_at_once(study, finished_study):
    for number, path in enumerate(
        sorted(path for pattern in OWN_FILES for path in study.glob(f".anes/{pattern}"))
    ):
        if path.is_file():
            content = bytearray(path.read_bytes())
            content[len(content) // 3] ^= 0xFF
            path.write_bytes(content if number % 2 else content[:50])
    runs = [subprocess.Popen([*ANES, "run", study], stderr=-1, text=True) for _ in range(2)]
    logs = [run.communicate()[1] for run in runs]
    assert [run.returncode for run in runs] == [0, 0], logs
    assert "".join(logs).count("Loading mock") == 1
    assert_same(results(study), results(finished_study))


def test_a_connection_in_the_publishers_own_process_keeps_its_file_and_its_lock(publish):
    with duckdb.connect(publish(1).path) as notebook:
        warehouse = [publish(number) for number in (2, 3, 4)][-1]
        assert warehouse.user_files() == []
        program = f"import duckdb; duckdb.connect({str(warehouse.generations()[0].public)!r})"
        intruder = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
        assert "lock" in intruder.stderr
        notebook.execute("create table mine as select 1")
    assert [path.parent.name for path in publish(5).user_files()] == ["000001"]
