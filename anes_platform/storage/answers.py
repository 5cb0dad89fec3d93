"""The answer cache: append-only Parquet chunks of keys and values.

A chunk is renamed into place and never changed, so several processes can share a folder. Its name
holds its checksum, so a damaged one is noticed and dropped.
"""

import hashlib
import logging
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from anes_platform.storage.files import temporary_beside

log = logging.getLogger(__name__)

KEY = np.dtype("S16")
FLUSH_SECONDS = 10.0


class AnswerCache:
    """Values of one Arrow type, under 16-byte keys."""

    def __init__(self, folder: Path, value_type: pa.DataType) -> None:
        self.folder = folder
        self.value_type = value_type

    def read(self, keys: np.ndarray) -> pa.Array:
        """The value of each of these distinct keys, or null. Of two values, the older counts."""
        order = np.argsort(keys)
        wanted = keys[order]
        source = np.full(len(keys), -1)
        found = [pa.array([], self.value_type)]
        n_found = 0
        for stored, values in self._chunks() if len(keys) else ():
            at = np.searchsorted(wanted, stored).clip(max=len(keys) - 1)
            hits = np.flatnonzero((wanted[at] == stored) & (source[order[at]] < 0))
            source[order[at[hits]]] = n_found + np.arange(len(hits))
            found.append(values.take(hits).cast(self.value_type))
            n_found += len(hits)
        return pa.concat_arrays(found).take(pa.array(source, mask=source < 0))

    def write(self, entries: Iterable[tuple[bytes, Any]]) -> None:
        """Store keys and values as they arrive, keeping those before an error too."""
        waiting: list[tuple[bytes, Any]] = []
        flushed = time.monotonic()
        try:
            for entry in entries:
                waiting.append(entry)
                if time.monotonic() - flushed >= FLUSH_SECONDS:
                    chunk, waiting = waiting, []
                    self._write_chunk(chunk)
                    flushed = time.monotonic()
        finally:
            if waiting:
                self._write_chunk(waiting)

    def _write_chunk(self, entries: list[tuple[bytes, Any]]) -> None:
        keys, values = zip(*entries, strict=True)
        table = pa.table(
            {
                "key": pa.array(np.array(keys, KEY), pa.binary(KEY.itemsize)),
                "value": pa.array(values, self.value_type),
            }
        )
        sink = pa.BufferOutputStream()
        pq.write_table(table, sink)
        content = sink.getvalue().to_pybytes()
        path = self.folder / f"{time.time_ns():020d}-{_checksum(content)}.parquet"
        with temporary_beside(path) as draft:
            draft.write_bytes(content)
            draft.replace(path)

    def _chunks(self) -> Iterator[tuple[np.ndarray, pa.Array]]:
        for path in sorted(self.folder.glob("*.parquet")):
            try:
                content = path.read_bytes()
            except FileNotFoundError:  # Another process has just dropped it.
                continue
            if not path.stem.endswith(_checksum(content)):
                log.warning("Dropped the damaged cache file %s; it will be recomputed", path)
                path.unlink(missing_ok=True)
                continue
            table = pq.ParquetFile(pa.BufferReader(content)).read(use_threads=False)
            keys = table["key"].combine_chunks()
            yield np.frombuffer(keys.buffers()[1], KEY, len(keys)), table["value"].combine_chunks()


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]
