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

MOST_REPLIES_PER_READING = 64
# Fair draws would not miss an opening this likely so many times.
LARGEST_GAP = 0.25
# Logprobs are then the model's own, whether or not a server scales them by the temperature.
UNSHAPED = {"temperature": 1, "top_p": 1}
JSON_STRING = re.compile(r'"(?:[^"\\]|\\["\\/]|\\u[0-9a-fA-F]{4})*"')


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
        """Ask until the replies have shown where the number is written.

        What they left open is continued directly where the server can, and else drawn again.
        """
        reading = Reading(self.settings.spellings, prompt.n_options)
        options = {"logprobs": True, "top_logprobs": self.settings.top_logprobs, **UNSHAPED}
        drawn, gap = None, None
        for attempt in range(MOST_REPLIES_PER_READING):
            options["seed"] = _seed(prompt, attempt)
            completion, written = None, ""
            if drawn and gap:
                completion = self._client.complete_after(
                    prompt.messages, gap.tokens, drawn, max_tokens=1, **options
                )
                written = gap.text if completion else ""
            if not completion:
                completion = drawn = self._client.complete(
                    prompt.messages, max_tokens=reading.reply_tokens, **options
                )
            choice = completion.choices[0]
            finished = choice.finish_reason == "stop"
            tokens = (choice.logprobs and choice.logprobs.content) or []
            if tokens or choice.message.content or not finished:
                self._check_logprobs(tokens)
            elif not written:
                continue  # The draw was to say nothing, which shows no list.
            reading.add(tokens, finished, written)
            if not (gap := reading.gap()):
                break
        if gap and gap.probability > LARGEST_GAP:
            raise UserError(
                f"The model {self.settings.id} is likely to begin with {gap.text!r}, but the "
                f"server {self.settings.server} never lets it. Turn off its repetition penalty "
                "(in Ollama: PARAMETER repeat_penalty 1) and let it sample at temperature 1."
            )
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
        completion = self._client.complete(prompt.messages, max_tokens=REPLY_TOKENS, **options)
        return completion.choices[0].message.content or ""

    def _select(self, request: Selection) -> tuple[str, ...]:
        """Ask for the whole selection, then for each group that the reply passed over."""
        chosen: list[str] = []
        size = len(request.groups) if request.one_per_group else len(offered(request))
        for _ in range(len(request.groups) + 1):
            for name in self._ask_names(request, still_open(request, chosen), size):
                if name in still_open(request, chosen):
                    chosen.append(name)
            if is_complete(request, chosen):
                return in_offered_order(request, chosen)
        raise UserError(
            f"The server {self.settings.server} ignores the JSON schema, and {self.settings.id} "
            "chose no valid variables. Use a server with structured outputs, or pin the "
            "selections in study.yaml."
        )

    def _ask_names(self, request: Selection, names: list[str], most: int) -> list[str]:
        listed = {"type": "array", "items": {"type": "string", "enum": names}}
        schema = {
            "type": "object",
            "properties": {FIELD: {**listed, "minItems": 1, "maxItems": most}},
            "required": [FIELD],
            "additionalProperties": False,
        }
        completion = self._client.complete(
            request.messages,
            temperature=0,
            max_tokens=64 + len(json.dumps(names)),
            response_format={
                "type": "json_schema",
                "json_schema": {"name": "selection", "strict": True, "schema": schema},
            },
        )
        # Strings, not the whole object: a reply may be fenced or cut short.
        strings = JSON_STRING.findall(completion.choices[0].message.content or "")
        return [json.loads(string, strict=False) for string in strings]


def _seed(prompt: Prompt, draw: int) -> int:
    """Repeatable, yet unrelated between prompts, so that their sampling errors are too."""
    return zlib.crc32(f"{draw} {prompt.system} {prompt.user}".encode()) >> 1
