"""A question of the user's own."""

import shutil

import numpy as np
import pandas as pd
import pytest

from anes_platform import api
from anes_platform.errors import UserError
from anes_platform.pipeline.plan import Plan
from anes_platform.pipeline.provenance import omissions
from anes_platform.study import Study
from tests.harness import anes, configure, make_study, mock_model, values
from tests.llm.mock_server import expected


def test_markup_stays_text_and_the_range_is_the_models_measured_error(finished_study):
    overall = api.sql(finished_study, "from question_estimates where subgroup = 'everyone'")
    assert set(overall.question) == {'Is a <b>"four-day"</b> week {good}?'}
    assert overall.option_label.tolist() == ["=Favor", "Oppose & {more} $x$"]
    assert overall.estimate.isna().all()
    (worst,) = values(
        finished_study,
        """select max(abs(simulated - actual_share)) from answer_shares
        where (predictor, variables, pool, weighting) = ('mock', 'all', 'D+A+M', 'survey')""",
    )
    np.testing.assert_allclose(overall.simulated_high, np.minimum(overall.simulated + worst, 1))
    assert "Is a &lt;b&gt;" in (finished_study / "report.html").read_text()


def test_a_studys_own_topic_gives_its_stored_shares_and_real_answers_correct_them(study, server):
    topic = Study.open(study).codebook.topics["gun_regulation"]
    options = [option.label for option in topic.options]
    real = api.sql(
        study,
        """select respondent_id, actual, weight
        from predictions join respondents using (respondent_id)
        where predictor = 'marginal' and topic = 'gun_regulation' order by all""",
    ).sample(60, random_state=0)
    real[["respondent_id", "actual"]].to_csv(study / "answers.csv", index=False)

    shares = api.ask(study, topic.question, options, by="age", answers=study / "answers.csv")
    overall = shares[shares.subgroup == "everyone"]
    humans = real.groupby("actual").weight.sum().reindex([1, 2, 3], fill_value=0)
    np.testing.assert_allclose(overall.humans_estimate, humans / humans.sum())
    assert overall.estimate.between(overall.ci_low, overall.ci_high).all()
    assert shares.subgroup.nunique() == 5
    assert shares[shares.option == 1].n.sum() == 2 * 120


def test_with_no_topic_measured_the_error_is_unknown(tmp_path, server):
    folder = make_study(tmp_path, models=[mock_model(server)], respondents=20)
    printed = anes("ask", folder, "Tea?", "--option", "Yes", "--option", "No").stdout
    assert "simulated, not measured" in printed
    assert "error is unknown" in printed
    assert api.sql(folder, "from question_estimates").simulated_low.isna().all()


def test_a_question_follows_the_study_when_it_changes(study):
    configure(study, respondents=125)
    with pytest.raises(UserError, match="out of date"):
        api.ask(study, "Tea?", ["Yes", "No"])
    anes("run", study)
    assert values(study, "select max(n) from question_estimates") == [125]


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        ({"options": ["Yes"]}, "2 to 20"),
        ({"options": ["Yes", "yes "]}, "text of its own"),
        ({"by": "prty"}, "party"),
        ({"pool": "M"}, "pool"),
        ({"model": "mok"}, "mock"),
        ({"answers": "strangers.csv"}, "nobody1"),
        ({"options": "Yes"}, "`options`"),
        ({"options": [1, 2]}, "`options`"),
        ({"by": ["age", "party"]}, "`by`"),
        ({"answers": pd.DataFrame()}, "`answers`"),
    ],
)
def test_a_mistaken_question_is_refused_and_not_kept(study, monkeypatch, mistake, words):
    monkeypatch.chdir(study)
    pd.DataFrame({"id": ["nobody1"], "answer": ["Yes"]}).to_csv("strangers.csv", index=False)
    with pytest.raises(UserError, match=words):
        api.ask(study, "Tea?", **{"options": ["Yes", "No"], **mistake})
    assert len(list((study / "questions").iterdir())) == 1


def test_asking_again_after_a_new_sentence_gives_the_new_shares(tmp_path, server):
    folder = make_study(tmp_path, models=[mock_model(server)], respondents=2, pools=["D"])
    api.ask(folder, "Tea?", ["Yes", "No"])
    (folder / "own.yaml").write_text("extends: anes2020\nvariables: {age: {sentence: '{answer}!'}}")
    configure(folder, codebook="own.yaml")
    asked = len(server.requests)
    shares = api.ask(folder, "Tea?", ["Yes", "No"])
    prompts = {
        tuple(message["content"] for message in request["messages"])
        for request in server.requests[asked:]
        if request.get("logprobs")
    }
    low, high = sorted(expected(*prompt)[0] for prompt in prompts)
    assert low <= shares.simulated[0] <= high
    assert "!" in values(folder, "select value from provenance where name = 'sentences age'")[0]


def test_new_real_answers_supersede_old_ones_and_a_group_may_be_called_everyone(tmp_path, server):
    variable = "{column: V201600, group: D, description: Sex, sentence: 'You are {answer}.'"
    own = (
        f"extends: anes2020\nvariables:\n  gender: {variable}, codes: {{1: everyone, 2: nobody}}}}"
    )
    (tmp_path / "own.yaml").write_text(own)
    small = {"respondents": 20, "pools": ["D"], "codebook": "own.yaml"}
    folder = make_study(tmp_path, models=[mock_model(server)], **small)
    people = Plan(Study.open(folder)).samples.people
    for answer, by in ("Yes", "gender"), ("No", None):
        pd.DataFrame({"id": people.ids[people.scored], "answer": answer}).to_csv(folder / "a.csv")
        api.ask(folder, "Tea?", ["Yes", "No"], by=by, answers=folder / "a.csv")
    yes = api.sql(folder, "from question_estimates where option = 1 order by subgroup_position")
    assert yes.subgroup.tolist() == ["everyone", "everyone", "gender: everyone", "nobody"]
    assert yes.n[:2].tolist() == [20, 20]
    assert yes.humans_estimate[:2].tolist() == [0, 0]
    assert "Groups are by gender" in (folder / "report.html").read_text()

    configure(folder, models=[mock_model(server, "renamed")])
    reasons = [row["reason"] for row in omissions(Plan(Study.open(folder)))]
    for path in (folder / "questions").iterdir():
        assert any("model mock" in text and f"questions/{path.name}" in text for text in reasons)


def test_real_answers_need_an_id_column(study):
    (study / "own.yaml").write_text("extends: anes2020\nid: null")
    (study / "answers.csv").write_text("id,answer\n1,Yes\n")
    shutil.rmtree(study / ".anes/generations")
    configure(study, codebook="own.yaml")
    with pytest.raises(UserError, match="no id column"):
        api.ask(study, "Tea?", ["Yes", "No"], answers=study / "answers.csv")
