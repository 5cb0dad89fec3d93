import json
import re
from pathlib import Path

import pytest

from anes_platform.errors import UserError
from anes_platform.survey.codebook import Codebook
from anes_platform.survey.loading import BUNDLED, load_codebook

TRUST_SENTENCE = 'sentence: "Your trust in the council: {answer}."'
MANY_CODES = "".join(f"      {code}: Answer {code}\n" for code in range(4, 22))


@pytest.mark.parametrize("name", BUNDLED)
def test_bundled_labels_are_the_surveys_own(shared, name):
    book = load_codebook(name)
    official = json.loads(shared(f"data/{name}_labels.json").read_text())
    for item in [*book.variables.values(), *book.topics.values()]:
        labels = {
            int(code): label.split(". ", 1)[1].strip()
            for code, label in official[item.column]["value_labels"].items()
        }
        ours = item.codes | item.missing
        assert set(item.codes) <= set(labels)
        assert all(code >= 0 for code in item.codes)
        for code, label in labels.items():
            is_cut = len(f"{code}. {label}") == 80
            assert ours[code].startswith(label) if is_cut else ours[code] == label


def test_anes2020_questions_are_the_surveys_own(shared, anes2020):
    entries = shared("data/anes2020_codebook_entries.txt").read_text(encoding="utf-8")

    def letters(text):
        return re.sub(r"[^a-z]", "", text.lower())

    for topic in anes2020.topics.values():
        entry = re.search(rf"^{topic.column}\s(.*?)Value Labels", entries, re.S | re.M)[1]
        assert letters(topic.question) in letters(entry)


def test_anes2020_follows_the_protocol(shared, anes2020):
    protocol = shared("reference/PROTOCOL.md").read_text(encoding="utf-8")
    variables = [
        (group, *pair.split())
        for group, pairs in re.findall(r"^\| ([DAM]), \w+ \| (.*) \|$", protocol, re.M)
        for pair in pairs.split(", ")
    ]
    assert [(v.group, name, v.column) for name, v in anes2020.variables.items()] == variables
    topics = re.findall(r"^\| (\w+) \| (V\d+) \|", protocol, re.M)
    assert [(name, topic.column) for name, topic in anes2020.topics.items()] == topics


def test_anes2020_pools_and_recodes(anes2020):
    assert anes2020.pool_names == ["D", "A", "M", "D+A", "D+M", "A+M", "D+A+M"]
    options = {
        name: {option.label: option.codes for option in topic.options}
        for name, topic in anes2020.topics.items()
    }
    assert options["climate_change"] == {"Not at all": [1], "A little": [2, 3], "A lot": [4, 5]}
    assert options["current_economy"] == {
        "Good": [1, 2],
        "Neither good nor bad": [3],
        "Bad": [4, 5],
    }
    assert options["race_diversity"] == {"Better": [1], "Worse": [2], "Makes no difference": [3]}


def test_every_anes2020_answer_has_its_own_second_person_sentence(anes2020):
    for variable in anes2020.variables.values():
        sentences = {variable.describe(float(code)) for code in variable.codes}
        assert len(sentences) == len(variable.codes)
        assert all(re.fullmatch(r"[^{}]*\b[Yy]our?\b[^{}]*\.", text) for text in sentences)
    age = anes2020.variables["age"]
    assert age.describe(42.0) == "You are 42 years old."
    assert age.describe(80.0) == "You are 80 years old or older."


def test_a_loaded_codebook_validates_to_itself(anes2020):
    assert Codebook.model_validate(anes2020.model_dump()) == anes2020


def test_an_items_own_code_beats_a_shared_missing_code(poll):
    book = poll(("-9: Refused", "-9: Refused\n  3: Don't know"))
    assert book.variables["trust"].missing == {-9: "Refused", 3: "Don't know"}
    assert book.topics["tax"].missing == {-9: "Refused"}


