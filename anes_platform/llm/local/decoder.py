"""Writing several replies at once, over one key-value cache that holds their prefix tree."""

import inspect
import logging
from collections.abc import Generator, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any, NamedTuple, TypeVar

import numpy as np
import torch
from transformers import DynamicCache

from anes_platform.llm.local.attention import GatheredAttention, tree_attention
from anes_platform.llm.local.passes import check_agreement, check_only_attends, only_attends
from anes_platform.llm.local.tree import depth_first, shared_length
from anes_platform.llm.local.weights import check_finite

log = logging.getLogger(__name__)

TOGETHER = 10

Reply = TypeVar("Reply")
Writer = Generator[list[int], np.ndarray, Reply]
"""Yields a text's tokens, is sent the logits of the next, and at last returns its reply."""


class Branch(NamedTuple):
    tokens: np.ndarray
    places: np.ndarray
    """Where the cache holds each token."""


ROOT = Branch(np.empty(0, np.int64), np.empty(0, np.int64))


class Decoder:
    """A step costs little more for ten replies than for one, and shared text is read once."""

    def __init__(self, model: Any) -> None:
        self.model = model
        # Made without the model's config, it keeps keys beyond a sliding window, so it can be cut.
        self._cache: Any = DynamicCache() if only_attends(model) else None
        self._branches = [ROOT]
        renamed = "cache" in inspect.signature(model.forward).parameters
        self._cache_argument = "cache" if renamed else "past_key_values"

    def write(self, writers: Iterable[Writer[Reply]], together: int) -> Iterator[tuple[int, Reply]]:
        """Each writer's index and reply, as it ends. The next writer then takes its place."""
        waiting = ((i, writer, None) for i, writer in enumerate(writers))
        turns: list[tuple[int, Writer[Reply], Any]] = []
        while turns := [*turns, *islice(waiting, together - len(turns))]:
            going, texts = [], []
            for i, writer, logits in turns:
                try:
                    texts.append(writer.send(logits))
                    going.append((i, writer))
                except StopIteration as end:
                    yield i, end.value
            rows = self.next_logits(texts) if texts else ()
            turns = [(*each, row) for each, row in zip(going, rows, strict=True)]

    @torch.no_grad()
    def next_logits(self, texts: Sequence[list[int]]) -> np.ndarray:
        """A row per text. A lone text gets the model's own attention, which suits any model."""
        branches, cached = self._grow(texts)
        shape, nodes = depth_first(branch.places for branch in branches)
        tokens = np.zeros_like(nodes)
        for branch in branches:
            tokens[branch.places] = branch.tokens
        on_device = partial(torch.as_tensor, device=self.model.device)
        run = partial(
            self.model,
            on_device(tokens[None, cached:]),
            use_cache=self._cache is not None,
            **{self._cache_argument: self._cache},
        )
        if len(texts) == 1:
            output = run(logits_to_keep=1)
        else:
            with tree_attention(self.model):
                output = run(
                    position_ids=on_device(shape.depth[None, nodes[cached:]]),
                    logits_to_keep=on_device([branch.places[-1] - cached for branch in branches]),
                    tree=GatheredAttention(shape, self.model, nodes, cached),
                )
        logits = output.logits[0, -len(texts) :].cpu().numpy()
        check_finite(logits)
        return logits

    def _grow(self, texts: Sequence[list[int]]) -> tuple[list[Branch], int]:
        """Place the texts, drop what none of them uses, and tell how many places stay filled."""
        known = self._branches if self._cache is not None else [ROOT]
        filled = size = self._cache.get_seq_length() if self._cache is not None else 0
        branches: list[Branch] = []
        for tokens in map(np.array, texts):
            # The last token is always computed, since the cache holds no logits.
            stems = (b.places[: shared_length(b.tokens, tokens[:-1])] for b in known + branches)
            stem = max(stems, key=len)
            fresh = np.arange(size, size := size + len(tokens) - len(stem))
            branches.append(Branch(tokens, np.concatenate([stem, fresh])))

        used = np.unique(np.concatenate([branch.places for branch in branches]))
        kept = torch.as_tensor(used[used < filled], device=self.model.device)
        if self._cache is not None and len(kept) < filled:
            for layer in self._cache.layers:
                layer.keys, layer.values = layer.keys[:, :, kept], layer.values[:, :, kept]
        self._branches = [b._replace(places=np.searchsorted(used, b.places)) for b in branches]
        return self._branches, len(kept)


def replies_together(model: Any, prompts: Sequence[list[int]]) -> int:
    """How many replies share a step: one, unless the tree agrees with plain passes."""
    if len(prompts) == 1:
        return 1
    longest = max(prompts, key=len)  # It is likeliest to pass a sliding window.
    sample = [longest, longest[:-4] + longest[-2:]]
    alone = Decoder(model)
    plain = np.concatenate([alone.next_logits([text]) for text in sample])
    try:
        check_only_attends(model)
        decoder = Decoder(model)
        decoder.next_logits(sample)  # So that the pass that is checked uses the cache.
        check_agreement(decoder.next_logits(sample), plain, model)
    except Exception as error:  # Unusual models fail in many ways, and memory may be short.
        log.warning("This model writes one reply at a time, which is slower (%.300s).", error)
        return 1
    return TOGETHER
