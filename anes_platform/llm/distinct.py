"""The distinct requests of a run, in the order that shares most text, with their cache keys."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from anes_platform.storage.answers import KEY

Request = TypeVar("Request", bound=tuple)


class Distinct(NamedTuple, Generic[Request]):
    requests: list[Request]
    keys: np.ndarray
    inverse: np.ndarray
    """For each original request, its place in `requests`."""


def distinct(requests: Sequence[Request]) -> Distinct[Request]:
    """Sort and deduplicate prompts or selections.

    Millions of prompts pair far fewer backstories with a few questions, so the first field and the
    rest are each sorted and hashed once, and the pairs are handled as arrays.
    """
    heads, head_hashes = _rank((request[0] for request in requests), b"head")
    tails, tail_hashes = _rank((request[1:] for request in requests), b"tail")
    _, first, inverse = np.unique(
        heads * len(tail_hashes) + tails, return_index=True, return_inverse=True
    )
    keys = (head_hashes[heads[first]] ^ tail_hashes[tails[first]]).view(KEY).ravel()
    return Distinct([requests[i] for i in first], keys, inverse)


def _rank(values: Iterable[Any], salt: bytes) -> tuple[np.ndarray, np.ndarray]:
    """Each value's rank among the distinct values, and a hash for each rank."""
    seen: dict[Any, int] = {}
    codes = np.fromiter((seen.setdefault(value, len(seen)) for value in values), np.int64)
    ordered = sorted(seen)
    ranks = np.argsort([seen[value] for value in ordered])
    hashes = b"".join(
        hashlib.blake2b(
            json.dumps(value, default=int).encode(), digest_size=KEY.itemsize, salt=salt
        ).digest()
        for value in ordered
    )
    return ranks[codes], np.frombuffer(hashes, np.uint8).reshape(-1, KEY.itemsize)
