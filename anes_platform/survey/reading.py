"""Reading a survey, or people's answers to one question, into checked codes."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from anes_platform.errors import UserError
from anes_platform.survey import synthetic
from anes_platform.survey.codebook import (
    DESIGN_COLUMNS,
    ID_COLUMN,
    Codebook,
    Design,
    Item,
    Variable,
)
from anes_platform.survey.columns import Column, Sheet
from anes_platform.survey.decoding import Coding, decode
from anes_platform.survey.formats import naming, read_sheet
from anes_platform.survey.numerals import read_identifiers
from anes_platform.yaml_files import suggest

ANSWER_HEADER = "answer"
ABSENT_DESIGN = b"absent_design"
ID_HEADERS = ("id", ID_COLUMN)


def read_survey(
    path: str | Path,
    codebook: Codebook,
    topics: Sequence[str],
    design: Design | None,
    design_required: bool,
) -> pa.Table:
    """The id, every column in use as codes, and the design if the file has it."""
    codings = list(_codings(codebook, topics))
    design_columns = design.model_dump(exclude_none=True) if design else {}
    required = [*filter(None, [codebook.id]), *(name for name, _ in codings)]
    optional = [synthetic.MARK_COLUMN, *(rule.column for rule in codebook.refuse)]
    with naming(Path(path)):
        sheet = read_sheet(Path(path), [*required, *design_columns.values(), *optional])
        _check_release(sheet, codebook)
        require(sheet, [*required, *(design_columns.values() if design_required else ())])
        if codebook.id:
            ids = _read_ids(sheet.columns[codebook.id])
        else:
            ids = [str(row) for row in sheet.columns[required[0]].row_numbers]
        table = {ID_COLUMN: pa.array(ids, pa.string())}
        for name, coding in codings:
            table[name] = pa.array(decode(sheet.columns[name], coding, ids), from_pandas=True)
        absent = [name for name in design_columns.values() if name not in sheet.columns]
        if not absent:
            for role, name in design_columns.items():
                table[DESIGN_COLUMNS[role]] = _design(role, sheet.columns[name], codebook, ids)
    mark = sheet.columns.get(synthetic.MARK_COLUMN)
    is_synthetic = mark is not None and synthetic.MARK in mark.texts
    notes = {ABSENT_DESIGN: ", ".join(absent).encode()}
    return pa.table(table, metadata=notes | (synthetic.METADATA if is_synthetic else {}))


def why_unweighted(survey: pa.Table) -> str:
    """Which of the design's columns `read_survey` did not find. Empty if it found all."""
    absent = survey.schema.metadata[ABSENT_DESIGN].decode()
    return absent and (
        f"There are no weighted results: the data file lacks the design's {absent}. "
        "If it has other such columns, name them under `design` in study.yaml."
    )


def read_answers(path: str | Path, options: Sequence[str]) -> dict[str, int]:
    """Each respondent's option, counted from 0, from a file of ids and option numbers or labels."""
    listed = dict(enumerate(options, start=1))
    choices = "; ".join(f"{number}. {label}" for number, label in listed.items())
    advice = f"Give an option's number or label ({choices}), or leave the cell blank."
    coding = Coding(listed, advice=advice, is_typed=True)
    with naming(Path(path)):
        id_column, answer_column = _answer_columns(Path(path), coding)
        ids = _read_ids(id_column)
        numbers = decode(answer_column, coding, ids)
        if np.isnan(numbers).all():
            raise UserError(f"column {answer_column.name} is empty. Fill in people's answers.")
    return {id_: int(n) - 1 for id_, n in zip(ids, numbers, strict=True) if not math.isnan(n)}


def require(sheet: Sheet, names: Iterable[str]) -> None:
    absent = [name for name in dict.fromkeys(names) if name not in sheet.columns]
    if len(absent) == 1:
        raise UserError(f"it has no column {absent[0]}. {suggest(absent[0], sheet.names)}")
    if absent:
        raise UserError(
            f"it lacks {len(absent)} columns: {_some(absent)}. It has {_some(sheet.names)}. "
            "Check that the file and the codebook are of the same survey."
        )


