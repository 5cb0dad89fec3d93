import re
from pathlib import Path

import pandas as pd
import pyreadstat
import pytest

from anes_platform.errors import UserError
from anes_platform.survey.drafting import draft_codebook
from anes_platform.survey.loading import load_codebook

DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture
def drafted(write, read):
    """The loaded draft, and the file as read with it."""

    def draft(path, *arguments):
        book = load_codebook(write(draft_codebook(path, *arguments), "draft.yaml"))
        return book, read(path, book).to_pydict()

    return draft


def test_a_labelled_file_gives_its_labels(tmp_path, drafted):
    frame = pd.DataFrame(
        {"ID": range(30), "age": [*range(20, 48), 80, 999], "q1": [1, 2, 3, 8, -1] * 6}
    )
    pyreadstat.write_sav(
        frame,
        tmp_path / "poll.sav",
        column_labels={"age": "Age in {years}", "q1": 'Q1: is "tax" <b>fair</b>? #1'},
        variable_value_labels={
            "age": {80: "80. 80 or older"},
            "q1": {1: "Yes", 2: "No", 3: "No", 8: "Don't know"},
        },
        missing_ranges={"age": [999]},
    )
    book, table = drafted(tmp_path / "poll.sav", ["AGE"], ["fair_tax=q1"])
    age, topic = book.variables["age"], book.topics["fair_tax"]
    assert book.id == "ID"
    assert (age.range, age.codes, list(age.missing)) == ((20, 47), {80: "80 or older"}, [999])
    assert topic.question == 'Q1: is "tax" <b>fair</b>? #1'
    assert [(o.label, o.codes) for o in topic.options] == [("Yes", [1]), ("No", [2, 3])]
    assert topic.missing == {-1: "Missing", 8: "Don't know"}
    assert table["q1"] == frame["q1"].tolist()


def test_labels_in_a_text_file(write, drafted):
    text = (
        "Umfrage\n"
        "Größe (m);kids;mood;empty;view;Antwort\n"
        "1,8;0;-1;;2. Oppose;=Ja\n"
        "1,65;3 or more;0;;-9. Refused;Nein\n"
        "1,7;2;1;;1. Favor;Refused\n"
    )
    book, table = drafted(write(text))
    assert list(book.variables) == ["groe_m", "kids", "mood", "view"]
    assert table["Größe (m)"] == [1.8, 1.65, 1.7]
    assert book.variables["kids"].codes == {0: "0", 2: "2", 3: "3 or more"}
    assert list(book.variables["mood"].codes) == [-1, 0, 1]
    assert (table["view"], book.variables["view"].missing) == ([2, -9, 1], {-9: "Refused"})
    topic = book.topics["antwort"]
    assert [(topic.codes | topic.missing)[c] for c in table["Antwort"]] == [
        "=Ja",
        "Nein",
        "Refused",
    ]


def test_names_are_made_distinct_and_free_text_is_left_out(write, drafted):
    rows = "".join(f"{n % 2},{n % 3},said {n},{n % 2}\n" for n in range(150))
    book, _ = drafted(write("年龄,性别,comment,q\n" + rows), [], ["q"])
    assert list(book.variables) == ["item", "item_2"]


def test_a_topic_is_kept_out_of_the_backstory(write, drafted):
    book, _ = drafted(write("a,b\n1,1\n2,2\n"), ["a", "view=B"], ["b"])
    assert (list(book.variables), list(book.topics)) == (["a"], ["b"])


def test_unknown_and_too_many_columns(write):
    with pytest.raises(UserError, match=r"no column agee\. Did you mean .age."):
        draft_codebook(write("age,q\n1,2\n"), ["agee"], ["q"])
    wide = ",".join(f"v{n}" for n in range(1771)) + "\n" + ",".join("1" * 1771)
    with pytest.raises(UserError, match="Choose some with --column"):
        draft_codebook(write(wide))


def test_the_whole_2016_extract_drafts_to_the_bundled_codes(shared, drafted):
    book, _ = drafted(shared("data/anes2016_extract.csv"), [], ["V161187"], "V160001")
    bundled = load_codebook("anes2016")
    assert book.variables["v161267"].range == bundled.variables["age"].range
    assert book.variables["v161126"].codes.keys() == bundled.variables["ideology"].codes.keys()
    assert book.topics["v161187"].codes.keys() == bundled.topics["gun_regulation"].codes.keys()


def test_the_tutorials_codebook_is_part_of_the_bundled_one(shared, write, read):
    page = (DOCS / "tutorial-anes2016.md").read_text(encoding="utf-8")
    text = re.search(r"```yaml\n(name:.*?)```", page, re.S)[1]
    book, bundled = load_codebook(write(text, "codebook.yaml")), load_codebook("anes2016")
    for name, variable in book.variables.items():
        for code in variable.codes:
            assert variable.describe(code) == bundled.variables[name].describe(code)
    for name, topic in book.topics.items():
        assert topic.options == bundled.topics[name].options
    path = shared("data/anes2016_extract.csv")
    table = read(path, book)
    assert table == read(path, bundled).select(table.column_names)


def test_a_category_that_reads_as_blank_is_pointed_out(write):
    draft = draft_codebook(write("id,job,tax\n1,Clerk,1\n2,N/A,2\n3,Nurse,1\n"))
    assert draft.count("N/A will be read as blank") == 1
