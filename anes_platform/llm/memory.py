"""Whether a model fits this machine, known before it is downloaded."""

from pathlib import Path

import psutil

from anes_platform.errors import UserError
from anes_platform.llm.settings import ModelSettings

GIB = 2**30
BYTES_PER_PARAMETER = {"float32": 4, "bfloat16": 2}
WORKING_SPACE = 1.5 * GIB
CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def check_fits(settings: ModelSettings, identity: dict[str, str]) -> None:
    """Refuse a local model that is too large for the device that would run it. Imports torch."""
    if settings.server:
        return
    precision = identity["precision"]
    needed = int(identity["parameters"]) * BYTES_PER_PARAMETER[precision] + WORKING_SPACE
    device, capacity = device_memory()
    if needed > capacity:
        halve = "set `precision: bfloat16`, " if precision == "float32" else ""
        raise UserError(
            f"The model {settings.id} needs about {needed / GIB:.1f} GiB of memory in "
            f"{precision}, and {device} has {capacity / GIB:.1f} GiB. You can {halve}choose a "
            "smaller model, use a larger GPU, or run a quantised build in Ollama and name it "
            "with `--server http://localhost:11434/v1`."
        )


def device_memory() -> tuple[str, int]:
    """The device that would hold the weights, in words, and its size in bytes."""
    import torch

    if torch.cuda.is_available():
        return "this machine's GPU", torch.cuda.get_device_properties(0).total_memory
    total = psutil.virtual_memory().total
    limit = CONTAINER_LIMIT.read_text().strip() if CONTAINER_LIMIT.exists() else "max"
    return "this machine", total if limit == "max" else min(total, int(limit))
