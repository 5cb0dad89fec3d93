"""The cached front of both back ends: nothing is asked twice, or loaded before it is needed."""

import logging
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
import pyarrow as pa
from tqdm import tqdm

from anes_platform.errors import LowOptionMass, UserError
from anes_platform.llm.checkpoint import fetch
from anes_platform.llm.distinct import Distinct, distinct
from anes_platform.llm.memory import check_fits
from anes_platform.llm.settings import ModelSettings
from anes_platform.llm.types import Prompt, Selection
from anes_platform.storage.answers import AnswerCache
from anes_platform.storage.files import fingerprint

log = logging.getLogger(__name__)


class Answers(NamedTuple):
    """A model's answers, a row per prompt."""

    probabilities: np.ndarray
    """By option, at temperature 1, summing to 1 and padded with zeros."""
    option_mass: np.ndarray
    """The probability that the model gave all options together."""
    cached: np.ndarray
    per_second: float | None
    """Distinct prompts computed per second, without loading; None if all were cached."""


class BackEnd(Protocol):
    """Each method yields a request's index and its result, as results come."""

    def score(self, prompts: Sequence[Prompt]) -> Iterator[tuple[int, np.ndarray]]: ...
    def select(self, requests: Sequence[Selection]) -> Iterator[tuple[int, tuple[str, ...]]]: ...
    def generate(self, prompts: Sequence[Prompt]) -> Iterator[tuple[int, str]]: ...
    def close(self) -> None: ...


class LanguageModel:
    """One model of a study. `on_load` is called once, before the first thing is computed."""

    def __init__(
        self,
        settings: ModelSettings,
        identity: dict[str, str],
        cache: Path,
        on_load: Callable[[], None] = lambda: None,
    ) -> None:
        self.settings = settings
        self.identity = identity
        folder = cache / fingerprint(sorted(identity.items()))
        self._scores = AnswerCache(folder / "scores", pa.list_(pa.float64()))
        self._selections = AnswerCache(folder / "selections", pa.list_(pa.string()))
        self._replies = AnswerCache(folder / "replies", pa.string())
        self._on_load = on_load
        self._announced = False
        self._back_end: BackEnd | None = None

    def score(self, prompts: Sequence[Prompt]) -> Answers:
        """The probability of each option of each prompt."""
        wanted = distinct(prompts)
        return self._answers(wanted, *self._fill(self._scores, wanted, self._score, "answer"))

    def pending(self, prompts: Sequence[Prompt]) -> tuple[int, int | None]:
        """The distinct prompts left to compute, and their tokens as one tree (None on a server)."""
        wanted = distinct(prompts)
        missing = [wanted.requests[i] for i in _gaps(self._scores.read(wanted.keys))]
        if self.settings.server:
            return len(missing), None
        if not missing:
            return 0, 0
        from anes_platform.llm.local.tokens import ChatTokenizer
        from anes_platform.llm.local.tree import count_tokens

        folder = fetch(self.settings.id, self.identity["revision"], weights=False)
        tokenizer = ChatTokenizer.load(folder, self.settings.spellings)
        return len(missing), count_tokens(map(tokenizer.encode_prompt, missing))

    def select(self, requests: Sequence[Selection]) -> list[tuple[str, ...]]:
        """The variables that the model chooses for each request, in the order they were offered."""
        wanted = distinct(requests)
        values, _, _ = self._fill(
            self._selections, wanted, lambda back_end, todo: back_end.select(todo), "selection"
        )
        return [tuple(names) for names in values.take(wanted.inverse).to_pylist()]

    def generate(self, prompts: Sequence[Prompt]) -> list[str]:
        """The first few tokens of each greedy reply."""
        wanted = distinct(prompts)
        values, _, _ = self._fill(
            self._replies, wanted, lambda back_end, todo: back_end.generate(todo), "reply"
        )
        return values.take(wanted.inverse).to_pylist()

    def close(self) -> None:
        """Free the weights."""
        if self._back_end:
            self._back_end.close()
        self._back_end, self._announced = None, False

    def _fill(
        self,
        cache: AnswerCache,
        wanted: Distinct,
        compute: Callable[[BackEnd, list], Iterable[tuple[int, Any]]],
        unit: str,
    ) -> tuple[pa.Array, np.ndarray, float]:
        """Compute what the cache lacks. Returns the values, which were cached, and the seconds."""
        values = cache.read(wanted.keys)
        if values.null_count and not self._announced:
            self._on_load()
            self._announced = True
            values = cache.read(wanted.keys)  # Another process may have filled it meanwhile.
        gaps = _gaps(values)
        cached = np.ones(len(values), bool)
        cached[gaps] = False
        if not len(gaps):
            return values, cached, 0.0

        back_end = self._back_end = self._back_end or self._load()
        start = time.perf_counter()
        with tqdm(
            compute(back_end, [wanted.requests[i] for i in gaps]),
            desc=self.settings.name,
            total=len(gaps),
            unit=unit,
            smoothing=0,  # Answers come in bursts, so only the overall rate tells the time left.
            mininterval=0.5 if sys.stderr.isatty() else 30,
        ) as results:
            cache.write((wanted.keys[gaps[i]], value) for i, value in results)
        seconds = time.perf_counter() - start
        values = cache.read(wanted.keys)
        if values.null_count:
            raise UserError(f"Files vanished from {cache.folder} during the run. Run it again.")
        return values, cached, seconds

    def _load(self) -> BackEnd:
        check_fits(self.settings, self.identity)
        log.info("Loading %s", self.settings.id)
        if self.settings.server:
            from anes_platform.llm.server.model import ServerModel

            return ServerModel(self.settings)
        from anes_platform.llm.local.model import LocalModel

        folder = fetch(self.settings.id, self.identity["revision"], weights=True)
        return LocalModel.load(folder, self.identity["precision"], self.settings.spellings)

    def _score(self, back_end: BackEnd, prompts: list[Prompt]) -> Iterator[tuple[int, np.ndarray]]:
        for i, probabilities in back_end.score(prompts):
            self._check_mass(prompts[i], probabilities.sum())
            yield i, probabilities

    def _answers(
        self, wanted: Distinct[Prompt], values: pa.Array, cached: np.ndarray, seconds: float
    ) -> Answers:
        lengths = values.value_lengths().to_numpy()
        table = np.zeros((len(values), lengths.max(initial=0)))
        table[np.arange(table.shape[1]) < lengths[:, None]] = values.flatten().to_numpy()
        mass = table.cumsum(axis=1)[:, -1] if table.size else np.zeros(0)  # Padding changes no bit.
        if len(mass):  # The threshold may have been raised since these were cached.
            self._check_mass(wanted.requests[mass.argmin()], mass.min())
        table /= mass[:, None]
        rows, rate = wanted.inverse, int((~cached).sum()) / seconds if seconds else None
        return Answers(table[rows], mass.clip(max=1)[rows], cached[rows], rate)

    def _check_mass(self, prompt: Prompt, mass: float) -> None:
        if not (mass > 0 and mass >= self.settings.min_option_mass):
            raise LowOptionMass(
                f"The model {self.settings.name} put too little probability on the option "
                f"numbers ({mass:.2%}, where min_option_mass is {self.settings.min_option_mass}) "
                f"when asked {prompt.user[:80]!r}. Use an instruction-tuned model that answers "
                'at once, add the way it writes a number to its `spellings` (such as "**1"), '
                "or lower `min_option_mass`."
            )


def _gaps(values: pa.Array) -> np.ndarray:
    return np.flatnonzero(values.is_null().to_numpy(zero_copy_only=False))
