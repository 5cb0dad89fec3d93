"""Fingerprints, locks and all-or-nothing writes."""

import fcntl
import hashlib
import json
import os
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from pathlib import Path

from platformdirs import user_cache_path

PACKAGE = Path(__file__).resolve().parents[1]


def machine_cache() -> Path:
    """Where the files live that belong to no one study."""
    return user_cache_path("anes-platform", ensure_exists=True)


def fingerprint(*parts: object) -> str:
    """A digest of JSON-like values, in which the order of keys matters."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:24]


def checksum(path: Path) -> str:
    """A file's SHA-256, read once for as long as the file stays untouched."""
    status = path.stat()
    return _checksum(path, status.st_size, status.st_ctime_ns)


@lru_cache(maxsize=50_000)
def _checksum(path: Path, size: int, changed: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def code_version(*patterns: str) -> str:
    """A digest of the package's files that match, so that an upgrade leaves nothing stale."""
    paths = [path for pattern in patterns for path in sorted(PACKAGE.glob(pattern))]
    return fingerprint([checksum(path) for path in paths if path.is_file()])


@contextmanager
def locked(path: Path, mode: int = fcntl.LOCK_EX) -> Iterator[None]:
    """Hold a lock that the system releases if the process dies."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        fcntl.flock(file, mode)
        yield


def is_locked(path: Path) -> bool:
    try:
        with path.open() as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except FileNotFoundError:
        return False
    except BlockingIOError:
        return True
    return False


def sync(path: Path) -> None:
    with path.open("rb") as file:
        os.fsync(file.fileno())


@contextmanager
def temporary_beside(path: Path) -> Iterator[Path]:
    """A free name in `path`'s folder, from which a rename is atomic."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        yield temporary
    finally:
        temporary.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with temporary_beside(path) as temporary:
        temporary.write_text(text, encoding="utf-8")
        sync(temporary)
        temporary.replace(path)


def link(path: Path, target: Path) -> None:
    with temporary_beside(path) as temporary:
        temporary.symlink_to(target)
        temporary.replace(path)


@contextmanager
def workspace(folder: Path) -> Iterator[Path]:
    """An empty folder for one builder at a time, clear of what a killed builder left."""
    with locked(folder.with_suffix(".lock")):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            yield Path(scratch)
