import re

import pytest

from anes_platform.llm.prompts import selection_request, system_message, user_message
from anes_platform.survey.loading import load_codebook

BOOK = load_codebook("anes2020")
GUNS = BOOK.topics["gun_regulation"]
GUN_OPTIONS = [option.label for option in GUNS.options]


def words(text):
    """Without the differences of typesetting."""
    return re.findall(r"[\w.?:()]+", text)


@pytest.fixture
def appendix(shared):
    paper = shared("reference/paper.txt").read_text(encoding="utf-8")
    return lambda number: re.search(rf"^Appendix A\.{number}\..*\n\n(.*)", paper, re.M)[1]


def test_the_survey_prompt_is_the_papers(appendix):
    opening, rest = appendix(6).split("Racially")
    backstory, question = rest.split("Question:")
    assert words(system_message(BOOK, [])) == words(opening)
    assert words(user_message(BOOK, GUNS.question, GUN_OPTIONS)) == words("Question:" + question)
    ours = [variable.describe(min(variable.codes)) for variable in BOOK.variables.values()]
    assert len(" ".join(ours)) == pytest.approx(len(backstory), rel=0.1)


@pytest.mark.parametrize(("number", "one_per_group"), [(3, True), (4, False)])
def test_the_selection_prompts_are_the_papers(appendix, number, one_per_group):
    paper = appendix(number)
    for theirs, ours in {
        "muslins": "muslims",
        "discrimination_woman": "women_discrimination",
        "Number of children": "Number of children in the household",
        "three groups": "3 groups",
    }.items():
        paper = paper.replace(theirs, ours)
    assert words(selection_request(BOOK, "gun_regulation", "D+A+M", one_per_group).text) == words(
        paper
    )


def test_a_selection_lists_only_the_pools_variables():
    request = selection_request(BOOK, "gun_regulation", "D+M", False)
    assert [len(group) for group in request.groups] == [9, 9]
    listed = re.findall(r"^([a-z_]+): ", request.text, re.M)
    assert listed == BOOK.pool_variables("D+M") == [*request.groups[0], *request.groups[1]]


def test_users_text_stays_text():
    question, options = "Is {options} <b>{0}</b> \\1?", ["{label}", "=1+1 'x'"]
    assert user_message(BOOK, question, options) == (
        f"Question: {question}\nAnswer choices:\n(1) {{label}}\n(2) =1+1 'x'\nMy answer is"
    )
    assert system_message(BOOK, ["A {date}.", "B."]).endswith("more.\nA {date}.\nB.")


def extended(folder, prompt):
    (folder / "book.yaml").write_text(f"extends: anes2020\nprompt:\n{prompt}", encoding="utf-8")
    return load_codebook(folder / "book.yaml")


def test_another_language(tmp_path):
    book = extended(
        tmp_path,
        """
  date: 2024年5月1日
  system: |
    今天是{date}。
    {backstory}
  user: "问题 {question}\\n{options}"
  option: "{number}、{label}"
""",
    )
    assert system_message(book, ["你是男性。"]) == "今天是2024年5月1日。\n你是男性。"
    assert user_message(book, "好吗", ["好", "不好"]) == "问题 好吗\n1、好\n2、不好"


def test_without_a_date_its_sentence_is_left_out(tmp_path):
    message = system_message(extended(tmp_path, "  date: null"), ["You are 40."])
    assert message.startswith("Roleplay the person below. When questioned")
