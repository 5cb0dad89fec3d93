"""A model behind an OpenAI-compatible server."""

import json
import re
import zlib
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np

from anes_platform.errors import UserError
from anes_platform.llm.options import REPLY_TOKENS, parse_answer
from anes_platform.llm.selection import FIELD, in_offered_order, is_complete, offered, still_open
from anes_platform.llm.server.client import Client
from anes_platform.llm.server.logprobs import Reading
from anes_platform.llm.settings import ModelSettings
from anes_platform.llm.types import Prompt, Selection

MOST_REPLIES_PER_READING = 32
# Logprobs are then the model's own, whether or not a server scales them by the temperature.
UNSHAPED = {"temperature": 1, "top_p": 1}


class ServerModel:
    """Scores, selects and generates with a bounded number of requests in flight."""

    def __init__(self, settings: ModelSettings) -> None:
        self.settings = settings
        self._client = Client(settings)

    def score(self, prompts: Sequence[Prompt]) -> Iterator[tuple[int, np.ndarray]]:
        return self._in_order(self._sample if self.settings.samples else self._read, prompts)

    def select(self, requests: Sequence[Selection]) -> Iterator[tuple[int, tuple[str, ...]]]:
        return self._in_order(self._select, requests)

    def generate(self, prompts: Sequence[Prompt]) -> Iterator[tuple[int, str]]:
        return self._in_order(lambda prompt: self._reply(prompt, temperature=0), prompts)

    def close(self) -> None:
        self._client.close()

    def _in_order(self, ask: Callable[[Any], Any], requests: Sequence) -> Iterator[tuple[int, Any]]:
        """Neighbours share their beginning, so this order suits the server's prompt cache."""
        pool = ThreadPoolExecutor(self.settings.concurrency)
        queue: deque[Future] = deque()
        try:
            for i in range(len(requests)):
                ahead = requests[i + len(queue) : i + 2 * self.settings.concurrency]
                queue.extend(pool.submit(ask, request) for request in ahead)
                yield i, queue.popleft().result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _read(self, prompt: Prompt) -> np.ndarray:
        reading = Reading(self.settings.spellings, prompt.n_options)
        for attempt in range(MOST_REPLIES_PER_READING):
            choice = self._client.complete(
                prompt.messages,
                max_tokens=reading.reply_tokens,
                logprobs=True,
                top_logprobs=self.settings.top_logprobs,
                seed=_seed(prompt, attempt),
                **UNSHAPED,
            )
            tokens = (choice.logprobs and choice.logprobs.content) or []
            if choice.finish_reason == "stop" and not tokens and not choice.message.content:
                continue  # The draw was to say nothing.
            self._check_logprobs(tokens)
            reading.add(tokens, finished=choice.finish_reason == "stop")
            if reading.is_settled():
                break
        return reading.probabilities()

    def _check_logprobs(self, tokens: list[Any]) -> None:
        lists = [[candidate.logprob for candidate in token.top_logprobs or []] for token in tokens]
        if not lists or not all(lists):
            raise UserError(
                f"The server {self.settings.server} returned no logprobs for {self.settings.id}. "
                "Use a server and model that have them, or set `samples: 20` to estimate each "
                "answer from 20 sampled replies, which is noisier and slower."
            )
        if not all(isinstance(x, int | float) and x < 1e-3 for top in lists for x in top):
            raise UserError(
                f"The server {self.settings.server} returned null or non-finite logprobs for "
                f"{self.settings.id}. Run the model there in bfloat16 or float32, not float16."
            )

    def _sample(self, prompt: Prompt) -> np.ndarray:
        seeds = [_seed(prompt, draw) for draw in range(self.settings.samples or 0)]
        replies = [self._reply(prompt, seed=seed, **UNSHAPED) for seed in seeds]
        answers = [parse_answer(reply, prompt.n_options) for reply in replies]
        return np.array([answers.count(option) / len(seeds) for option in range(prompt.n_options)])

    def _reply(self, prompt: Prompt, **options: Any) -> str:
        choice = self._client.complete(prompt.messages, max_tokens=REPLY_TOKENS, **options)
        return choice.message.content or ""

    def _select(self, request: Selection) -> tuple[str, ...]:
        """Ask for the whole selection, then for each group that the reply passed over."""
        chosen: list[str] = []
        size = len(request.groups) if request.one_per_group else len(offered(request))
        for _ in range(len(request.groups) + 1):
            for name in self._ask_names(request.text, still_open(request, chosen), size):
                if name in still_open(request, chosen):
                    chosen.append(name)
            if is_complete(request, chosen):
                return in_offered_order(request, chosen)
        raise UserError(
            f"The server {self.settings.server} ignores the JSON schema, and {self.settings.id} "
            "chose no valid variables. Use a server with structured outputs, or pin the "
            "selections in study.yaml."
        )

    def _ask_names(self, text: str, names: list[str], most: int) -> list[str]:
        listed = {"type": "array", "items": {"type": "string", "enum": names}}
        schema = {
            "type": "object",
            "properties": {FIELD: {**listed, "minItems": 1, "maxItems": most}},
            "required": [FIELD],
            "additionalProperties": False,
        }
        choice = self._client.complete(
            [{"role": "user", "content": text}],
            temperature=0,
            max_tokens=64 + len(json.dumps(names)),
            response_format={
                "type": "json_schema",
                "json_schema": {"name": "selection", "strict": True, "schema": schema},
            },
        )
        # Strings, not the whole object: a reply may be fenced or cut short.
        strings = re.findall(
            r'"(?:[^"\\]|\\["\\/]|\\u[0-9a-fA-F]{4})*"', choice.message.content or ""
        )
        return [json.loads(string, strict=False) for string in strings]


def _seed(prompt: Prompt, draw: int) -> int:
    """Repeatable, yet unrelated between prompts, so that their sampling errors are too."""
    return zlib.crc32(f"{draw} {prompt.system} {prompt.user}".encode()) >> 1
