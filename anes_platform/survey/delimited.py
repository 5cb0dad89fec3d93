"""Reading CSV and TSV files: finding the header and the delimiter, then just the wanted columns."""

import csv
import io
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TextIO

import pyarrow as pa
from pyarrow import csv as arrow_csv

from anes_platform.errors import UserError
from anes_platform.survey.columns import NO_ROWS, Column, Sheet, locate
from anes_platform.survey.limits import check_size

DELIMITERS = ",;\t|"
HEAD_LINES = 40
HEAD_CHARACTERS = 4_000_000
BLOCK_BYTES = 8_000_000
NOT_TEXT = (
    "it is not UTF-8 text. Save it as CSV UTF-8, or give a Parquet, Stata or SPSS file under "
    "its usual ending (.parquet, .dta, .sav)."
)


class Header(NamedTuple):
    """A row that may be the header. The best one compares greatest."""

    wanted_names: int
    share_of_rows_alike: float
    width: int
    lines: int
    delimiter: str
    names: list[str]


def read_delimited(path: Path, wanted: Sequence[str]) -> Sheet:
    header = _find_header(path, wanted)
    check_size(columns=header.width)
    found = locate(header.names, wanted)
    if not found:
        return Sheet(header.names, {})
    if not _count_rows(path, header):
        raise UserError(NO_ROWS)
    table = _parse(path, header, sorted(set(found.values())))
    columns = {name: Column.of(name, table[str(position)]) for name, position in found.items()}
    dot = header.delimiter == ","
    return Sheet(header.names, {n: replace(c, dot_is_decimal=dot) for n, c in columns.items()})


def _open(path: Path) -> TextIO:
    # Only the columns in use must be UTF-8, and Arrow checks those.
    return path.open(encoding="utf-8-sig", errors="replace", newline="")


def _find_header(path: Path, wanted: Sequence[str]) -> Header:
    with _open(path) as file:
        head = list(islice(io.StringIO(file.read(HEAD_CHARACTERS), newline=""), HEAD_LINES))
    if any("\0" in line for line in head):
        raise UserError(NOT_TEXT)
    folded = {name.casefold() for name in wanted}
    headers = [header for mark in DELIMITERS if (header := _header_under(mark, head, folded))]
    if not headers:
        raise UserError("it has no header line. Put the columns' names above the data.")
    return max(headers, key=lambda header: header[:3])


def _header_under(delimiter: str, head: list[str], wanted: set[str]) -> Header | None:
    """The row with most wanted names, or else the first that is fuller than a title."""
    reader = csv.reader(head, delimiter=delimiter, skipinitialspace=delimiter != "\t")
    rows = []
    try:
        for row in reader:
            if any(cells := [cell.strip() for cell in row]):
                rows.append((reader.line_num, cells))
    except csv.Error:  # a cell too long to be a name: the rows so far will do
        pass
    if not rows:
        return None
    filled = [sum(map(bool, cells)) for _, cells in rows]
    ranks = [
        (len(wanted.intersection(map(str.casefold, cells))), 2 * count > max(filled))
        for (_, cells), count in zip(rows, filled, strict=True)
    ]
    best = ranks.index(max(ranks))
    line, names = rows[best]
    alike = sum(len(cells) == len(names) > 1 for _, cells in rows[best:]) / len(rows)
    return Header(ranks[best][0], alike, len(names), line, delimiter, names)


def _count_rows(path: Path, header: Header) -> int:
    """Refuse too many rows, and a quote left open, which would swallow the rows after it."""
    count = 0
    with _open(path) as file:
        for count, line in enumerate(islice(file, header.lines, None), start=1):
            if line.count('"') % 2:
                return _count_quoted_rows(path, header)
            check_size(rows=count)
    return count


def _count_quoted_rows(path: Path, header: Header) -> int:
    count, last_line = 0, header.lines
    with _open(path) as file:
        reader = csv.reader(islice(file, last_line, None), delimiter=header.delimiter, strict=True)
        try:
            for count, _ in enumerate(reader, start=1):
                check_size(rows=count)
                last_line = header.lines + reader.line_num
        except csv.Error:
            raise UserError(
                f'line {last_line + 1} has a quote (") that is not closed where its cell ends. '
                "Remove the quote, or export the file again."
            ) from None
    return count


def _parse(path: Path, header: Header, positions: list[int]) -> pa.Table:
    ragged = []

    def skip_if_empty(row: arrow_csv.InvalidRow) -> str:
        if not row.text.replace(header.delimiter, "").strip(' \t\x1a"'):
            return "skip"
        ragged.append(row)
        return "error"

    included = [str(position) for position in positions]
    try:
        return arrow_csv.read_csv(
            path,
            arrow_csv.ReadOptions(
                column_names=[str(position) for position in range(header.width)],
                skip_rows=header.lines,
                block_size=BLOCK_BYTES,
                use_threads=False,  # with threads, a ragged row's number is unknown
            ),
            arrow_csv.ParseOptions(
                delimiter=header.delimiter,
                newlines_in_values=True,
                invalid_row_handler=skip_if_empty,
            ),
            arrow_csv.ConvertOptions(
                include_columns=included, column_types=dict.fromkeys(included, pa.string())
            ),
        )
    except pa.ArrowInvalid as error:
        if ragged:
            raise UserError(
                f"row {ragged[0].number} ({ragged[0].text[:40]!r}) has {ragged[0].actual_columns} "
                f"cells, but the header has {header.width}. Mend or remove that row, and put "
                f"quotes around any cell that holds {header.delimiter!r}."
            ) from None
        if "UTF8" in str(error):
            raise UserError(NOT_TEXT) from None
        raise
