"""What a report is made of, apart from the formats that it is written in."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from anes_platform.report.results import Row, grouped
from anes_platform.report.wording import MISSING, interval, label, number, predictor_name


@dataclass(frozen=True)
class Cell:
    """A value, and the small print under it."""

    text: str
    details: Sequence[str] = ()


@dataclass(frozen=True)
class Table:
    """`records` are the unrounded rows behind the `body`, and are what the CSV file holds."""

    kind: ClassVar[str] = "table"
    name: str
    title: str
    note: str
    records: list[Row]
    label_headers: list[str]
    headers: list[Cell]
    body: list[tuple[list[str], list[Cell]]]

    def lines(self) -> Iterator[tuple[bool, list[str], list[Cell]]]:
        """Each row, whether it starts a group, and its labels with a group's name said once."""
        previous = None
        for labels, cells in self.body:
            is_repeat = len(labels) > 1 and labels[0] == previous
            previous = labels[0]
            yield not is_repeat, ["", *labels[1:]] if is_repeat else labels, cells


@dataclass(frozen=True)
class Figure:
    """`drawing` is what the SVG `template` needs."""

    kind: ClassVar[str] = "figure"
    name: str
    title: str
    note: str
    template: str
    drawing: dict[str, Any]


@dataclass(frozen=True)
class Part:
    """A titled part of the page. Its text blocks are paragraphs."""

    kind: ClassVar[str] = "part"
    title: str
    blocks: Sequence["Block"]
    is_folded: bool = False

    def exhibits(self) -> Iterator[Table | Figure]:
        for block in self.blocks:
            if isinstance(block, Part):
                yield from block.exhibits()
            elif not isinstance(block, str):
                yield block


Block = str | Table | Figure | Part

_LABELS: dict[str, Callable[[Any], str]] = {
    "topic": label,
    "variable": label,
    "predictor": predictor_name,
    "opponent": predictor_name,
}


def _labels(row: Row, columns: Iterable[str]) -> list[str]:
    return [_LABELS.get(column, str)(row[column]) for column in columns]


def listing(
    name: str,
    title: str,
    note: str,
    records: list[Row],
    *,
    labels: Mapping[str, str],
    cells: Mapping[str, Callable[[Row], Cell]],
) -> list[Table]:
    """A table with a row per record, or none without records. `labels` maps column to header."""
    body = [(_labels(row, labels), [cell(row) for cell in cells.values()]) for row in records]
    table = Table(name, title, note, records, [*labels.values()], [*map(Cell, cells)], body)
    return [table] if records else []


def pivot(
    name: str,
    title: str,
    note: str,
    records: list[Row],
    *,
    labels: Mapping[str, str],
    across: Sequence[str],
    headers: Mapping[Any, Cell],
    cell: Callable[[Row], Cell],
) -> list[Table]:
    """Like `listing`, with records spread over the `headers` of their values in `across`."""
    present = grouped(records, *across)
    shown = {key: header for key, header in headers.items() if key in present}
    body = []
    for rows in grouped(records, *labels).values():
        found = grouped(rows, *across)
        cells = [cell(found[key][0]) if key in found else Cell(MISSING) for key in shown]
        body.append((_labels(rows[0], labels), cells))
    table = Table(name, title, note, records, [*labels.values()], [*shown.values()], body)
    return [table] if records else []


def folded(tables: Iterable[Table]) -> list[Part]:
    """Tables for looking things up, which stay closed until they are clicked."""
    return [Part(table.title, [table], is_folded=True) for table in tables]


def estimate_cell(row: Row) -> Cell:
    return Cell(number(row["estimate"]), [interval(row["ci_low"], row["ci_high"])])
