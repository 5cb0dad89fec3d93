import pytest

from anes_platform.survey.loading import load_codebook
from anes_platform.survey.reading import read_survey

POLL = """\
name: Town poll
id: case
design: {weight: wt, stratum: region}
missing:
  -9: Refused
groups:
  D: Demographic
  A: Attitudes
variables:
  age:
    column: Age
    group: D
    description: Age
    range: [18, 99]
    sentence: You are {answer} years old.
  trust:
    column: trust
    group: A
    description: Trust in the council
    codes:
      1: None
      2: Some
    sentence: "Your trust in the council: {answer}."
topics:
  tax:
    column: tax
    question: Do you favor the tax?
    codes:
      1: Favor
      2: Oppose
      3: Don't care, really
"""


@pytest.fixture
def poll(tmp_path):
    """Load a small codebook, after replacing pieces of its text."""

    def load(*changes, extra=""):
        text = POLL + extra
        for old, new in changes:
            assert old in text
            text = text.replace(old, new, 1)
        (tmp_path / "poll.yaml").write_text(text, encoding="utf-8")
        return load_codebook(tmp_path / "poll.yaml")

    return load


@pytest.fixture
def write(tmp_path):
    def save(text, name="data.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


@pytest.fixture(scope="session")
def read():
    """Read every topic, and the design if the file has it."""
    return lambda path, book: read_survey(path, book, list(book.topics), book.design, False)


@pytest.fixture(scope="session")
def anes2020():
    return load_codebook("anes2020")
