"""Printing rows, as an aligned table or as CSV."""

import csv
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from anes_platform.spreadsheets import as_text
from anes_platform.storage.queries import is_synthetic, query

MAX_PRINTED_ROWS = 200
SYNTHETIC = "This study's data is SYNTHETIC: its results say nothing about real people."


def print_table(rows: Iterable[Sequence[object]], headers: Sequence[str]) -> None:
    from tabulate import tabulate

    cells = [[f"{v:.4f}" if isinstance(v, float) else v for v in row] for row in rows]
    print(tabulate(cells, headers, missingval="-", disable_numparse=True))


def print_query(study: Path, statement: str, as_csv: bool) -> None:
    if is_synthetic(study):
        print(SYNTHETIC, file=sys.stderr)
    with query(study, statement) as result:
        headers = [column[0] for column in result.description]
        if as_csv:
            writer = csv.writer(sys.stdout, lineterminator="\n")
            writer.writerow(map(as_text, headers))
            while rows := result.fetchmany(10_000):
                writer.writerows(map(as_text, row) for row in rows)
            return
        print_table(result.fetchmany(MAX_PRINTED_ROWS), headers)
        if result.fetchone():
            print(
                f"These are the first {MAX_PRINTED_ROWS} rows. --csv gives them all.",
                file=sys.stderr,
            )
