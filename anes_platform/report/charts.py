"""Laying out the two kinds of figure, bars and heatmaps, as panels that share row labels."""

import math
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from unicodedata import east_asian_width

from anes_platform.report.document import Figure
from anes_platform.report.results import BASELINES
from anes_platform.report.wording import MISSING, number

WIDTH = 916
LINE = 15
LETTER = 6.5  # A generous mean width at 12 pixels, as the reader's font is unknown.
WIDEST_LABEL = 250
GAP = 22
VALUE_WIDTH = 36
MOST_PANELS = 4

# Okabe and Ito's blue, and ColorBrewer's orange and blue ramps: all are colour-blind safe.
MODEL_COLOUR, BASELINE_COLOUR = "#56a4d6", "#b4bac1"
RAMP = ("#b35806", "#e08214", "#fdb863", "#fee0b6", "#f4f4f2", "#d1e5f0", "#92c5de", "#4393c3",
        "#2166ac")  # fmt: skip


@dataclass(frozen=True)
class Bar:
    """A `predictor`'s value, perhaps with an interval and a `reference` to judge it by."""

    predictor: str
    value: float
    low: float | None = None
    high: float | None = None
    reference: float | None = None

    @property
    def colour(self) -> str:
        return BASELINE_COLOUR if self.predictor in BASELINES else MODEL_COLOUR


@dataclass(frozen=True)
class Tile:
    value: float
    marks: str


def text_width(text: str) -> float:
    return LETTER * sum(2 if east_asian_width(letter) in "WF" else 1 for letter in text)


def wrap(text: str, width: float) -> list[str]:
    letters = int(len(text) * width / max(text_width(text), 1))
    return textwrap.wrap(text, max(letters, 1)) or [""]


def bars(
    name: str,
    title: str,
    note: str,
    rows: Sequence[str],
    panels: Sequence[tuple[str, Mapping[int, Bar]]],
    style: str,
) -> Figure:
    """Each panel holds its bars by row number. All are on one scale, which starts at 0."""
    every = [bar for _, panel in panels for bar in panel.values()]
    reach = max(max(bar.value, bar.high or 0, bar.reference or 0) for bar in every) or 1
    per_line = math.ceil(len(panels) / math.ceil(len(panels) / MOST_PANELS))
    panel_width = min((WIDTH + GAP - _label_width(rows)) / per_line - GAP, 420)
    drawing = _grid(rows, panels, panel_width, per_line, header=0) | {
        "indent": VALUE_WIDTH,
        "scale": (panel_width - VALUE_WIDTH - 4) / reach,
        "written": lambda value: number(value, style),
    }
    return Figure(name, title, note, "bars.svg", drawing)


def heatmap(
    name: str,
    title: str,
    note: str,
    rows: Sequence[str],
    columns: Sequence[str],
    panels: Sequence[tuple[str, Mapping[tuple[int, int], Tile]]],
    ends: tuple[str, str],
) -> Figure:
    """Each panel holds its tiles by row and column number. `ends` name the two sides of 0."""
    room = WIDTH - _label_width(rows)
    tile_width = 50 if len(panels) > 1 and len(columns) > 3 else 76
    headers = [wrap(column.replace("+", "+ "), tile_width + 8) for column in columns]
    headers = [[line.replace("+ ", "+") for line in header] for header in headers]
    panel_width = max(tile_width * len(columns), 150)
    # A least reach keeps trifling differences pale.
    reach = max([0.1, *(abs(tile.value) for _, tiles in panels for tile in tiles.values())])
    middle = len(RAMP) // 2

    def paint(tile: Tile | None) -> tuple[str, str, bool]:
        if tile is None:
            return "#fff", MISSING, False
        step = round(tile.value / reach * middle)
        text = number(tile.value, "+z.2f") + tile.marks
        return RAMP[middle + step], text, abs(step) == middle

    per_line = max(int((room + 2 * GAP) // (panel_width + GAP)), 1)
    header = LINE * max(map(len, headers)) + 4
    drawing = _grid(rows, panels, panel_width, per_line, header) | {
        "headers": headers,
        "tile_width": panel_width / len(columns),
        "paint": paint,
        "ramp": RAMP,
        "ends": (f"{ends[0]} {number(-reach, '.2f')}", f"{number(reach, '+.2f')} {ends[1]}"),
    }
    drawing["height"] += 2 * LINE
    return Figure(name, title, note, "heatmap.svg", drawing)


def _label_width(rows: Sequence[str]) -> float:
    return min(max(map(text_width, rows)), WIDEST_LABEL) + 14


def _grid(
    rows: Sequence[str],
    panels: Sequence[tuple[str, Any]],
    panel_width: float,
    per_line: int,
    header: int,
) -> dict[str, Any]:
    """Where each row and each line of panels goes, leaving `header` pixels over the rows."""
    placed_rows, depth = [], 0
    for row in rows:
        lines = wrap(row, WIDEST_LABEL)
        height = LINE * len(lines) + 9
        placed_rows.append({"lines": lines, "y": depth, "height": height})
        depth += height
    left, shelves, top = _label_width(rows), [], 0
    for start in range(0, len(panels), per_line):
        shelf = [
            {"title": wrap(title, panel_width * 0.95), "marks": marks, "x": left + x}
            for n, (title, marks) in enumerate(panels[start : start + per_line])
            for x in [n * (panel_width + GAP)]
        ]
        top += LINE * max(len(panel["title"]) for panel in shelf) + header + 6
        shelves.append({"y": top, "panels": shelf})
        top += depth + GAP
    return {
        "rows": placed_rows,
        "shelves": shelves,
        "left": left,
        "depth": depth,
        "header": header,
        "panel_width": panel_width,
        "width": max(WIDTH, left + min(per_line, len(panels)) * (panel_width + GAP) - GAP),
        "height": top,
    }
