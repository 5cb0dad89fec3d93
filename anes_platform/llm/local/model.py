"""A model that runs in this process."""

import gc
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch

from anes_platform.errors import UserError
from anes_platform.llm.local.decoder import Decoder, Reply, Writer, replies_together
from anes_platform.llm.local.linear import tune
from anes_platform.llm.local.scorer import Scorer
from anes_platform.llm.local.tokens import ChatTokenizer
from anes_platform.llm.local.weights import OUT_OF_MEMORY, load_weights
from anes_platform.llm.local.writers import write_answer, write_selection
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
        model = load_weights(folder, precision)
        if tokenizer.tokenizer.vocab_size > model.get_input_embeddings().num_embeddings:
            raise UserError(
                f"The tokenizer in {folder} has more tokens than the model. Download both again."
            )
        return cls(model, tokenizer)

    def score(self, prompts: Sequence[Prompt]) -> Iterator[tuple[int, np.ndarray]]:
        return self.scorer.score(prompts)

    def select(self, requests: Sequence[Selection]) -> Iterator[tuple[int, tuple[str, ...]]]:
        texts = [self.tokenizer.encode_chat(request.messages) for request in requests]
        return self._write(texts, map(partial(write_selection, self.tokenizer), texts, requests))

    def generate(self, prompts: Sequence[Prompt]) -> Iterator[tuple[int, str]]:
        texts = [self.tokenizer.encode_chat(prompt.messages) for prompt in prompts]
        stops = np.ravel(self.model.generation_config.eos_token_id).tolist()
        return self._write(texts, (write_answer(self.tokenizer, text, stops) for text in texts))

    def close(self) -> None:
        del self.model, self.scorer
        gc.collect()
        torch.cuda.empty_cache()

    def _write(
        self, texts: list[list[int]], writers: Iterable[Writer[Reply]]
    ) -> Iterator[tuple[int, Reply]]:
        self.tokenizer.check_length(max(map(len, texts)))
        try:
            yield from Decoder(self.model).write(writers, replies_together(self.model, texts))
        except torch.OutOfMemoryError:
            raise UserError(OUT_OF_MEMORY) from None
