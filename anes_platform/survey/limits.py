"""How large a data file may be."""

from anes_platform.errors import UserError

MAX_ROWS = 1_000_000
MAX_COLUMNS = 20_000
MAX_BYTES = 2_000_000_000


def check_size(rows: int = 0, columns: int = 0, unpacked: int = 0) -> None:
    for count, most, unit in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (unpacked, MAX_BYTES, "bytes unpacked"),
    ):
        if count > most:
            raise UserError(
                f"it is over the limit of {most:,} {unit}. "
                "Save a file with just the rows and columns that the study uses."
            )
