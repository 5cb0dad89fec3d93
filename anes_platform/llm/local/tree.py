"""The prefix tree: prompts merged into rows of tokens, laid out depth first.

A token's position is its depth, and it attends to its ancestors only. Depth first, those who attend
to token j are j and the tokens up to `end[j]`, so two arrays describe the whole mask.
"""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from anes_platform.llm.local.spellings import Readout
from anes_platform.llm.local.tokens import Encoded


class Shape(NamedTuple):
    depth: np.ndarray
    end: np.ndarray


class Row(NamedTuple):
    tokens: np.ndarray
    depth: np.ndarray
    end: np.ndarray
    stem_nodes: np.ndarray
    """The tokens whose next-token probabilities are needed."""
    read_stems: np.ndarray
    """For each read of each prompt, its place in `stem_nodes`."""
    read_tokens: np.ndarray
    readouts: list[Readout]

    def padded(self, width: int) -> "Row":
        """Filled up with tokens that see only themselves."""
        filler = np.arange(len(self.tokens), width)
        return self._replace(
            tokens=np.pad(self.tokens, (0, len(filler))),
            depth=np.pad(self.depth, (0, len(filler))),
            end=np.concatenate([self.end, filler + 1]),
        )


def pack(prompts: Iterable[Encoded], width: int) -> Iterator[Row]:
    """Rows of at most `width` tokens, or of one longer prompt. Right in any order, best sorted."""
    members: list[tuple[Encoded, int]] = []
    size = 0
    for prompt, shared in _with_shared_length(prompts):
        if members and size + _cost(prompt, shared) > width:
            yield _lay_out(members, size)
            members, size, shared = [], 0, 0
        members.append((prompt, shared))
        size += _cost(prompt, shared)
    if members:
        yield _lay_out(members, size)


def count_tokens(prompts: Iterable[Encoded]) -> int:
    """The size of one tree over all the prompts."""
    return sum(_cost(prompt, shared) for prompt, shared in _with_shared_length(prompts))


def depth_first(paths: Iterable[np.ndarray]) -> tuple[Shape, np.ndarray]:
    """The tree of paths through tokens numbered in any order, and each token's node in it."""
    ordered = sorted(path.tolist() for path in paths)
    nodes = np.argsort(list(dict.fromkeys(chain.from_iterable(ordered))))
    depth, end = np.zeros((2, len(nodes)), np.int64)
    for path in ordered:
        depth[nodes[path]], end[nodes[path]] = np.arange(len(path)), nodes[path[-1]] + 1
    return Shape(depth, end), nodes


def shared_length(first: np.ndarray, second: np.ndarray) -> int:
    """How many tokens two sequences have in common at the start."""
    length = min(len(first), len(second))
    differences = np.flatnonzero(first[:length] != second[:length])
    return int(differences[0]) if len(differences) else length


def _with_shared_length(prompts: Iterable[Encoded]) -> Iterator[tuple[Encoded, int]]:
    previous = np.empty(0, np.int64)
    for prompt in prompts:
        yield prompt, shared_length(previous, prompt.tokens)
        previous = prompt.tokens


def _cost(prompt: Encoded, shared: int) -> int:
    return len(prompt.tokens) - shared + len(prompt.readout.stems) - 1


def _lay_out(members: list[tuple[Encoded, int]], size: int) -> Row:
    tokens, depth, end = np.zeros((3, size), np.int64)
    stem_nodes: list[int] = []
    read_stems = []
    path = np.empty(0, np.int64)
    used = 0
    for (prompt, readout), shared in members:
        new = np.arange(used, used + len(prompt) - shared)
        tokens[new], depth[new] = prompt[shared:], np.arange(shared, len(prompt))
        path = np.concatenate([path[:shared], new])
        used += len(new)

        nodes = {readout.stems[0]: int(path[-1])}
        for stem in readout.stems[1:]:
            nodes[stem] = used
            tokens[used], depth[used] = stem[-1], len(prompt) + len(stem) - 1
            used += 1
            end[[nodes[stem[: i + 1]] for i in range(len(stem))]] = used
        end[path] = used
        read_stems.append(len(stem_nodes) + readout.read_stems)
        stem_nodes += nodes.values()

    readouts = [prompt.readout for prompt, _ in members]
    read_tokens = np.concatenate([readout.read_tokens for readout in readouts])
    return Row(
        tokens, depth, end, np.array(stem_nodes), np.concatenate(read_stems), read_tokens, readouts
    )
