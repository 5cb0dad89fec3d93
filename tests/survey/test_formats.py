"""Every format gives the table that pandas reads from the clean CSV."""

import json
import zipfile

import pandas as pd
import pyreadstat
import pytest

from anes_platform.errors import UserError
from anes_platform.survey import limits
from anes_platform.survey.loading import BUNDLED, load_codebook
from anes_platform.survey.reading import read_answers
from anes_platform.survey.synthetic import write_synthetic

WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "tsv": lambda frame, path: frame.to_csv(path, sep="\t"),
    "txt": lambda frame, path: frame.to_csv(path, sep=";", decimal=",", index=False),
    "csv.zip": lambda frame, path: frame.to_csv(path, index=False),
    "parquet": lambda frame, path: frame.to_parquet(path),
    "dta": lambda frame, path: frame.rename(columns=str.lower).to_stata(path, version=118),
    "SAV": pyreadstat.write_sav,
    "zsav": lambda frame, path: pyreadstat.write_sav(frame, path, compress=True),
}
BINARY = ["csv.zip", "parquet", "dta", "SAV"]
SMALL = pd.DataFrame(
    {"case": ["a", "b", "c"], "Age": [46, 99, 80], "trust": [1, 2, 8], "tax": [2, 1, -9]}
)


@pytest.fixture(scope="module")
def frame(tmp_path_factory):
    path = tmp_path_factory.mktemp("formats") / "clean.csv"
    write_synthetic(path, rows=200)
    return pd.read_csv(path)


def assert_same(table, frame, book):
    got = table.to_pandas()
    assert got["respondent_id"].tolist() == frame[book.id].astype(str).tolist()
    for item in [*book.variables.values(), *book.topics.values(), *book.exclude]:
        assert got[item.column].tolist() == frame[item.column].tolist(), item.column
    if book.design.weight in frame:
        assert got["design_weight"].equals(frame[book.design.weight])
        assert got["design_unit"].astype(float).equals(frame[book.design.unit].astype(float))


@pytest.mark.parametrize("ending", WRITERS)
def test_formats_agree(tmp_path, frame, anes2020, read, ending):
    WRITERS[ending](frame, tmp_path / f"data.{ending}")
    assert_same(read(tmp_path / f"data.{ending}", anes2020), frame, anes2020)


@pytest.mark.parametrize("form", ["codes", "numbered", "bare"])
@pytest.mark.parametrize("name", BUNDLED)
def test_real_extracts_as_codes_or_labels(tmp_path, shared, read, name, form):
    book, path = load_codebook(name), shared(f"data/{name}_extract.csv")
    clean = pd.read_csv(path)
    if form != "codes":
        exported = clean.copy()
        for column, about in json.loads(shared(f"data/{name}_labels.json").read_text()).items():
            labels = {
                int(code): label if form == "numbered" else label.split(". ", 1)[1]
                for code, label in about["value_labels"].items()
            }
            exported[column] = clean[column].astype(object).replace(labels)
        exported.to_csv(path := tmp_path / "labels.csv", index=False)
    if form == "bare" and name == "anes2016":  # -9 and -2 both read "Missing"
        race = book.variables["race"].column
        clean[race] = clean[race].replace(-2, -9)
    assert_same(read(path, book), clean, book)


@pytest.mark.parametrize("write_labelled", [pyreadstat.write_dta, pyreadstat.write_sav])
@pytest.mark.parametrize("name", BUNDLED)
def test_real_extracts_with_value_labels(tmp_path, shared, read, name, write_labelled):
    book, clean = load_codebook(name), pd.read_csv(shared(f"data/{name}_extract.csv"))
    labels = {
        column: {int(code): label for code, label in about["value_labels"].items()}
        for column, about in json.loads(shared(f"data/{name}_labels.json").read_text()).items()
    }
    path = tmp_path / f"a.{write_labelled.__name__[-3:]}"
    write_labelled(clean, path, variable_value_labels=labels)
    assert_same(read(path, book), clean, book)


def official_zip(path, frame, version):
    filler = {
        f"V9{n:05}": ["-1", " ", "some, text", "2"][n % 4] for n in range(1771 - frame.shape[1])
    }
    wide = pd.concat([frame.assign(version=version), pd.DataFrame(filler, frame.index)], axis=1)
    assert wide.shape[1] == 1771
    text = wide.to_csv(index=False, na_rep=" ", lineterminator="\r\n")
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("codebook.pdf", b"%PDF-1.7")
        archive.writestr("readme.txt", "About the data")
        archive.writestr("__MACOSX/._data.csv", b"\0")
        archive.writestr("anes_timeseries_2020_csv.csv", text.encode("utf-8-sig"))
    return path


def test_the_official_zip_is_read_for_the_columns_in_use(tmp_path, frame, anes2020, read):
    table = read(official_zip(tmp_path / "a.zip", frame, "ANES2020TimeSeries_20220210"), anes2020)
    assert table.num_columns == 1 + 25 + 10 + 1 + 3
    assert_same(table, frame, anes2020)


def test_the_preliminary_release_is_refused_before_anything_else(tmp_path, frame, anes2020, read):
    fewer = frame.drop(columns="V202257")
    with pytest.raises(UserError, match=r"preliminary release.*different questions"):
        read(official_zip(tmp_path / "a.zip", fewer, "ANES2020TimeSeries_20210324"), anes2020)