def _read_ids(column: Column) -> list[str]:
    ids = read_identifiers(column)
    if None in ids:
        row = column.row_numbers[ids.index(None)]
        raise UserError(
            f"the id in column {column.name} is blank in data row {row}. "
            "Give that row an id, or remove it."
        )
    repeated = [str(id_) for id_, count in Counter(ids).items() if count > 1]
    if repeated:
        raise UserError(
            f"column {column.name} has duplicate ids: {_some(repeated)}. "
            "Keep one row for each respondent."
        )
    return [id_ for id_ in ids if id_]


def _some(names: Sequence[str], shown: int = 6) -> str:
    more = f" and {len(names) - shown:,} more" if len(names) > shown else ""
    return ", ".join(name[:40] for name in names[:shown]) + more


def _codings(codebook: Codebook, topics: Sequence[str]) -> Iterator[tuple[str, Coding]]:
    """A column that several items use is checked against each of them."""
    items = {**codebook.variables, **{topic: codebook.topics[topic] for topic in topics}}
    for name, item in items.items():
        yield item.column, _item_coding(name, item)
    used = {item.column for item in items.values()}
    for rule in codebook.exclude:
        if rule.column not in used:
            advice = "List this column's codes and labels under the exclusion's `labels`."
            codes = dict.fromkeys(rule.codes, rule.reason) | rule.labels
            missing = {code: why for code, why in codebook.missing.items() if code not in codes}
            allows = (lambda _: False) if rule.labels else math.isfinite
            yield rule.column, Coding(codes, missing, allows, advice)


def _item_coding(name: str, item: Item) -> Coding:
    advice = f"The codebook doesn't know it. Correct the file, or add it to {name}'s `codes`"
    if isinstance(item, Variable) and item.range:
        return Coding(item.codes, item.missing, item.in_range, f"{advice}, `range` or `missing`.")
    return Coding(item.codes, item.missing, advice=f"{advice} or `missing`.")


def _check_release(sheet: Sheet, codebook: Codebook) -> None:
    for rule in codebook.refuse:
        for text in sheet.columns[rule.column].texts if rule.column in sheet.columns else ():
            if rule.contains in text:
                raise UserError(f"its {rule.column} is {text}. {rule.reason}")


def _design(role: str, column: Column, codebook: Codebook, ids: Sequence[str]) -> pa.Array:
    if role != "weight":
        return pa.array(read_identifiers(column), pa.string())
    missing = {code: why for code, why in codebook.missing.items() if code < 0}
    coding = Coding({}, missing, lambda weight: weight >= 0, "A weight is a number, 0 or more.")
    weights = decode(column, coding, ids)
    return pa.array(np.where(weights < 0, np.nan, weights), from_pandas=True)


def _answer_columns(path: Path, coding: Coding) -> tuple[Column, Column]:
    """The columns named id and answer. Of just two, the id is first unless a name says not."""
    names = [name for name in read_sheet(path, [*ID_HEADERS, ANSWER_HEADER]).names if name]
    ids = [name for name in names if name.casefold() in ID_HEADERS]
    answers = [name for name in names if name.casefold() == ANSWER_HEADER]
    if len(names) == 2:
        ids = ids or [name for name in names if name not in answers][:1]
        answers = answers or [name for name in names if name not in ids]
        if any(name[0].isdigit() or coding.meanings(name) for name in names):
            raise UserError("its first line is data. Put the line `id,answer` above it.")
    if len(ids) != 1 or len(answers) != 1:
        raise UserError(
            f"its columns are {_some(names)}. Name one `id` and one `answer`, in a line above "
            "the data."
        )
    columns = read_sheet(path, ids + answers).columns
    return columns[ids[0]], columns[answers[0]]
