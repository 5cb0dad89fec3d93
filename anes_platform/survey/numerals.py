"""Numbers and identifiers, as different programs and countries write them."""

import re
from collections.abc import Iterable
from decimal import Decimal

from anes_platform.errors import UserError
from anes_platform.survey.columns import Column, is_blank

MINUS = str.maketrans("\N{MINUS SIGN}\N{EN DASH}", "--")
SWAP_MARKS = str.maketrans(".,", ",.")
SPACED_THOUSANDS = re.compile(r"(?<=\d)[\s'\N{RIGHT SINGLE QUOTATION MARK}](?=\d{3}(?!\d))")
WITH_POINT = re.compile(r"[+-]?(?=\.?\d)(\d*|[1-9]\d{0,2}(,\d{3})+)(\.\d*)?(e[+-]?\d{1,2})?", re.I)
GROUPED = re.compile(r"0|[1-9]\d{0,2}([.,'\s]\d{3})*")
WHOLE = re.compile(r"(\d+)[.,]0+")
SCIENTIFIC = re.compile(r"\d([.,]\d+)?e\+\d{2}", re.I)
# Spreadsheets round numbers of twelve digits or more when they write them with an exponent.
ROUNDED_FROM = 10**11


def read_numbers(column: Column, texts: Iterable[str]) -> dict[str, float]:
    """Those of the column's `texts` that are numbers, under the one decimal mark that fits all."""
    point: dict[str, float] = {}
    comma: dict[str, float] = {}
    for text in texts:
        plain = SPACED_THOUSANDS.sub("", text.translate(MINUS))
        for numbers, spelt in ((point, plain), (comma, plain.translate(SWAP_MARKS))):
            if WITH_POINT.fullmatch(spelt):
                numbers[text] = float(spelt.replace(",", ""))
    only_point = [text for text in point if text not in comma]
    only_comma = [text for text in comma if text not in point]
    if only_point and only_comma:
        raise UserError(
            f"column {column.name} mixes decimal points ({only_point[0]!r}) and decimal commas "
            f"({only_comma[0]!r}). Use one of the two."
        )
    if only_point or only_comma:
        return point if only_point else comma
    for text in point:
        if point[text] != comma[text] and ("," in text or not column.dot_is_decimal):
            low, high = sorted((point[text], comma[text]))
            raise UserError(
                f"{text!r} in column {column.name} may mean {low:g} or {high:g}. Export the file "
                "with commas between cells, decimal points, and no marks between thousands."
            )
    return point


def read_identifiers(column: Column) -> list[str | None]:
    """Each row's identifier, or None for a blank. `3.0` is `3`, but `003` stays as it is."""
    texts = column.texts
    if _are_grouped(column):
        texts = [re.sub(r"\D", "", text) for text in texts]
    names = [_identifier(column, text) for text in texts]
    return [names[position] for position in column.index.tolist()]


def _are_grouped(column: Column) -> bool:
    """Whether the ids are whole numbers that a spreadsheet wrote with marks between thousands."""
    texts = [text for text in column.texts if not is_blank(text)]
    if column.dot_is_decimal and any("." in text for text in texts):
        return False
    return all(map(GROUPED.fullmatch, texts)) and not all(map(WHOLE.fullmatch, texts))


def _identifier(column: Column, text: str) -> str | None:
    if is_blank(text) or (column.declared_missing and column.is_declared_missing(float(text))):
        return None
    if whole := WHOLE.fullmatch(text):
        return whole[1]
    if not SCIENTIFIC.fullmatch(text):
        return text
    number = Decimal(text.replace(",", "."))
    if number >= ROUNDED_FROM:
        raise UserError(
            f"{text!r} in column {column.name} has lost digits, as happens in a spreadsheet. "
            "Export the original again with this column as text."
        )
    return f"{number.normalize():f}"
