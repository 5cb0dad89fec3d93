"""Writing a draft codebook for a data file, with comments on what to edit."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import chain, count
from pathlib import Path
from textwrap import indent
from typing import Any, NamedTuple

from anes_platform.errors import UserError
from anes_platform.survey.codebook import MAX_OPTIONS, MAX_VARIABLES, MIN_OPTIONS
from anes_platform.survey.columns import Column, is_blank
from anes_platform.survey.formats import naming, read_sheet
from anes_platform.survey.guessing import Guess, guess
from anes_platform.survey.reading import ID_HEADERS, require
from anes_platform.yaml_files import dump_yaml

GROUP = "all"
MOST_CATEGORIES = 100
NAMED_COLUMN = re.compile(r"(\w+)=(.+)", re.ASCII)

OPENING = """\
# A draft. The model reads its sentences, questions and labels as they stand, so mend each EDIT.
# Negative codes, SPSS's missing values and labels such as "Refused" were put under `missing`.
# Check those, and move any other code there that is not an answer.
"""
NO_ID = "# EDIT: name the id column as `id: COLUMN`. Without one, rows are numbered from 1.\n"
SETTINGS = f"""
# For weighted results, name the design's columns. `stratum` and `unit` are optional.
# design: {{weight: COLUMN, stratum: COLUMN, unit: COLUMN}}

# prompt:
#   date: November 3, 2020

# EDIT: sort the variables into groups. Each combination of groups is a pool.
groups:
  {GROUP}: Background
"""


class Entry(NamedTuple):
    """A column on its way to being a variable or a topic."""

    name: str
    column: Column
    guess: Guess

    @property
    def title(self) -> str:
        return " ".join(self.column.title.split()) or self.name

    @property
    def is_usable(self) -> bool:
        is_free_text = len(self.guess.codes) > MOST_CATEGORIES and not self.column.labels
        return bool(self.guess.codes or self.guess.unlabelled) and not is_free_text

    @property
    def options(self) -> list[dict[str, Any]]:
        """Codes that share a label make one option."""
        options: dict[str, dict[str, Any]] = {}
        for code, label in self.guess.all_codes.items():
            options.setdefault(label.casefold(), {"label": label, "codes": []})["codes"].append(
                code
            )
        return list(options.values())

    @property
    def suits_a_topic(self) -> bool:
        return not self.guess.is_numeric and MIN_OPTIONS <= len(self.options) <= MAX_OPTIONS


def draft_codebook(
    path: str | Path,
    columns: Sequence[str] = (),
    topics: Sequence[str] = (),
    id_column: str | None = None,
) -> str:
    """Draft the chosen columns, or else all. `NAME=COLUMN` also names a variable or topic."""
    with naming(Path(path)):
        names = read_sheet(Path(path), []).names
        id_column = id_column or next((n for n in names if n.casefold() in ID_HEADERS), None)
        asked = [_split(choice, names) for choice in topics]
        used = {column.casefold() for _, column in asked} | {(id_column or "").casefold()}
        offered = [_split(choice, names) for choice in columns] or [(n, n) for n in names if n]
        chosen = [(name, column) for name, column in offered if column.casefold() not in used]
        if len(chosen) > MAX_VARIABLES:
            raise UserError(
                f"it has {len(chosen):,} columns, and a codebook takes {MAX_VARIABLES} variables. "
                "Choose some with --column."
            )
        wanted = [*filter(None, [id_column]), *(column for _, column in chosen + asked)]
        sheet = read_sheet(Path(path), wanted)
        require(sheet, wanted)
        variables, questions = (
            [Entry(name, sheet.columns[key], guess(sheet.columns[key])) for name, key in pairs]
            for pairs in (chosen, asked)
        )
    heading = dump_yaml({"name": Path(path).stem} | ({"id": id_column} if id_column else {}))
    return (
        OPENING + heading + ("" if id_column else NO_ID) + SETTINGS + _items(variables, questions)
    )


def _split(choice: str, names: Sequence[str]) -> tuple[str, str]:
    """The name and the column."""
    named = None if choice in names else NAMED_COLUMN.fullmatch(choice)
    return (named[1], named[2]) if named else (choice, choice)


def _items(variables: list[Entry], topics: list[Entry]) -> str:
    skipped = [entry.column.name for entry in variables if not entry.is_usable]
    variables = [entry for entry in variables if entry.is_usable]
    suitable = [entry for entry in variables if entry.suits_a_topic]
    note = ""
    if not topics:
        note = "  # EDIT: no --topic was given. List here the questions to predict.\n"
        topics = suitable[-1:] if len(variables) > 1 else []
        variables = [entry for entry in variables if not any(entry is topic for topic in topics)]
    names = iter(_identifiers(entry.name for entry in variables + topics))
    text = "\nvariables:\n"
    text += "".join(f"  # Left out, as empty or free text: {name!r}\n" for name in skipped)
    text += "\n".join(_item(next(names), entry, *_variable(entry)) for entry in variables)
    text += "\ntopics:\n" + note
    return text + "\n".join(_item(next(names), entry, *_topic(entry)) for entry in topics)


def _item(name: str, entry: Entry, fields: dict[str, Any], edits: list[str]) -> str:
    if entry.guess.unlabelled and "range" not in fields:
        edits.append("give each code its label")
    blanks = sorted({text for text in entry.column.texts if text and is_blank(text)})
    if blanks and entry.guess.codes and not entry.column.labels:
        edits.append(f"{' and '.join(blanks)} will be read as blank, unless you list it in `codes`")
    fields = {"column": entry.column.name, **fields, "missing": entry.guess.missing}
    body = dump_yaml({name: {key: value for key, value in fields.items() if value}})
    return indent(f"# EDIT: {'; '.join(edits)}.\n{body}", "  ")


def _variable(entry: Entry) -> tuple[dict[str, Any], list[str]]:
    quoted = entry.title.replace("{", "(").replace("}", ")")
    sentence = f'Your answer to "{quoted}" is: {{answer}}.'
    fields = {"group": GROUP, "description": entry.title, "sentence": sentence}
    edits = ["write the sentence"]
    if not entry.guess.is_numeric:
        return {**fields, "codes": entry.guess.all_codes}, edits
    ends = [entry.guess.unlabelled[0], entry.guess.unlabelled[-1]]
    span = [int(end) if end.is_integer() else end for end in ends]
    edits.append("check that the range holds only answers")
    return {**fields, "range": span, "codes": entry.guess.codes}, edits


def _topic(entry: Entry) -> tuple[dict[str, Any], list[str]]:
    fields: dict[str, Any] = {"question": entry.title, "codes": entry.guess.all_codes}
    edits = ["write the question as it was asked"]
    if len(entry.options) < len(entry.guess.all_codes):
        fields["options"] = entry.options
    if not entry.suits_a_topic:
        edits.append(f"make {MIN_OPTIONS} to {MAX_OPTIONS} `options` of the codes")
    return fields, edits


def _identifiers(names: Iterable[str]) -> list[str]:
    """Distinct names that a codebook accepts."""
    taken: list[str] = []
    for name in names:
        plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
        stem = re.sub(r"\W+", "_", plain.lower()).strip("_")[:40] or "item"
        numbered = (f"{stem}_{number}" for number in count(2))
        taken.append(next(free for free in chain([stem], numbered) if free not in taken))
    return taken
