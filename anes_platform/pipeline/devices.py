"""Opening a study's language model, so that a device holds one model at a time."""

import logging
import os
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from anes_platform.llm.model import LanguageModel
from anes_platform.pipeline.plan import Plan
from anes_platform.storage.files import fingerprint, is_locked, locked, machine_cache

log = logging.getLogger(__name__)

# Set by `anes worker`: the process has its device to itself, and keeps its model between runs.
WORKER = "ANES_WORKER"
_kept: dict[str, LanguageModel] = {}


@contextmanager
def open_model(plan: Plan, name: str) -> Iterator[LanguageModel]:
    """The weights are loaded only if an answer is missing from the cache."""
    settings, cache = plan.study.models[name], plan.study.home / "answers"
    if os.environ.get(WORKER):
        key = fingerprint(settings.model_dump_json(), plan.identity(name), str(cache))
        if key not in _kept:
            while _kept:
                _kept.popitem()[1].close()
            _kept[key] = LanguageModel(settings, plan.identity(name), cache)
        yield _kept[key]
        return
    with ExitStack() as held:

        def take_device() -> None:
            if not settings.server:
                first = os.environ.get("CUDA_VISIBLE_DEVICES", "0").split(",")[0]
                device = fingerprint(socket.gethostname(), first)
                lock = machine_cache() / "devices" / device
                if is_locked(lock):
                    log.info("Waiting for another run to finish with this device")
                held.enter_context(locked(lock))

        model = LanguageModel(settings, plan.identity(name), cache, take_device)
        try:
            yield model
        finally:
            model.close()