def test_listed_pools_take_the_groups_order(poll):
    assert poll(extra="pools: [A, A + D]").pool_names == ["A", "D+A"]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("column: tax", "column: AGE", "line 26, at topics.tax.column: AGE is also the variable"),
        ("  tax:", "  Trust:", "topics.Trust: another variable or topic has this name"),
        ("  tax:", "  tax/rate:", "letters, digits and underscores"),
        ("  A: Att", "  d: Att", "groups.d: another group has this key"),
        ("group: A", "group: a", "variables.trust.group: unknown group 'a'. Did you mean 'A'?"),
        ("group: A", "group: D", "groups.A: no variable is in this group"),
        ("groups:", "pools: [D+X]\ngroups:", "pools.0: unknown group 'X'"),
        ("column: trust", "column: age", "spelt Age elsewhere"),
        ("column: trust", "column: design_weight", "reserved"),
        ("    range: [18, 99]\n", "", "give its `codes`, or a `range"),
        ("[18, 99]", "[99, 18]", "lowest value first"),
        ("-9: Refused", "99: Refused", "missing code 99 lies in this range"),
        ("{answer} years", "{age} years", "unknown placeholder {age}"),
        ("{answer} years", "some years", "{answer} is missing"),
        (TRUST_SENTENCE, "sentences: {1: You don't.}", "code 2 has no sentence"),
        (TRUST_SENTENCE, TRUST_SENTENCE + "\n    phrases: {7: x}", "7 is not under `codes`"),
        ("question:", "missing: {3: Unsure}\n    question:", "under `codes` too"),
        ("question:", "qeustion:", "Did you mean 'question'?"),
        ("2: Oppose", "2: favor", "two options read 'favor'"),
        ("      2: Oppose\n      3: Don't care, really\n", "", "2 to 20 options, not 1"),
        ("really\n", "really\n" + MANY_CODES, "2 to 20 options, not 21"),
        (
            "question:",
            "options: [{label: a, codes: [1]}, {label: b, codes: [2]}]\n    question:",
            "code 3 is in 0 options",
        ),
        (
            "question:",
            "options: [{label: a, codes: [1, 2]}, {label: b, codes: [2, 3]}]\n    question:",
            "code 2 is in 2 options",
        ),
        ("groups:", "prompt: {user: '{qestion} {options}'}\ngroups:", "Did you mean 'question'?"),
        ("groups:", "prompt: {system: Be them.}\ngroups:", "prompt.system: the placeholder {back"),
        ("groups:", "prompt: {system: '{date} {backstory}'}\ngroups:", "Give `date`"),
    ],
)
def test_mistakes(poll, old, new, expected):
    with pytest.raises(UserError, match=re.escape(expected)):
        poll((old, new))


def test_extending_changes_only_what_is_named(write, anes2020):
    text = """
extends: anes2020
prompt: {date: today}
design: {weight: w}
variables:
  occupation: null
  gender:
    phrases: {1: male}
  party:
    {column: pid3, group: A, description: Party, sentence: 'You are {answer}.', codes: {1: D, 2: R}}
topics:
  voted: {column: vote, question: "Did you vote?", codes: {1: Yes, 2: No}}
"""
    book = load_codebook(write(text, "mine.yaml"))
    *bundled, added = book.topics.values()
    assert bundled == list(anes2020.topics.values())
    assert [option.label for option in added.options] == ["Yes", "No"]
    assert (added.title, added.missing[-9]) == ("Voted", "Refused")
    assert list(book.variables) == [name for name in anes2020.variables if name != "occupation"]
    gender = book.variables["gender"]
    assert [gender.describe(1), gender.describe(2)] == ["You are male.", "You are a woman."]
    assert book.variables["party"].describe(1) == "You are D."
    assert (book.prompt.date, book.prompt.population) == ("today", anes2020.prompt.population)
    assert book.design.stratum is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("extends: anes2021", "line 1, at extends: 'anes2021' is not a bundled codebook"),
        ("extends: anes2020\nvariables:\n  ocupation: null", "line 3.*Did you mean 'occupation'"),
        ("extends: anes2020\ntopics:\n  gender_role:\n    column: V201600", "line 4.*answer away"),
    ],
)
def test_mistakes_in_an_extension_point_into_the_users_file(write, text, expected):
    with pytest.raises(UserError, match=f"mine.yaml, {expected}"):
        load_codebook(write(text, "mine.yaml"))


def test_unknown_codebook():
    with pytest.raises(UserError, match="Did you mean 'anes2016'"):
        load_codebook("anes_2016")


def test_the_manuals_examples_load(write):
    page = (Path(__file__).parents[2] / "docs" / "codebooks.md").read_text(encoding="utf-8")
    examples = re.findall(r"```yaml\n(.*?)```", page, re.S)
    added, translated = (load_codebook(write(text, "example.yaml")) for text in examples)
    assert (len(added.variables), len(added.topics)) == (24, 11)
    assert translated.prompt.user.startswith("Pergunta")


def test_one_bundled_code_can_be_made_missing(write):
    change = "{codes: {99: null}, sentences: {99: null}, missing: {99: No view}}"
    own = load_codebook(write(f"extends: anes2020\nvariables:\n  ideology: {change}", "own.yaml"))
    assert list(own.variables["ideology"].codes) == [1, 2, 3, 4, 5, 6, 7]
    assert own.variables["ideology"].missing[99] == "No view"
