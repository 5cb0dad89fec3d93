"""A first guess at a column's codes, missing codes and range, from its labels and values."""

import re
from itertools import count
from typing import NamedTuple

from anes_platform.survey.codebook import MAX_OPTIONS
from anes_platform.survey.columns import Column, is_blank
from anes_platform.survey.decoding import NUMBERED, fold, unnumbered
from anes_platform.survey.numerals import read_numbers

NO_ANSWER = re.compile(r"(refused|don't know|do not know|no answer|missing|inapplicable)\b")
MOST_MISSING_CODES = 9


class Guess(NamedTuple):
    """`codes` has the answers with a label; `all_codes` adds the other whole numbers."""

    codes: dict[int, str]
    missing: dict[int, str]
    unlabelled: list[float]

    @property
    def is_numeric(self) -> bool:
        return len(self.unlabelled) > MAX_OPTIONS or not all(map(float.is_integer, self.unlabelled))

    @property
    def all_codes(self) -> dict[int, str]:
        numbers = {int(value): f"{value:.0f}" for value in self.unlabelled if value.is_integer()}
        return dict(sorted((numbers | self.codes).items()))


def guess(column: Column) -> Guess:
    numbers = read_numbers(column, column.texts)
    words = {fold(t): t for t in column.texts if t not in numbers and not is_blank(t)}
    labels = {
        int(code): unnumbered(code, label)
        for code, label in column.labels.items()
        if label.strip() and float(code).is_integer()
    }
    labels |= _number_words(sorted(words.values()), set(numbers.values()))
    values = sorted({*numbers.values(), *map(float, labels)})
    negative = [value for value in values if value < 0]
    # A scale such as -3 to 3, or a measure with many negative values, has answers below zero.
    negatives_are_answers = (
        len(negative) > MOST_MISSING_CODES
        or not all(map(float.is_integer, negative))
        or values == list(range(-len(negative), len(negative) + 1))
    )
    missing = {
        int(value): labels.get(int(value), "Missing")
        for value in filter(float.is_integer, values)
        if column.is_declared_missing(value)
        or NO_ANSWER.match(fold(labels.get(int(value), "")))
        or (value < 0 and not negatives_are_answers)
    }
    codes = {code: label for code, label in sorted(labels.items()) if code not in missing}
    return Guess(codes, missing, [v for v in values if v not in codes and v not in missing])


def _number_words(words: list[str], numbers: set[float]) -> dict[int, str]:
    """Codes for answers exported as labels: their own numbers if all have one, else new ones."""
    numbered = {int(match[1]): match[2] for word in words if (match := NUMBERED.fullmatch(word))}
    if len(numbered) == len(words):
        return numbered
    above = count(int(max(numbers | {0})) + 1)
    below = count(int(min(numbers | {0})) - 1, -1)
    return {next(below if NO_ANSWER.match(fold(word)) else above): word for word in words}
