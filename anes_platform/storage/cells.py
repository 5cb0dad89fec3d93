"""Results as immutable files, named by the fingerprint of their inputs and their own checksum.

A stale result is one that nobody asks for any more, and a damaged one counts as missing.
"""

import json
import shutil
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from anes_platform.errors import UserError
from anes_platform.storage.files import checksum, sync, temporary_beside

CHECKSUM_DIGITS = 12


class Key(NamedTuple):
    folder: str
    fingerprint: str


class Store:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._opened = time.time()

    def _folder(self, key: Key) -> Path:
        return self.root / key.folder / key.fingerprint

    def find(self, key: Key | None) -> Path | None:
        files = sorted(self._folder(key).glob("[!.]*")) if key else []
        return next((file for file in files if checksum(file).startswith(file.stem)), None)

    def __contains__(self, key: Key | None) -> bool:
        return self.find(key) is not None

    def path(self, key: Key | None) -> Path:
        if path := self.find(key):
            return path
        raise UserError("The study's inputs changed while this run was under way. Run it again.")

    def put(self, key: Key, suffix: str, write: Callable[[Path], object]) -> None:
        folder = self._folder(key)
        with temporary_beside(folder / "cell") as temporary:
            write(temporary)
            sync(temporary)
            temporary.replace(folder / (checksum(temporary)[:CHECKSUM_DIGITS] + suffix))

    def write(self, key: Key, table: pa.Table, omitted: Sequence[str] = ()) -> None:
        """`omitted` gives the reasons for whatever the table leaves out."""
        notes = {**(table.schema.metadata or {}), b"omitted": json.dumps(list(omitted))}
        table = table.replace_schema_metadata(notes)
        self.put(key, ".parquet", lambda path: pq.write_table(table, path))

    def read(self, key: Key | None, columns: list[str] | None = None) -> pa.Table:
        with pq.ParquetFile(self.path(key)) as file:
            return file.read(columns, use_threads=False)

    def rows(self, key: Key | None) -> int:
        return pq.read_metadata(self.path(key)).num_rows

    def omitted(self, key: Key | None) -> list[str]:
        return json.loads(pq.read_metadata(self.path(key)).metadata[b"omitted"])

    def keep_only(self, keys: Iterable[Key | None]) -> None:
        """Delete other results, except those that another run wrote after this store was opened."""
        wanted = {self._folder(key) for key in keys if key}
        for folder in set(self.root.glob("*/*")) - wanted:
            if folder.stat().st_mtime < self._opened:
                shutil.rmtree(folder, ignore_errors=True)
