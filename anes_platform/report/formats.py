"""Tables, figures and the page as HTML, SVG, CSV and LaTeX, in each of which text stays text."""

import csv
import io
import re
from collections.abc import Iterable

from jinja2 import Environment, PackageLoader, StrictUndefined

from anes_platform.report.charts import LINE, wrap
from anes_platform.report.document import Cell, Figure, Table
from anes_platform.report.wording import label
from anes_platform.spreadsheets import as_text

LONGEST_UNWRAPPED = 28
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\ufffe\uffff]")
_LIGATURE = re.compile(r"(?<=[-`'!?])(?=[-`'])")
_LATEX = str.maketrans(
    {letter: f"\\{letter}" for letter in "&%$#_{}"}
    # In braces, these can't be taken for arguments of the previous row's end.
    | {letter: f"{{{letter}}}" for letter in "[*"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "\N{MINUS SIGN}": "$-$",
        "\n": " ",
    }
)


def _printable(value: object) -> object:
    """Drop what XML can't hold, and digits that no screen shows."""
    if isinstance(value, float):
        return f"{round(value, 1):g}"
    return _CONTROL_CHARACTERS.sub(" ", value) if type(value) is str else value


templates = Environment(
    loader=PackageLoader("anes_platform.report"),
    autoescape=True,
    finalize=_printable,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def flagged(title: str, is_synthetic: bool) -> str:
    return f"{title} (synthetic data)" if is_synthetic else title


def to_svg(figure: Figure, is_synthetic: bool) -> str:
    return templates.get_template(figure.template).render(
        figure.drawing,
        title=flagged(figure.title, is_synthetic),
        note=figure.note,
        wrap=wrap,
        LINE=LINE,
    )


def to_csv(table: Table, is_synthetic: bool) -> str:
    flag = {"is_synthetic": True} if is_synthetic else {}
    file = io.StringIO()
    writer = csv.writer(file)
    writer.writerow(table.records[0] | flag)
    writer.writerows(map(as_text, (row | flag).values()) for row in table.records)
    return file.getvalue()


def to_latex(table: Table, is_synthetic: bool) -> str:
    label_columns = zip(*(labels for labels, _ in table.body), strict=True)
    cell_columns = zip(table.headers, *(cells for _, cells in table.body), strict=True)
    is_long = [_is_long(column) for column in label_columns]
    is_long += [_is_long(cell.text for cell in column) for column in cell_columns]
    share = max(0.9 - 0.12 * is_long.count(False), 0.2) / max(sum(is_long), 1)
    columns = "".join(
        rf"p{{{share:.2f}\linewidth}}" if wraps else "l" if n < len(table.label_headers) else "r"
        for n, wraps in enumerate(is_long)
    )
    # LaTeX numbers the table itself.
    title = table.title.removeprefix(f"{label(table.name)}. ")
    lines = [
        r"% Needs \usepackage{booktabs,longtable}.",
        r"\begingroup\footnotesize\setlength{\tabcolsep}{2.5pt}",
        rf"\begin{{longtable}}{{{columns}}}",
        rf"\caption{{{_escaped(flagged(title, is_synthetic))}}}\\",
        r"\toprule",
        _latex_row(table.label_headers, table.headers),
        r"\midrule\endhead",
        *(_latex_row(labels, cells) for _, labels, cells in table.lines()),
        r"\bottomrule",
        r"\end{longtable}",
        rf"\noindent {_escaped(table.note)}\par\endgroup",
    ]
    return "\n".join(lines) + "\n"


def _is_long(texts: Iterable[str]) -> bool:
    return max(map(len, texts)) > LONGEST_UNWRAPPED


def _escaped(text: str) -> str:
    return _LIGATURE.sub("{}", _CONTROL_CHARACTERS.sub(" ", text).translate(_LATEX))


def _latex_row(labels: list[str], cells: list[Cell]) -> str:
    """A row of values, and under it a row for each line of small print."""
    rows = [[*map(_escaped, labels), *(_escaped(cell.text) for cell in cells)]]
    details = [[*filter(None, cell.details)] for cell in cells]
    for depth in range(max(map(len, details), default=0)):
        small = [rf"\tiny {_escaped(own[depth])}" if depth < len(own) else "" for own in details]
        rows.append([""] * len(labels) + small)
    return "\\\\*[-2pt]\n".join(" & ".join(row) for row in rows) + r"\\"
