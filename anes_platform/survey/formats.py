"""Opening a data file of any supported format for just the columns in use."""

import shutil
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pyarrow as pa

from anes_platform.errors import UserError
from anes_platform.survey.columns import NO_ROWS, Column, Sheet, locate
from anes_platform.survey.delimited import read_delimited
from anes_platform.survey.limits import MAX_ROWS, check_size

PARQUET = (".parquet", ".pq")
STATA = (".dta",)
SPSS = (".sav", ".zsav")
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".numbers")
# In a zip, these endings mean data. A .txt is data only where none of them is present.
DATA = (".csv", ".tsv", ".tab", *PARQUET, *STATA, *SPSS)
DAMAGED = "it is damaged, or not what its name says ({}). Download or export it again."


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Say which file a problem is in."""
    try:
        yield
    except UserError as error:
        raise UserError(f"Can't use {path}: {error}") from None


def read_sheet(path: Path, wanted: Sequence[str]) -> Sheet:
    """The wanted columns that the file has, without the empty rows."""
    if not path.is_file():
        raise UserError("there is no such file. Check the path.")
    try:
        names, columns = _read(path, wanted)
    except (zipfile.BadZipFile, zlib.error, EOFError, UnicodeError, pa.ArrowException) as error:
        raise UserError(DAMAGED.format(error)) from None
    except OSError as error:
        raise UserError(f"{error.strerror}." if error.strerror else DAMAGED.format(error)) from None
    if not columns:
        return Sheet(names, {})
    filled = ~np.logical_and.reduce([column.blank_rows() for column in columns.values()])
    if not filled.any():
        raise UserError(NO_ROWS)
    return Sheet(names, {name: column.keep(filled) for name, column in columns.items()})


def _read(path: Path, wanted: Sequence[str]) -> Sheet:
    check_size(unpacked=path.stat().st_size)
    ending = path.suffix.lower()
    if ending in WORKBOOKS:
        raise UserError(
            "it is a spreadsheet workbook. Save the sheet that holds the data as CSV UTF-8 "
            "(in Excel: File, Save As), and give that file."
        )
    if ending == ".zip":
        return _read_zip(path, wanted)
    if ending in PARQUET:
        return _read_parquet(path, wanted)
    if ending in STATA + SPSS:
        return _read_labelled(path, wanted)
    return read_delimited(path, wanted)


def _read_zip(path: Path, wanted: Sequence[str]) -> Sheet:
    with zipfile.ZipFile(path) as archive, TemporaryDirectory() as folder:
        member = archive.getinfo(_data_member(archive.namelist()))
        check_size(unpacked=member.file_size)  # zipfile yields no more than this
        unpacked = Path(folder, "data" + PurePosixPath(member.filename).suffix)
        try:
            with archive.open(member) as source, unpacked.open("wb") as target:
                shutil.copyfileobj(source, target)
        except RuntimeError as error:  # a password, or a compression that Python lacks
            raise UserError(f"{error}. Unzip it, and give the data file.") from None
        return _read(unpacked, wanted)


def _data_member(members: list[str]) -> str:
    visible = [name for name in members if not PurePosixPath(name).name.startswith(".")]
    for endings in (DATA, WORKBOOKS, (".txt", ".dat")):
        found = [name for name in visible if name.lower().endswith(endings)]
        if len(found) > 1:
            listed = ", ".join(found[:5])
            raise UserError(f"it holds several data files ({listed}). Unzip it, and give one.")
        if found:
            return found[0]
    raise UserError(f"it holds no data file. Give a file that ends in one of {', '.join(DATA)}.")


def _read_parquet(path: Path, wanted: Sequence[str]) -> Sheet:
    from pyarrow import parquet

    with parquet.ParquetFile(path) as file:
        stored, meta = file.schema_arrow.names, file.metadata
        size = sum(meta.row_group(group).total_byte_size for group in range(meta.num_row_groups))
        check_size(rows=meta.num_rows, columns=len(stored), unpacked=size)
        names = [name.strip() for name in stored]
        found = {name: stored[position] for name, position in locate(names, wanted).items()}
        table = file.read(columns=list(set(found.values())))
    return Sheet(names, {name: Column.of(name, table[key]) for name, key in found.items()})


def _read_labelled(path: Path, wanted: Sequence[str]) -> Sheet:
    """Stata and SPSS: the codes, with the file's labels beside them."""
    import pyreadstat

    is_spss = path.suffix.lower() in SPSS
    read: Any = pyreadstat.read_sav if is_spss else pyreadstat.read_dta
    try:
        _, meta = read(path, metadataonly=True, output_format="dict")
        names = meta.column_names
        check_size(rows=meta.number_rows or 0, columns=len(names))
        found = {name: names[position] for name, position in locate(names, wanted).items()}
        if not found:
            return Sheet(names, {})
        data, meta = read(
            path,
            usecols=list(set(found.values())),
            row_limit=MAX_ROWS + 1,  # a header need not state the number of rows
            user_missing=is_spss,  # SPSS's are codes with a reason; Stata's .a to .z are blanks
            disable_datetime_conversion=True,
            output_format="dict",
        )
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise UserError(DAMAGED.format(error)) from None
    columns = {}
    for name, key in found.items():
        check_size(rows=len(data[key]))
        labels = meta.variable_value_labels.get(key, {})
        ranges = [(span["lo"], span["hi"]) for span in meta.missing_ranges.get(key, [])]
        is_single = meta.readstat_variable_types[key] == "float"
        column = Column.of(name, pa.array(data[key], pa.float32() if is_single else None))
        columns[name] = replace(
            column,
            texts=["" if (text, text) in ranges else text for text in column.texts],
            title=meta.column_names_to_labels.get(key) or "",
            labels={code: label for code, label in labels.items() if not isinstance(code, str)},
            declared_missing=[span for span in ranges if not isinstance(span[0], str)],
        )
    return Sheet(names, columns)
