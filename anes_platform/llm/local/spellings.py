"""Option spellings as tokens: which next-token probabilities to read, and how they add up."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from anes_platform.llm.options import begins_another, lead_ins

Tokens = tuple[int, ...]


class Readout(NamedTuple):
    """How to get a question's option probabilities from the model.

    A stem is a reply's first tokens, such as `(`. A read is one token's probability after a stem.
    """

    stems: list[Tokens]
    """In depth-first order, starting with the empty stem."""
    read_stems: np.ndarray
    read_tokens: np.ndarray
    reads_of_replies: np.ndarray
    """Replies by reads: 1 where the read is a step of the reply."""
    signs: np.ndarray
    """Options by replies: 1 for a spelling, -1 for a longer number that begins with one."""

    def probabilities(self, log_probabilities: np.ndarray) -> np.ndarray:
        """Each option's probability, not normalised, from the reads."""
        return (self.signs @ np.exp(self.reads_of_replies @ log_probabilities)).clip(min=0)


def plan_readout(
    encode_reply: Callable[[str], Tokens], spellings: tuple[str, ...], n_options: int
) -> Readout:
    signs: dict[tuple[int, Tokens], int] = {}
    for lead_in in lead_ins(spellings):
        for option in range(n_options):
            reply = encode_reply(f"{lead_in}{option + 1}")
            signs[option, reply] = 1
            for digit in range(10) if begins_another(option + 1, n_options) else ():
                longer = encode_reply(f"{lead_in}{option + 1}{digit}")
                if longer[: len(reply)] == reply:
                    signs[option, longer] = -1

    replies = sorted({reply for _, reply in signs})
    reads = sorted({reply[: i + 1] for reply in replies for i in range(len(reply))})
    stems = sorted({read[:-1] for read in reads})
    return Readout(
        stems,
        np.array([stems.index(read[:-1]) for read in reads]),
        np.array([read[-1] for read in reads]),
        np.array([[reply[: len(read)] == read for read in reads] for reply in replies], float),
        np.array(
            [[signs.get((o, reply), 0) for reply in replies] for o in range(n_options)], float
        ),
    )
