"""Text files as people save them: each gives the clean file's table, or names the cause."""

import csv
import re

import pytest

from anes_platform.errors import UserError
from anes_platform.survey.codebook import Design
from anes_platform.survey.reading import read_answers, read_survey, why_unweighted

CLEAN = """\
case,wt,region,Age,trust,tax,note
1000,0.827,1,46,1,1,a
1001,1.25,1,-9,2,3,b
1002,,2,80,,2,c
"""
TABLE = {
    "respondent_id": ["1000", "1001", "1002"],
    "Age": [46, -9, 80],
    "trust": [1, 2, None],
    "tax": [1, 3, 2],
    "design_weight": [0.827, 1.25, None],
    "design_stratum": ["1", "1", "2"],
}
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
HEADER, *ROWS = CLEAN.splitlines(keepends=True)


def with_cells(**columns):
    """The clean file with other cells in some columns."""
    rows = list(csv.DictReader(CLEAN.splitlines()))
    for name, cells in columns.items():
        for row, cell in zip(rows, cells, strict=True):
            row[name] = f'"{cell}"'
    return HEADER + "".join(",".join(row.values()) + "\n" for row in rows)


SAME = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN.replace("case", '"case"'),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.strip(),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "decimal commas": GERMAN,
    "sep line": "sep=;\n" + GERMAN,
    "header case": HEADER.upper() + "".join(ROWS),
    "padding": CLEAN.replace(",", " , "),
    "title": "Town poll, wave 2\n" + CLEAN,
    "title and gaps": "\n\nTown poll,,,,,,\n\n" + CLEAN,
    "title and gaps, crlf": ("\nTown poll\n\n" + CLEAN).replace("\n", "\r\n"),
    "header on two lines": CLEAN.replace("note", '"a\nnote"'),
    "empty rows": HEADER + "\n" + ",,,,,,\n".join(ROWS) + "  \n,,\n",
    "index column": "," + HEADER + "".join(f"{n},{row}" for n, row in enumerate(ROWS)),
    "text on two lines": with_cells(note=['one\n""two""', "b", "c"]),
    "inch mark": CLEAN.replace(",a\n", ',5" nail\n'),
    "floats": with_cells(case=["1000.0", "1001.0", "1002.0"], tax=["1.0", "3.00", "2"]),
    "three decimals": with_cells(case=["1000.000", "1001.000", "1002.000"], tax=["1.000", 3, 2]),
    "R's exponents": with_cells(case=["1e+03", 1001, 1002], wt=["8.27e-01", 1.25, "NA"]),
    "thousands in ids": with_cells(case=["1,000", "1,001", "1,002"]),
    "dotted thousands in ids": GERMAN.replace("\n1", "\n1."),
    "spaces for blanks": with_cells(trust=[1, 2, "  "], wt=[0.827, 1.25, "."]),
    "typeset minus": with_cells(Age=[46, "\N{MINUS SIGN}9", 80]),
    "numbered labels": with_cells(tax=["1. Favor", "03. Don't", "(2) Oppose"]),
    "bare labels": with_cells(
        tax=["FAVOR", "Don\u2019t  care, really", "Oppose"],
        trust=["None", "Some", ""],
        Age=[46, "Refused", 80],
    ),
}


@pytest.mark.parametrize("form", SAME)
def test_same_table(poll, write, read, form):
    assert read(write(SAME[form]), poll()).to_pydict() == TABLE


