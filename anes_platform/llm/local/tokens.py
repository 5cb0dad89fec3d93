"""Chat messages as the tokens that the model would be given."""

import re
from functools import cache, lru_cache
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from transformers import AutoConfig, AutoTokenizer

from anes_platform.errors import UserError
from anes_platform.llm.local.spellings import Readout, Tokens, plan_readout
from anes_platform.llm.types import Prompt

LINE = re.compile(r"[^\n]*\n+|[^\n]+")
# A Unicode noncharacter, put inside text that looks like a special token while it is templated.
BREAK = "\ufdd0"
# Some templates write today's date, which would make the same prompt differ from day to day.
FIXED_DATE = "{% macro strftime_now(format) %}26 Jul 2024{% endmacro %}"


class Encoded(NamedTuple):
    tokens: np.ndarray
    readout: Readout


class ChatTokenizer:
    """A model's tokenizer and chat template. The template alone adds special tokens, BOS too."""

    def __init__(self, tokenizer: Any, context: int | None, spellings: tuple[str, ...]) -> None:
        if tokenizer.chat_template and "strftime_now" in tokenizer.get_chat_template():
            tokenizer.chat_template = FIXED_DATE + tokenizer.get_chat_template()
        self.tokenizer = tokenizer
        self.context = context
        special = {
            token.content: token_id
            for token_id, token in tokenizer.added_tokens_decoder.items()
            if token.special
        }
        self._special_ids = special
        longest_first = sorted(special, key=len, reverse=True)
        self._special = re.compile(f"({'|'.join(map(re.escape, longest_first)) or '(?!)'})")
        self._line_after = lru_cache(2**16)(self._encode_after)
        self._readout = cache(lambda n: plan_readout(self.encode_reply, spellings, n))
        self._reply_cue = self._find_reply_cue()

    @classmethod
    def load(cls, folder: Path, spellings: tuple[str, ...]) -> Self:
        try:
            config = AutoConfig.from_pretrained(folder, trust_remote_code=False).get_text_config()
            tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        except Exception as error:  # Damaged files fail in many ways.
            said = " ".join(f"{type(error).__name__}: {error}".split())
            raise UserError(
                f"transformers can't read the model in {folder} ({said:.300}). "
                "Download it again, or run it in a server and set `server`."
            ) from error
        return cls(tokenizer, getattr(config, "max_position_embeddings", None), spellings)

    def encode_prompt(self, prompt: Prompt) -> Encoded:
        readout = self._readout(prompt.n_options)
        tokens = self.encode_chat(prompt.messages)
        self.check_length(len(tokens) + max(map(len, readout.stems)))
        return Encoded(np.fromiter(tokens, np.int64, len(tokens)), readout)

    def encode_chat(self, messages: list[dict[str, str]]) -> list[int]:
        """The tokens up to where the reply begins."""
        if any(self._special.search(message["content"]) for message in messages):
            return self._encode_lookalikes_as_text(messages)
        text = self._render(messages)
        # Prompts are made of few distinct lines, so each is tokenised once, after its neighbour.
        lines = LINE.findall(text)
        pieces = list(map(self._line_after, ["", *lines], lines))
        if None in pieces:
            return self._encode(text)
        return list(chain.from_iterable(pieces))  # type: ignore[arg-type]

    def encode_reply(self, text: str) -> Tokens:
        """The tokens with which the model would write `text` as its reply."""
        in_context = self._encode_after(self._reply_cue, text)
        if in_context is None or self._special.search(text):
            return tuple(self._encode(text, split_special_tokens=True))
        return in_context

    def check_length(self, n_tokens: int) -> None:
        if self.context and n_tokens > self.context:
            raise UserError(
                f"A prompt needs {n_tokens:,} tokens, but the model's context holds "
                f"{self.context:,}. Use fewer variables or shorter wording, or a model with a "
                "longer context."
            )

    def _encode(self, text: str, split_special_tokens: bool = False) -> list[int]:
        return self.tokenizer.encode(
            text, add_special_tokens=False, split_special_tokens=split_special_tokens, verbose=False
        )

    def _encode_after(self, before: str, text: str) -> Tokens | None:
        """The tokens of `text` when it follows `before`, or None if a token spans both."""
        head, whole = self._encode(before), self._encode(before + text)
        return tuple(whole[len(head) :]) if whole[: len(head)] == head else None

    def _render(self, messages: list[dict[str, str]]) -> str:
        return self.tokenizer.apply_chat_template(
            messages, tokenize=False, add_generation_prompt=True, enable_thinking=False
        )

    def _encode_lookalikes_as_text(self, messages: list[dict[str, str]]) -> list[int]:
        def broken(text: str) -> str:
            return self._special.sub(lambda match: BREAK.join(match[0]), text)

        text = self._render([{**m, "content": broken(m["content"])} for m in messages])
        tokens = []
        for part in self._special.split(text):
            if part in self._special_ids:
                tokens.append(self._special_ids[part])
            else:
                tokens += self._encode(part.replace(BREAK, ""), split_special_tokens=True)
        return tokens

    def _find_reply_cue(self) -> str:
        """What the template writes between the question and the reply."""
        problem = "drops a message"
        try:
            text = self._render(Prompt("<the backstory>", "<the question>", 2).messages)
            if "<the backstory>" in text and "<the question>" in text:
                return text.rpartition("<the question")[2]
        except Exception as error:  # A template can raise anything.
            problem = f"fails ({error})" if self.tokenizer.chat_template else "is missing"
        raise UserError(
            f"The model's chat template {problem}. Use an instruction-tuned model that takes a "
            "system and a user message."
        )
