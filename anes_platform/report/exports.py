"""Keeping the report's folder of exports current, without touching a user's own files."""

import re
from collections.abc import Mapping
from pathlib import Path

from anes_platform.storage.files import fingerprint, write_text

MANIFEST = ".exported"
LONGEST_STEM = 40


def replace_exports(folder: Path, files: Mapping[str, str]) -> None:
    """Write `files`, by path within `folder`, and remove those that only an earlier run wrote."""
    manifest = folder / MANIFEST
    earlier = set(manifest.read_text("utf-8").splitlines()) if manifest.exists() else set()
    # Listed before they are written, so that a killed run leaves no file unaccounted for.
    write_text(manifest, "\n".join(sorted(earlier | files.keys())))
    outdated = earlier - files.keys()
    for path in list(folder.glob("*/*")):
        if path.relative_to(folder).as_posix() in outdated:
            path.unlink()
    for name, text in files.items():
        write_text(folder / name, text)
    write_text(manifest, "\n".join(sorted(files)))


def file_stem(name: str) -> str:
    """A user's name for something, as a part of a file name that no other name shares."""
    plain = re.sub(r"[^a-z0-9_]+", "_", name.lower())[:LONGEST_STEM]
    return plain if plain == name else f"{plain}_{fingerprint(name)[:6]}"