REFUSED = {
    "column tax holds '7' for respondent 1001 and 1 more": with_cells(tax=[1, 7, 7]),
    "column tax holds '1.5' for respondent 1000": with_cells(tax=[1.5, 1, 1]),
    "column Age holds '120' for respondent 1002": with_cells(Age=[46, 50, 120]),
    "holds 'Favour' for respondent 1000": with_cells(tax=["Favour", "Oppose", ""]),
    "holds '2 or so'": with_cells(tax=["2 or so", 1, 1]),
    "may mean code 1 or 2": with_cells(tax=["1. Oppose", 1, 1]),
    "duplicate ids: 3": with_cells(case=["3", "3.0", "4"]),
    "blank in data row 2": with_cells(case=[1, " ", 3]),
    "has lost digits": with_cells(case=["1.23457E+11", 2, 3]),
    "A weight is a number, 0 or more": with_cells(wt=[1, -0.5, 1]),
    "holds 'inf'": with_cells(wt=[1, "inf", 1]),
    "'1,250' in column wt may mean 1.25 or 1250": with_cells(wt=["1,250", 2, 3]),
    "'1.250' in column wt may mean": GERMAN.replace("0,827", "1.250").replace("1,25", "2"),
    "mixes decimal points": with_cells(wt=["0.5", "0,5", 1]),
    "no column tax. Did you mean 'taxes'?": CLEAN.replace("tax", "taxes"),
    "lacks 4 columns: case, Age, trust, tax": "a,b\n1,2\n",
    "2 columns are named tax": CLEAN.replace("note", "tax"),
    "row 4 ('1002,,2,8') has 4 cells, but the header has 7": CLEAN[:-7],
    "has 8 cells": CLEAN.replace("0.827", "0,827"),
    "line 2 has a quote": CLEAN.replace(",a\n", ',"a\n'),
    "line 3 has a quote": CLEAN.replace(",b\n", ',"b\n').replace(",c\n", ',"c\n'),
    "no rows below the header": HEADER,
    "no header line": "",
}


@pytest.mark.parametrize("cause", REFUSED)
def test_refused_with_the_cause(poll, write, read, cause):
    with pytest.raises(UserError, match=f"data.csv: .*{re.escape(cause)}"):
        read(write(REFUSED[cause]), poll())


def test_only_columns_in_use_must_be_utf8(poll, write, read):
    legacy = write(with_cells(note=["café", "b", "c"]), encoding="cp1252")
    assert read(legacy, poll()).to_pydict() == TABLE
    for encoding in ("cp1252", "utf-16"):
        with pytest.raises(UserError, match="Save it as CSV UTF-8"):
            read(write(with_cells(case=["é", "b", "c"]), encoding=encoding), poll())


def test_rows_keep_their_values_when_reordered(poll, write, read):
    table = read(write(HEADER + "".join(reversed(ROWS))), poll())
    assert table.sort_by("respondent_id").to_pydict() == TABLE


def test_text_ids_stay_as_written(poll, write, read):
    ids = ["007", "7", "12e3"]
    assert read(write(with_cells(case=ids)), poll())["respondent_id"].to_pylist() == ids


def test_without_an_id_a_respondent_is_known_by_row(poll, write, read):
    text = HEADER + ROWS[0] + "9,,,,,,silent\n" + ROWS[1]
    assert read(write(text), poll(("id: case\n", "")))["respondent_id"].to_pylist() == ["1", "3"]


def test_topics_not_asked_for_are_not_needed(poll, write):
    table = read_survey(write(CLEAN.replace("tax", "x")), poll(), [], None, False)
    assert table.column_names == ["respondent_id", "Age", "trust"]


def test_an_absent_design_matters_only_when_required(poll, write):
    path, design = write(CLEAN), Design(weight="wt", unit="psu")
    assert "design_weight" not in read_survey(path, poll(), [], design, False).column_names
    with pytest.raises(UserError, match="no column psu"):
        read_survey(path, poll(), [], design, True)


def test_exclusion_columns_are_read_but_not_applied(poll, write, read):
    book = poll(extra="exclude: [{column: note, codes: [2], reason: pilot}]")
    table = read(write(with_cells(note=[5, "2. Pilot wave", ""])), book)
    assert table["note"].to_pylist() == [5, 2, None]
    with pytest.raises(UserError, match="exclusion's `labels`"):
        read(write(with_cells(note=["Main wave", "Pilot wave", ""])), book)


def test_a_label_of_two_codes_is_ambiguous(poll, write, read):
    book = poll(("2: Some", "2: None"))
    assert read(write(with_cells(trust=["1. None", "2. None", ""])), book).to_pydict() == TABLE
    with pytest.raises(UserError, match="may mean code 1 or 2"):
        read(write(with_cells(trust=["None", "None", ""])), book)


@pytest.mark.parametrize(
    ("cells", "codes"),
    [
        ([1, 2, 4], [1, 2, 4]),
        ([0, 1, 2], [1, 2, 3]),
        ([1, 2, "3 or more"], [2, 3, 4]),
        ([1, 2, 2], None),
    ],
)
def test_labels_that_are_numbers(poll, write, read, cells, codes):
    book = poll(("1: None\n      2: Some", "{1: 0, 2: 1, 3: 2, 4: 3 or more}"))
    path = write(with_cells(trust=cells))
    if codes:
        assert read(path, book)["trust"].to_pylist() == codes
    else:
        with pytest.raises(UserError, match="a code or the label of another"):
            read(path, book)


