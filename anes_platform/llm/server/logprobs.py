"""Option probabilities from the lists of likeliest tokens that a server returns."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from anes_platform.llm.options import begins_another, lead_ins

# Beginnings of replies may stay unexplored while they hold no more than either of these.
UNEXPLORED_PROBABILITY = 0.02
UNEXPLORED_SHARE_OF_FOUND = 0.1
# Servers round their logprobs, so a list that seems to hold everything may not.
ROUNDING = 1e-6
END = "\0"


class Opening(NamedTuple):
    """A way to begin the reply."""

    tokens: tuple[str, ...]
    probability: float

    @property
    def text(self) -> str:
        return "".join(self.tokens)


START = Opening((), 1.0)


class Reading:
    """What a server's replies to one prompt have shown.

    A reply shows the likeliest tokens only along its own path. If the number may follow `(`, or `1`
    may go on to `10`, it takes a reply that begins that way to see how.
    """

    def __init__(self, spellings: tuple[str, ...], n_options: int) -> None:
        self.n_options = n_options
        self._lead_ins = lead_ins(spellings)
        any_lead_in = "|".join(map(re.escape, self._lead_ins))
        self._spelt = re.compile(f"(?:{any_lead_in})([1-9][0-9]*)(.*)", re.DOTALL)
        self._after: dict[str, dict[str, float]] = {}
        self._splits_numbers = True
        self.reply_tokens = max(map(len, self._lead_ins)) + len(str(n_options))

    def add(self, tokens: Sequence[Any], finished: bool, written: str = "") -> None:
        """Take in the `logprobs.content` of a reply, or of its continuation after `written`."""
        for token in tokens:
            likeliest: dict[str, float] = defaultdict(float)
            for candidate in token.top_logprobs:
                likeliest[candidate.token or END] += math.exp(candidate.logprob)
            self._splits_numbers &= not any(re.search("[0-9]{2}", text) for text in likeliest)
            self._after.setdefault(written, likeliest)
            written += token.token or END
        if finished:
            self._after.setdefault(written, {END: 1.0})

    def gap(self) -> Opening | None:
        """The likeliest beginning that no reply has continued, if those matter."""
        openings = list(self._openings())
        gaps = [opening for opening in openings if self._goes_on(opening.text)]
        found = sum(
            opening.probability for opening in openings if self._options(opening.text).sum() == 1
        )
        allowed = max(UNEXPLORED_PROBABILITY, UNEXPLORED_SHARE_OF_FOUND * found)
        if sum(opening.probability for opening in gaps) <= allowed:
            return None
        return max(gaps, key=lambda opening: opening.probability)

    def probabilities(self) -> np.ndarray:
        """Each option's probability, not normalised."""
        found = np.zeros(self.n_options)
        found_after: dict[str, float] = defaultdict(float)
        reach = {}
        for opening in self._openings():
            if opening.probability and (options := self._options(opening.text)).any():
                before = "".join(opening.tokens[:-1])
                found += opening.probability * options / options.sum()
                found_after[before] += opening.probability
                reach[before] = opening.probability / self._after[before][opening.tokens[-1]]

        unlisted = found == 0
        if found_after and unlisted.any():
            # Where the number is written, an option that is not listed is less likely than any that
            # is, and shares what the list leaves over. It gets half of that bound.
            where = max(found_after, key=found_after.__getitem__)
            listed = [p for p in self._after[where].values() if p]
            bound = min(*listed, max(1 - sum(listed), ROUNDING) / unlisted.sum())
            found[unlisted] = reach[where] * bound / 2
        return found

    def _openings(self, start: Opening = START) -> Iterator[Opening]:
        """Each reply, as far as it is both known and needed."""
        for token, probability in self._after.get(start.text, {}).items():
            opening = Opening((*start.tokens, token), start.probability * probability)
            if opening.text in self._after and self._goes_on(opening.text):
                yield from self._openings(opening)
            else:
                yield opening

    def _goes_on(self, text: str) -> bool:
        """Whether the next token is needed to tell the option."""
        if spelt := self._spelt.fullmatch(text):
            is_open = self._splits_numbers and not spelt[2]
            return is_open and begins_another(int(spelt[1]), self.n_options)
        return any(lead_in.startswith(text) for lead_in in self._lead_ins)

    def _options(self, text: str) -> np.ndarray:
        """The options that this text may name: none, one, or all that share its first digit."""
        numbers = np.arange(1, self.n_options + 1)
        if not (spelt := self._spelt.fullmatch(text)):
            return np.zeros(self.n_options, bool)
        number = int(spelt[1])
        return (numbers == number) | ((numbers // 10 == number) & self._goes_on(text))
