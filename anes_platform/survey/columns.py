"""A data file's columns as text, whatever the format, and how they are found by name."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from anes_platform.errors import UserError

# What R, Stata, SPSS, pandas and Excel write for an empty cell.
BLANKS = frozenset({"", ".", "na", "n/a", "nan", "null", "<na>", "#n/a", "#null!"})
NO_ROWS = "it has no rows below the header. Export it again with its data."


@dataclass(frozen=True)
class Column:
    """Row `i` holds `texts[index[i]]`, so each distinct text is interpreted once."""

    name: str
    texts: list[str]
    index: NDArray[np.intp]
    row_numbers: NDArray[np.intp]
    dot_is_decimal: bool = True
    title: str = ""
    labels: Mapping[float, str] = field(default_factory=dict)
    declared_missing: Sequence[tuple[float, float]] = ()

    @classmethod
    def of(cls, name: str, values: pa.Array | pa.ChunkedArray) -> Self:
        if pa.types.is_dictionary(values.type):
            values = values.cast(values.type.value_type)
        encoded = pa.chunked_array(values).combine_chunks().dictionary_encode("encode")
        is_single = pa.types.is_float32(values.type)
        texts = [_text(value, is_single) for value in encoded.dictionary.to_pylist()]
        index = np.asarray(encoded.indices, dtype=np.intp)
        return cls(name, texts, index, np.arange(1, len(index) + 1))

    def blank_rows(self) -> NDArray[np.bool_]:
        return np.array([not text for text in self.texts], dtype=bool)[self.index]

    def keep(self, rows: NDArray[np.bool_]) -> Self:
        return replace(self, index=self.index[rows], row_numbers=self.row_numbers[rows])

    def is_declared_missing(self, value: float) -> bool:
        return any(low <= value <= high for low, high in self.declared_missing)


class Sheet(NamedTuple):
    """Every column's name, and the wanted columns that the file has, under the wanted spelling."""

    names: list[str]
    columns: dict[str, Column]


def is_blank(text: str) -> bool:
    return text.casefold() in BLANKS


def locate(names: Sequence[str], wanted: Sequence[str]) -> dict[str, int]:
    """The position of each wanted column. Case counts only to tell two apart."""
    positions: dict[str, list[int]] = {}
    for position, name in enumerate(names):
        positions.setdefault(name.casefold(), []).append(position)
    found = {}
    for name in wanted:
        alike = positions.get(name.casefold(), [])
        matches = [position for position in alike if names[position] == name] or alike
        if len(matches) > 1:
            raise UserError(
                f"{len(matches)} columns are named {name}. Remove or rename all but one."
            )
        if matches:
            found[name] = matches[0]
    return found


def _text(value: object, is_single: bool) -> str:
    if isinstance(value, float):
        # In single precision, 3.16 would otherwise read 3.16000008583069.
        number = np.float32(value) if is_single and not value.is_integer() else value
        return "" if np.isnan(value) else np.format_float_positional(number, trim="-")
    if isinstance(value, bytes):
        value = value.decode()
    return "" if value is None else str(value).strip()
