"""The published warehouse: numbered generations behind one symlink.

Each generation holds the file that users open, and may write to, and a pristine copy that only the
product reads. So no user's connection blocks a run, and no user's write reaches a later result.
"""

import fcntl
import json
import os
import shutil
import uuid
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb
import psutil

from anes_platform.errors import UserError
from anes_platform.storage.files import checksum, link, sync, workspace, write_text

PUBLIC = "warehouse.duckdb"
KEPT_GENERATIONS = 2
# DuckDB 1.x keeps its write-ahead log beside the symlink, from where it would be replayed into
# later generations. A link into a folder that never exists makes those writes fail instead.
WAL_GUARD = Path(".anes/to-write-use-duckdb-2/wal")


@dataclass(frozen=True)
class Generation:
    folder: Path

    @property
    def public(self) -> Path:
        return self.folder / PUBLIC

    @property
    def pristine(self) -> Path:
        return self.folder / "pristine.duckdb"

    @property
    def contents(self) -> dict[str, Any]:
        """What the publisher recorded. With a damaged record, a generation matches nothing."""
        try:
            return json.loads((self.folder / "contents.json").read_bytes())
        except (FileNotFoundError, ValueError):
            return defaultdict(dict)

    def is_original(self, copy: Path) -> bool:
        return copy.exists() and checksum(copy) == self.contents["checksum"]

    def was_written_to(self) -> bool:
        if any(log.stat().st_size for log in self.folder.glob("*.wal*")):
            return True
        return (
            self.public.exists() and not self._is_open_here() and not self.is_original(self.public)
        )

    def _is_open_here(self) -> bool:
        """As in a notebook. Merely opening and closing the file would release DuckDB's lock."""
        return any(Path(file.path) == self.public for file in psutil.Process().open_files())

    def is_open(self) -> bool:
        """Whether anyone holds DuckDB's lock, and so may yet write."""
        if self._is_open_here():
            return True
        try:
            with self.public.open("r+b") as file:
                fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except FileNotFoundError:
            return False
        except OSError:
            return True
        return False


class Warehouse:
    def __init__(self, study_folder: Path) -> None:
        self.path = study_folder / PUBLIC
        self._log = study_folder / f"{PUBLIC}.wal"
        self._root = study_folder / ".anes" / "generations"

    def generations(self) -> list[Generation]:
        return [Generation(folder) for folder in sorted(self._root.glob("[0-9]*"))]

    def latest(self) -> Generation | None:
        return next(reversed(self.generations()), None)

    def is_current(self, version: str) -> bool:
        latest = self.latest()
        return (
            latest is not None
            and latest.contents["version"] == version
            and latest.is_original(latest.pristine)
            and latest.public.exists()
            and self._log.is_symlink()
            and self.path.resolve() == latest.public.resolve()
        )

    def connect(self) -> duckdb.DuckDBPyConnection:
        """A read-only connection to the latest results, whoever else has them open."""
        latest = self.latest()
        if not self.path.parent.is_dir():
            raise UserError(f"{self.path.parent} is not a folder. Name the study's folder.")
        if latest is None:
            raise UserError(f"There are no results yet. Run `anes run {self.path.parent}` first.")
        try:
            return duckdb.connect(latest.pristine, read_only=True)
        except duckdb.Error as error:
            raise UserError(f"The results are damaged; `anes run` rebuilds them. {error}") from None

    def publish(self, database: Path, contents: dict[str, Any]) -> None:
        """Make a copy of `database` the newest generation. The caller is the only publisher."""
        self._adopt_plain_file()
        latest = self.latest()
        number = int(latest.folder.name) + 1 if latest else 1
        published = Generation(self._root / f"{number:06}")
        with workspace(self._root.with_name("publishing")) as scratch:
            draft = Generation(scratch / "generation")
            write_text(
                draft.folder / "contents.json",
                json.dumps(contents | {"checksum": checksum(database)}),
            )
            for copy in (draft.public, draft.pristine):
                sync(shutil.copyfile(database, copy))
            self._root.mkdir(exist_ok=True)
            draft.folder.rename(published.folder)
        link(self._log, WAL_GUARD)
        link(self.path, published.public.relative_to(self.path.parent))

    def _adopt_plain_file(self) -> None:
        """A copied study may have a file where the link was, and the user's tables in it."""
        plain = [
            path for path in (self.path, self._log) if path.is_file() and not path.is_symlink()
        ]
        latest = self.latest()
        if latest and plain == [self.path] and latest.is_original(self.path):
            return
        if plain:
            kept = self._root / f"kept-{uuid.uuid4().hex[:8]}"
            kept.mkdir(parents=True)
            for path in plain:
                # A second name, so that the warehouse is never absent.
                os.link(path, kept / path.name)
            if plain == [self._log] and self.path.exists():  # A log is of no use without its file.
                shutil.copyfile(self.path, kept / PUBLIC)

    def prune(self) -> None:
        for generation in self.generations()[:-KEPT_GENERATIONS]:
            if not generation.is_open() and not generation.was_written_to():
                with workspace(self._root.with_name("pruning")) as scratch:
                    generation.folder.rename(scratch / "generation")

    def user_files(self) -> list[Path]:
        """Earlier warehouses that hold something that the user wrote."""
        written = [old.public for old in self.generations()[:-1] if old.was_written_to()]
        return written + sorted(self._root.glob(f"kept-*/{PUBLIC}"))
