"""A local model's files, in a folder or on the Hugging Face Hub."""

import hashlib
import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, NamedTuple

from safetensors import SafetensorError, safe_open

from anes_platform.errors import UserError

WEIGHTS = ["*.safetensors"]
TOKENIZER_AND_CONFIG = ["*.json", "*.jinja", "*.model", "merges.txt", "vocab.txt"]
# Some repositories hold the weights a second time, for other runtimes.
UNUSED = ["*/*", "consolidated*", ".*"]
REFUSALS = (401, 403, 404)


class Version(NamedTuple):
    """One state of a model's files."""

    revision: str
    parameters: int


def is_folder(model_id: str) -> bool:
    return Path(model_id).is_absolute() or model_id.startswith(".")


def model_files(folder: Path) -> list[Path]:
    """The files that decide the model's answers."""
    if not folder.is_dir():
        raise UserError(f"The model folder {folder} does not exist. Correct the model's id.")
    return sorted(
        path
        for path in folder.iterdir()
        if any(fnmatch(path.name, pattern) for pattern in WEIGHTS + TOKENIZER_AND_CONFIG)
        and not any(fnmatch(path.name, pattern) for pattern in UNUSED)
    )


def folder_version(folder: Path) -> Version:
    """Hash a folder's content."""
    parameters = _count_parameters(folder)
    digest = hashlib.sha256()
    for path in model_files(folder):
        with path.open("rb") as file:
            digest.update(path.name.encode() + hashlib.file_digest(file, "sha256").digest())
    return Version(f"sha256:{digest.hexdigest()}", parameters)


def hub_version(model_id: str, revision: str | None) -> Version:
    """Ask the Hub for a model's commit and size, without downloading its weights."""
    import huggingface_hub as hub

    with _hub_errors(model_id):
        try:
            info = hub.model_info(model_id, revision=revision, timeout=30)
        except (hub.errors.HfHubHTTPError, hub.errors.HFValidationError):
            raise
        except Exception:  # No connection. The type depends on the Hub client's HTTP library.
            config = hub.hf_hub_download(
                model_id, "config.json", revision=revision, local_files_only=True
            )
            snapshot = Path(config).parent
            return Version(snapshot.name, _count_parameters(snapshot))
        if info.gated:
            hub.auth_check(model_id)
    if not info.safetensors:
        raise _no_weights(model_id)
    return Version(str(info.sha), info.safetensors.total)


def fetch(model_id: str, revision: str, *, weights: bool) -> Path:
    """The folder with the model's files, downloading those that are missing."""
    if is_folder(model_id):
        return Path(model_id)
    from huggingface_hub import snapshot_download, utils

    class OnlyIfSlow(utils.tqdm):
        """Files that are here already need no progress bar."""

        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **options | {"delay": 1})

    wanted = TOKENIZER_AND_CONFIG + (WEIGHTS if weights else [])
    with _hub_errors(model_id):
        return Path(
            snapshot_download(
                model_id,
                revision=revision,
                allow_patterns=wanted,
                ignore_patterns=UNUSED,
                tqdm_class=OnlyIfSlow,
            )
        )


def _count_parameters(folder: Path) -> int:
    shards = {path for path in model_files(folder) if path.suffix == ".safetensors"}
    if (index := folder / "model.safetensors.index.json").exists():
        try:
            shards = {
                folder / name for name in json.loads(index.read_text())["weight_map"].values()
            }
        except (ValueError, KeyError) as error:
            raise _damaged(index) from error
    if not shards or not (folder / "config.json").exists():
        raise _no_weights(str(folder))
    total = 0
    for shard in shards:
        try:
            with safe_open(shard, framework="numpy") as tensors:
                names = tensors.keys()
                total += sum(math.prod(tensors.get_slice(name).get_shape()) for name in names)
        except (SafetensorError, FileNotFoundError) as error:
            raise _damaged(shard) from error
    return total


def _damaged(path: Path) -> UserError:
    return UserError(f"{path} is missing or damaged. Download it again.")


def _no_weights(where: str) -> UserError:
    return UserError(
        f"{where} is not a transformers checkpoint: it needs config.json and .safetensors "
        "weights. To use a GGUF file, serve it with Ollama or llama.cpp and set `server`."
    )


@contextmanager
def _hub_errors(model_id: str) -> Iterator[None]:
    from huggingface_hub import errors

    access = (
        f"accept its licence at https://huggingface.co/{model_id}, then run `hf auth login` "
        "or set HF_TOKEN"
    )
    try:
        yield
    except errors.GatedRepoError as error:
        raise UserError(f"The model {model_id} is gated. To get access, {access}.") from error
    except errors.RevisionNotFoundError as error:
        raise UserError(f"The model {model_id} has no such revision. Correct it.") from error
    except errors.HFValidationError as error:
        raise UserError(
            f"{model_id} is neither a folder nor a Hugging Face name like owner/model. "
            "For a server's model, set `server` too."
        ) from error
    except UserError:
        raise
    except Exception as error:
        if isinstance(error, errors.HfHubHTTPError) and error.response.status_code in REFUSALS:
            raise UserError(
                f"The model {model_id} is unknown to the Hugging Face Hub, or is gated or "
                f"private. Check its spelling. To get access to a gated model, {access}."
            ) from error
        raise UserError(
            f"The model {model_id} is not on this machine, and the Hugging Face Hub did not "
            f"deliver it ({type(error).__name__}). Check the connection and the free disk space, "
            "or give a folder that holds the model."
        ) from error