@pytest.mark.parametrize(
    "text",
    [
        "id,answer\n7,1\n8,\n9,2\n",
        "\ufeffAnswer;ID\r\nYes;7,0\r\n ;8,0\r\n2. {no};9,0\r\n",
        "Poll, wave 2\nid,answer\n7,yes\n9,2.0\n",
        "case\tfour-day week\n7\t1\n9\t{No}\n",
        "mode,respondent_id,answer\nweb,7,1\nweb,8,NA\nphone,9,2\n",
    ],
)
def test_answers(write, text):
    assert read_answers(write(text), ["Yes", "{No}"]) == {"7": 0, "9": 1}


SCALE = ["0 - Not at all", *"123456789", "10 - Completely"]


@pytest.mark.parametrize(
    ("cells", "options", "read_as"),
    [
        (["0", "3", "10"], SCALE, [0, 3, 10]),
        (["1", "3", "11"], SCALE, [0, 2, 10]),
        (["4. 3", "10 - Completely"], SCALE, [3, 10]),
        (["3", "10 - Completely"], SCALE, [3, 10]),
        (["1", "2"], ["Keep 2 terms", "Allow 3 terms"], [0, 1]),
        (["1", "2", "3"], ["Never", "1-2 times", "3-5 times", "6 or more"], [0, 1, 2]),
        (["1", "2", "Option 1"], ["Option 1", "Option 2", "Neither 1 nor 2"], [0, 1, 0]),
        (["2", "Favor a 4-day week"], ["Favor a 4-day week", "Oppose a 4-day week"], [1, 0]),
    ],
)
def test_answers_to_options_that_hold_numbers(write, cells, options, read_as):
    text = "id,answer\n" + "".join(f"r{row},{cell}\n" for row, cell in enumerate(cells))
    assert list(read_answers(write(text), options).values()) == read_as


def test_the_absent_part_of_a_design_is_named(write, poll, read):
    rows = "case,Age,trust,tax,wt,region\n1,30,1,1,0.5,2\n"
    assert not why_unweighted(read(write(rows), poll()))
    assert "the design's wt." in why_unweighted(read(write(rows.replace("wt", "w")), poll()))


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("id,answer\n7,0\n8,1\n", ["Yes", "No"], "holds '0' for respondent 7.*1. Yes; 2. No"),
        ("7,Yes\n8,No\n", ["Yes", "No"], "first line is data"),
        ("r7,1\nr8,2\n", ["Yes", "No"], "first line is data"),
        ("id,answer\n7,1\n7,2\n", ["Yes", "No"], "duplicate ids: 7"),
        ("id,answer\n7,\n", ["Yes", "No"], "column answer is empty"),
        ("id,q1,q2\n7,1,1\n", ["Yes", "No"], "Name one `id` and one `answer`"),
        ("id,answer\n7,1\n8,2\n", ["0", "1", "2"], "a code or the label of another"),
        ("id,answer\n7,1\n8,6\n", ["Never", "1-2 times", "3-5 times", "6 or more"], "holds '6'"),
        ("id,answer\n7,4\n8,5\n", ["1 day", "2 days", "3 to 4 days", "5 or more"], "holds '5'"),
        ("id,answer\n7,Yes\n8,9\n", ["Yes", "No", "Only under 9"], "holds '9'"),
        ("id,answer\n7,3\n8,10\n", SCALE, "3 in column answer may be a code.*'4. 3'"),
        ("id,answer\n7,1\n8,3\n", ["0", "1", "2", "3 or more"], "a code or the label"),
        ("id,answer\n7,1\n8,2\n", ["Never (0)", "Rarely (1)", "Often (2)"], "'2. Rarely"),
        ("id,answer\n7,Keep 2 terms\n8,2\n", ["Keep 2 terms", "Allow 3"], "a code or the label"),
    ],
)
def test_answers_refused(write, text, options, cause):
    with pytest.raises(UserError, match=cause):
        read_answers(write(text), options)
