"""Turning a column's cells into codes, whether they hold numbers or labels."""

import math
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from anes_platform.errors import UserError
from anes_platform.survey.columns import Column, is_blank
from anes_platform.survey.numerals import MINUS, read_numbers

NUMBERED = re.compile(r"(-?\d+)\.\s+(\S.*)", re.S)
LOOSELY_NUMBERED = re.compile(r"[(\[]?(-?\d+)\s*[-.:=)\]\s]\s*(\S.*)", re.S)
INTEGER = re.compile(r"-?\d+")
WHOLE_NUMBER_WITHIN = re.compile(r"(?<![\w.,])-?\d+(?![.,]?\d)")
QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")
# Stata and SPSS exports cut labels at 60, 80 or 120 characters.
SHORTEST_CUT_LABEL = 50


class _Unreadable(Exception):
    """Why a cell has no code."""


def fold(label: str) -> str:
    """A label without the differences that retyping or exporting makes."""
    plain = unicodedata.normalize("NFKC", label).translate(QUOTES).translate(MINUS)
    return " ".join(plain.casefold().split())


def unnumbered(code: float, label: str) -> str:
    """`Favor` for code 1's `1. Favor`."""
    numbered = NUMBERED.fullmatch(label.strip())
    return (numbered[2] if numbered and int(numbered[1]) == code else label).strip()


@dataclass(frozen=True)
class Coding:
    """What a column may hold: labelled codes, and any other number that it `allows`.

    In cells that people typed, a scale's point may stand for its label: `10` for `10 - Always`.
    """

    codes: Mapping[int, str]
    missing: Mapping[int, str] = field(default_factory=dict)
    allows: Callable[[float], bool] = lambda _: False
    advice: str = ""
    is_typed: bool = False

    def lists(self, value: float) -> bool:
        return value in self.codes or value in self.missing

    def labelled(self, text: str) -> list[int]:
        """The codes whose label this is."""
        if (key := fold(text)) in self._by_label or len(key) < SHORTEST_CUT_LABEL:
            return self._by_label.get(key, [])
        return [
            c for label, codes in self._by_label.items() if label.startswith(key) for c in codes
        ]

    def meanings(self, text: str) -> list[int]:
        """The codes that a label, bare or after its number, stands for."""
        if codes := self.labelled(text):
            return codes
        if numbered := LOOSELY_NUMBERED.fullmatch(text.translate(MINUS)):
            number, codes = int(numbered[1]), self.labelled(numbered[2])
            if number in codes or (not codes and NUMBERED.fullmatch(numbered[0])):
                return [number]
            if codes and NUMBERED.fullmatch(numbered[0]):
                return [number, *codes]
        return []

    @cached_property
    def _by_label(self) -> dict[str, list[int]]:
        codes: dict[str, list[int]] = {}
        for code, label in {**self.codes, **self.missing}.items():
            for key in {fold(label), fold(unnumbered(code, label))}:
                codes.setdefault(key, []).append(code)
        return (_scale_points(self.codes) if self.is_typed else {}) | codes


def _scale_points(labels: Mapping[int, str]) -> dict[str, list[int]]:
    """The code of each number in the labels, if they count up or down a scale, one to a label."""
    points = sorted(
        (int(number), code)
        for code, label in labels.items()
        for number in WHOLE_NUMBER_WITHIN.findall(fold(label))
    )
    is_scale = all(after[0] - before[0] == 1 for before, after in pairwise(points))
    if is_scale and len({code for _, code in points}) == len(points) > 1:
        return {str(number): [code] for number, code in points}
    return {}


def decode(column: Column, coding: Coding, ids: Sequence[str]) -> NDArray[np.float64]:
    """Each row's code, NaN for a blank."""
    if renumbered := _renumbered(column, coding):
        texts = [text and column.labels.get(float(text), text).strip() for text in column.texts]
        column = replace(column, texts=texts)
    numerals = (t for t in column.texts if INTEGER.fullmatch(t) or not coding.labelled(t))
    numbers = read_numbers(column, numerals)
    holds_labels = renumbered or _holds_numeric_labels(column, coding, numbers)
    codes = np.empty(len(column.texts))
    for position, text in enumerate(column.texts):
        number = numbers.get(text)
        try:
            if holds_labels and number is not None and coding.labelled(_spelt(number)):
                text, number = _spelt(number), None
            codes[position] = _code(column, coding, text, number)
        except _Unreadable as problem:
            rows = np.flatnonzero(column.index == position)
            others = f" and {len(rows) - 1:,} more" if len(rows) > 1 else ""
            raise UserError(
                f"column {column.name} holds {text!r:.100} for respondent {ids[rows[0]]}{others}. "
                f"{problem}"
            ) from None
    return codes[column.index]


def _code(column: Column, coding: Coding, text: str, number: float | None) -> float:
    if number is None:
        codes = coding.meanings(text)
        if not codes and is_blank(text):
            return math.nan
        # Missing codes with one label give one reason, so the choice between them changes nothing.
        if len(codes) > 1 and not set(codes) <= set(coding.missing):
            listed = " or ".join(map(str, codes))
            raise _Unreadable(f"That may mean code {listed}. Export codes in place of labels.")
        if not codes:
            raise _Unreadable(coding.advice)
        number = codes[0]
    if coding.lists(number):
        return number
    if column.is_declared_missing(number):
        return math.nan
    if coding.allows(number):
        return number
    raise _Unreadable(coding.advice)


def _renumbered(column: Column, coding: Coding) -> bool:
    """Whether the file's labels show it to number the answers its own way, as a factor does."""
    for value, label in column.labels.items():
        codes = coding.meanings(unnumbered(value, label))
        if not codes and INTEGER.fullmatch(label) and coding.allows(int(label)):
            codes = [int(label)]
        if codes and value not in codes and not {value, *codes} <= set(coding.missing):
            return True
    return False


def _holds_numeric_labels(column: Column, coding: Coding, numbers: dict[str, float]) -> bool:
    """Where `2` is both a code and another code's label, whether this column holds labels."""
    if column.labels or not (coding.is_typed or any(map(INTEGER.fullmatch, coding.codes.values()))):
        return False
    as_labels = {value: coding.labelled(_spelt(value)) for value in numbers.values()}
    clashes = [value for value, codes in as_labels.items() if codes and value not in codes]
    words = (text for text in column.texts if text not in numbers)
    if any(coding.codes.keys() & coding.labelled(word) for word in words):
        codes = (v for v in as_labels if v in coding.codes)
        if not clashes or all(_spelt(code) in coding.codes.values() for code in codes):
            return True
    elif not clashes or not all(as_labels.values()):
        return False
    elif not all(coding.lists(value) or coding.allows(value) for value in as_labels):
        return True
    value, labels = clashes[0], {**coding.codes, **coding.missing}
    code = as_labels[value][0]
    raise UserError(
        f"{value:g} in column {column.name} may be a code or the label of another. Write cells "
        f"with both, as in '{code}. {labels[code]}'."
    )


def _spelt(number: float) -> str:
    return f"{number:.15g}"
