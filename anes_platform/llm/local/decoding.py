"""Greedy decoding that can only write a valid selection of variables."""

import inspect
import json
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from transformers import DynamicCache

from anes_platform.llm.local.passes import only_attends
from anes_platform.llm.local.tokens import ChatTokenizer
from anes_platform.llm.local.tree import shared_length
from anes_platform.llm.local.weights import check_finite
from anes_platform.llm.selection import FIELD, in_offered_order, is_complete, still_open
from anes_platform.llm.types import Selection


class Selector:
    """Keeps one key-value cache over all steps and requests, cut back to what they share."""

    def __init__(self, model: Any, tokenizer: ChatTokenizer) -> None:
        self.model = model
        self.tokenizer = tokenizer
        # Made without the model's config, it keeps keys beyond a sliding window, so it can be cut.
        self._cache = DynamicCache() if only_attends(model) else None
        self._cached = np.empty(0, np.int64)
        renamed = "cache" in inspect.signature(model.forward).parameters
        self._cache_argument = "cache" if renamed else "past_key_values"

    def select(self, request: Selection) -> tuple[str, ...]:
        prompt = self.tokenizer.encode_chat([{"role": "user", "content": request.text}])
        chosen: tuple[str, ...] = ()
        ends = False
        while not ends:
            steps = {
                self.tokenizer.encode_reply(_write(*step)): step
                for step in _next_steps(request, chosen)
            }
            chosen, ends = steps[self._greedy(prompt, list(steps))]
        return in_offered_order(request, chosen)

    def _greedy(self, prompt: list[int], replies: list[tuple[int, ...]]) -> tuple[int, ...]:
        """Follow the likeliest token wherever the replies part. None may begin another."""
        at = 0
        while len(replies) > 1:
            allowed = sorted({reply[at] for reply in replies})
            if len(allowed) > 1:
                logits = self._next_logits(np.array([*prompt, *replies[0][:at]]))[allowed]
                check_finite(logits)
                replies = [reply for reply in replies if reply[at] == allowed[logits.argmax()]]
            at += 1
        return replies[0]

    @torch.no_grad()
    def _next_logits(self, tokens: np.ndarray) -> np.ndarray:
        self.tokenizer.check_length(len(tokens))
        kept = 0
        if self._cache is not None:
            kept = shared_length(self._cached, tokens[:-1])
            if kept < len(self._cached):
                self._cache.crop(kept - len(self._cached))
            self._cached = tokens
        output = self.model(
            torch.from_numpy(tokens[None, kept:]).to(self.model.device),
            use_cache=self._cache is not None,
            logits_to_keep=1,
            **{self._cache_argument: self._cache},
        )
        return output.logits[0, -1].cpu().numpy()


def _next_steps(
    request: Selection, chosen: tuple[str, ...]
) -> Iterator[tuple[tuple[str, ...], bool]]:
    """Each valid way to add one variable: the longer selection, and whether it ends there."""
    for name in still_open(request, chosen):
        longer = (*chosen, name)
        if is_complete(request, longer):
            yield longer, True
        if still_open(request, longer):
            yield longer, False


def _write(names: tuple[str, ...], ends: bool) -> str:
    listed = ", ".join(json.dumps(name, ensure_ascii=False) for name in names)
    return f'{{ "{FIELD}": [{listed}' + ("] }" if ends else ",")
