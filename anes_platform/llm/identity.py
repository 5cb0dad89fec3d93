"""What identifies a model: everything that decides its answers, and nothing else."""

import json
from collections.abc import Callable
from pathlib import Path

from anes_platform.errors import UserError
from anes_platform.llm import checkpoint
from anes_platform.llm.checkpoint import Version
from anes_platform.llm.memory import check_fits
from anes_platform.llm.settings import ModelSettings
from anes_platform.storage.files import fingerprint, write_text

__all__ = ["check_fits", "identify"]

FLOAT32_BELOW_PARAMETERS = 1_000_000_000


def identify(settings: ModelSettings, pins: Path) -> dict[str, str]:
    """Identify a model. Later calls read `pins`, so they are quick and need no network."""
    spellings = json.dumps(sorted(set(settings.spellings)), ensure_ascii=False)
    if settings.server:
        reading = (
            f"{settings.samples} samples"
            if settings.samples
            else f"top {settings.top_logprobs} logprobs"
        )
        return {
            "model": settings.id,
            "revision": settings.revision or "unknown",
            "precision": "unknown",
            "back_end": "server",
            "server": settings.server,
            "reading": reading,
            "spellings": spellings,
        }

    if checkpoint.is_folder(settings.id):
        folder = Path(settings.id)
        stats = {str(path): path.stat() for path in checkpoint.model_files(folder)}
        state = {path: (s.st_size, s.st_mtime_ns, s.st_ctime_ns) for path, s in stats.items()}
        model = "folder"  # Its content identifies it, wherever it lies.
        version = _pinned(pins, state, lambda: checkpoint.folder_version(folder))
    else:
        model, revision = settings.id, settings.revision
        version = _pinned(pins, [model, revision], lambda: checkpoint.hub_version(model, revision))
    by_size = "float32" if version.parameters < FLOAT32_BELOW_PARAMETERS else "bfloat16"
    return {
        "model": model,
        "revision": version.revision,
        "precision": by_size if settings.precision == "auto" else settings.precision,
        "back_end": "transformers",
        "parameters": str(version.parameters),
        "spellings": spellings,
    }


def _pinned(pins: Path, key: object, resolve: Callable[[], Version]) -> Version:
    pin = pins / f"{fingerprint(key)}.json"
    try:
        return Version(**json.loads(pin.read_text()))
    except FileNotFoundError:
        version = resolve()
    except ValueError:
        raise UserError(f"{pin} is damaged. Delete it, to pin the model's latest state.") from None
    write_text(pin, json.dumps(version._asdict()))
    return version