def test_spss_user_missing_values(tmp_path, poll, read):
    declared = {"Age": [99], "trust": [{"lo": 7, "hi": 9}], "tax": [-9]}
    pyreadstat.write_sav(SMALL, tmp_path / "a.sav", missing_ranges=declared)
    assert read(tmp_path / "a.sav", poll()).to_pydict() == {
        "respondent_id": ["a", "b", "c"],
        "Age": [46, None, 80],
        "trust": [1, 2, None],
        "tax": [2, 1, -9],
    }


def test_stata_shared_labels_and_lettered_missing_values(tmp_path, poll, read):
    pyreadstat.write_dta(
        SMALL.assign(trust=[1, 2, "a"]),
        tmp_path / "a.dta",
        variable_value_labels={"trust": {1: "Little", 2: "Little", "a": "Refused"}},
        missing_user_values={"trust": ["a"]},
    )
    assert read(tmp_path / "a.dta", poll())["trust"].to_pylist() == [1, 2, None]


@pytest.mark.parametrize("ending", ["dta", "parquet"])
def test_factors_are_read_by_label_not_by_position(tmp_path, poll, read, ending):
    factors = SMALL.drop(columns="case").assign(
        Age=pd.Categorical(["46", "99", "80"]),
        trust=pd.Categorical(["2. Some", "1. None", None]),
        tax=pd.Categorical(["Oppose", "Favor", "Favor"], ["Refused", "Oppose", "Favor"]),
    )
    WRITERS[ending](factors, path := tmp_path / f"a.{ending}")
    table = read(path, poll(("id: case\n", ""))).to_pydict()
    assert (table["Age"], table["trust"], table["tax"]) == ([46, 99, 80], [2, 1, None], [2, 1, 1])


def test_answers_in_a_labelled_file(tmp_path):
    answers = pd.DataFrame({"id": [7, 8], "answer": [0, 1]})
    labels = {"answer": {0: "No", 1: "Yes"}}
    pyreadstat.write_sav(answers, tmp_path / "a.sav", variable_value_labels=labels)
    assert read_answers(tmp_path / "a.sav", ["No", "Yes"]) == {"7": 0, "8": 1}


@pytest.mark.parametrize("ending", ["parquet", "SAV"])
def test_long_ids_and_empty_columns(tmp_path, poll, read, ending):
    data = SMALL.assign(case=[10.0**15 + n for n in range(3)], trust=None)
    WRITERS[ending](data, path := tmp_path / f"a.{ending}")
    table = read(path, poll()).to_pydict()
    assert (table["respondent_id"][1], table["trust"]) == ("1000000000000001", [None] * 3)


@pytest.mark.parametrize("ending", BINARY)
def test_a_file_cut_short_is_refused(tmp_path, frame, anes2020, read, ending):
    WRITERS[ending](frame, path := tmp_path / f"data.{ending}")
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    with pytest.raises(UserError, match="damaged"):
        read(path, anes2020)


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        (["a.csv", "b.dta"], "several data files"),
        (["a.pdf"], "no data file"),
        (["a.xlsx"], "CSV UTF-8"),
    ],
)
def test_a_zip_must_hold_one_data_file(tmp_path, poll, read, members, cause):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for member in members:
            archive.writestr(member, "x")
    with pytest.raises(UserError, match=cause):
        read(tmp_path / "a.zip", poll())


def test_workbooks_and_absent_files(tmp_path, write, poll, read):
    with pytest.raises(UserError, match="Save the sheet that holds the data as CSV"):
        read(write("PK", "a.xlsx"), poll())
    with pytest.raises(UserError, match=r"absent\.csv: there is no such file"):
        read(tmp_path / "absent.csv", poll())


@pytest.mark.parametrize("ending", BINARY)
@pytest.mark.parametrize(
    ("limit", "most", "unit"),
    [("MAX_ROWS", 199, "rows"), ("MAX_COLUMNS", 40, "columns"), ("MAX_BYTES", 15_000, "bytes")],
)
def test_limits(tmp_path, monkeypatch, frame, anes2020, read, ending, limit, most, unit):
    WRITERS[ending](frame, path := tmp_path / f"data.{ending}")
    monkeypatch.setattr(limits, limit, most)
    with pytest.raises(UserError, match=f"over the limit of {most:,} {unit}"):
        read(path, anes2020)


@pytest.mark.parametrize("ending", ["dta", "parquet"])
def test_single_precision_numbers_read_as_they_were_typed(tmp_path, poll, read, ending):
    frame = pd.DataFrame({"id": [123456792, 2], "Age": [18.3, 44.16], "trust": 1, "tax": 1})
    single, path = frame.astype("float32"), tmp_path / f"data.{ending}"
    single.to_stata(path) if ending == "dta" else single.to_parquet(path)
    table = read(path, poll(("[18, 99]", "[18.3, 99]"), ("id: case", "id: id")))
    assert table["Age"].to_pylist() == [18.3, 44.16]
    assert table["respondent_id"].to_pylist() == ["123456792", "2"]


def test_spss_user_missing_text_is_a_blank(tmp_path, poll, read):
    frame = pd.DataFrame({"case": [1, 2], "Age": 30, "trust": 1, "tax": ["Oppose", "X"]})
    pyreadstat.write_sav(frame, tmp_path / "data.sav", missing_ranges={"tax": ["X"]})
    assert read(tmp_path / "data.sav", poll())["tax"].to_pylist() == [2, None]
