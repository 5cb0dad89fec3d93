"""A model that runs in this process."""

import gc
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch

from anes_platform.errors import UserError
from anes_platform.llm.local.decoding import Selector
from anes_platform.llm.local.generation import generate
from anes_platform.llm.local.linear import tune
from anes_platform.llm.local.scorer import Scorer
from anes_platform.llm.local.tokens import ChatTokenizer
from anes_platform.llm.local.weights import OUT_OF_MEMORY, load_weights
from anes_platform.llm.types import Prompt, Selection


class LocalModel:
    """Scores, selects and generates with one copy of the weights."""

    def __init__(self, model: Any, tokenizer: ChatTokenizer) -> None:
        tune(model)
        self.model = model
        self.tokenizer = tokenizer
        self.scorer = Scorer(model, tokenizer)

    @classmethod
    def load(cls, folder: Path, precision: str, spellings: tuple[str, ...]) -> Self:
        tokenizer = ChatTokenizer.load(folder, spellings)
        return cls(load_weights(folder, precision), tokenizer)

    def score(self, prompts: Sequence[Prompt]) -> Iterator[tuple[int, np.ndarray]]:
        return self.scorer.score(prompts)

    def select(self, requests: Sequence[Selection]) -> Iterator[tuple[int, tuple[str, ...]]]:
        selector = Selector(self.model, self.tokenizer)
        return _explaining_memory(enumerate(map(selector.select, requests)))

    def generate(self, prompts: Sequence[Prompt]) -> Iterator[tuple[int, str]]:
        return _explaining_memory(generate(self.model, self.tokenizer, prompts))

    def close(self) -> None:
        del self.model, self.scorer
        gc.collect()
        torch.cuda.empty_cache()


def _explaining_memory(results: Iterator[Any]) -> Iterator[Any]:
    try:
        yield from results
    except torch.OutOfMemoryError:
        raise UserError(OUT_OF_MEMORY) from None
