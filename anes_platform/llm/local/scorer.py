"""Scoring prompts by the fastest pass that is shown to agree with a plain one."""

import logging
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np
import torch

from anes_platform.errors import UserError
from anes_platform.llm.local.passes import CompiledTree, EagerTree, PlainRows, check_agreement
from anes_platform.llm.local.tokens import ChatTokenizer, Encoded
from anes_platform.llm.local.weights import OUT_OF_MEMORY, check_finite
from anes_platform.llm.types import Prompt

log = logging.getLogger(__name__)

NARROWEST_ROW, WIDEST_CPU_ROW, WIDEST_GPU_ROW = 512, 4096, 16384
CHECKED_PROMPTS = 3


class Scorer:
    """Holds the passes left to try, fastest first, and the width of a row."""

    def __init__(self, model: Any, tokenizer: ChatTokenizer) -> None:
        self.model = model
        self.tokenizer = tokenizer
        self.passes: list[EagerTree | PlainRows] = [EagerTree(model), PlainRows(model)]
        if model.device.type == "cuda":
            self.passes.insert(0, CompiledTree(model))
        self.width = row_width(model)
        self._checked_length = 0

    def score(self, prompts: Sequence[Prompt]) -> Iterator[tuple[int, np.ndarray]]:
        """Each prompt's index and option probabilities, not normalised. Fastest when sorted."""
        encode = self.tokenizer.encode_prompt
        # The longest prompt is likeliest to overflow the context or a sliding window.
        longest = max(range(len(prompts)), key=lambda i: len(prompts[i].system + prompts[i].user))
        first = max(0, longest + 1 - CHECKED_PROMPTS)
        sample = [encode(prompt) for prompt in prompts[first : first + CHECKED_PROMPTS]]
        length, done = max(len(prompt.tokens) for prompt in sample), 0
        while done < len(prompts):
            try:
                if length > self._checked_length:
                    self._check(sample)
                    self._checked_length = length
                remaining = map(encode, islice(prompts, done, None))
                for readout, reads in self.passes[0](remaining, self.width):
                    check_finite(reads)
                    yield done, readout.probabilities(reads)
                    done += 1
            except UserError:
                raise
            except torch.OutOfMemoryError:
                self._halve_rows()
            except Exception as error:  # Compilers and unusual models fail in many ways.
                if len(self.passes) == 1:
                    raise
                self._fall_back(error)

    def _check(self, sample: list[Encoded]) -> None:
        if len(self.passes) > 1:
            plain, fast = (
                np.concatenate([reads for _, reads in run(sample, self.width)])
                for run in (self.passes[-1], self.passes[0])
            )
            check_agreement(fast, plain, self.model)
        if not self._checked_length:
            log.info("Scoring with %s on %s", self.passes[0].name, self.model.device)

    def _halve_rows(self) -> None:
        if self.width <= NARROWEST_ROW:
            raise UserError(OUT_OF_MEMORY) from None
        self.width //= 2
        log.warning("Out of memory: going on with rows of %d tokens", self.width)

    def _fall_back(self, error: Exception) -> None:
        failed = self.passes.pop(0)
        self._checked_length = 0
        log.warning(
            "This model can't be scored with %s here (%s: %.300s). Using %s, which is slower.",
            failed.name,
            type(error).__name__,
            str(error),
            self.passes[0].name,
        )


def row_width(model: Any) -> int:
    """A power of two: what fits half the free GPU memory, or takes a CPU some seconds."""
    if model.device.type == "cuda":
        config = model.config.get_text_config()
        # Float32 activations of one layer, and logits twice over for one token in twenty.
        bytes_per_token = 4 * (20 * config.hidden_size + config.vocab_size // 10)
        tokens = min(torch.cuda.mem_get_info()[0] // 2 // bytes_per_token, WIDEST_GPU_ROW)
    else:
        tokens = min(10**12 // model.num_parameters(), WIDEST_CPU_ROW)
    return 2 ** int(np.log2(max(tokens, 2 * NARROWEST_ROW)))
