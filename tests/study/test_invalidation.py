"""A change recomputes what depends on it, and nothing else."""

import shutil

import pandas as pd
import pytest
import yaml

from anes_platform import api
from anes_platform.defs.definitions import build_definitions
from anes_platform.pipeline.cleaning import clean_key
from anes_platform.pipeline.models import backlog
from anes_platform.pipeline.plan import Plan
from anes_platform.pipeline.publishing import is_up_to_date, published_cells
from anes_platform.study import Study
from tests.harness import POOLS, TOPICS, anes, assert_same, configure, mock_model, results, values

EVERYWHERE = {(topic, pool) for topic in TOPICS for pool in POOLS}
GUNS = {("gun_regulation", pool) for pool in POOLS}
FULL_POOL = {(topic, "D+A+M") for topic in TOPICS}


def stale(folder):
    plan = Plan(Study.open(folder))
    return [set(plan.unpredicted(name, plan.study.cells())) for name in ("mock", "random_forest")]


def prompts_left(folder):
    plan = Plan(Study.open(folder))
    return backlog(plan, "mock", plan.study.cells()).prompts


def extend_codebook(folder, **changes):
    (folder / "codebook.yaml").write_text(yaml.safe_dump({"extends": "anes2020", **changes}))
    configure(folder, codebook="codebook.yaml")


def test_a_sentence_touches_only_the_model_in_pools_that_use_it(study):
    cleaned = clean_key(Study.open(study))
    extend_codebook(study, variables={"party": {"sentence": "In politics you are {answer}."}})
    assert stale(study) == [FULL_POOL, set()]
    assert clean_key(Study.open(study)) == cleaned


def test_a_question_touches_only_its_topic(study):
    extend_codebook(study, topics={"gun_regulation": {"question": "Should guns be harder to buy?"}})
    assert stale(study) == [GUNS, set()]


def test_changed_answers_touch_only_their_topic_and_no_prompt(study):
    data = pd.read_csv(study / "survey.csv", dtype=str)
    data.replace({"V202337": {"1": "2"}}).to_csv(study / "survey.csv", index=False)
    assert stale(study) == [GUNS, GUNS]
    assert prompts_left(study) == 0


def test_reordered_rows_touch_nothing(study):
    data = pd.read_csv(study / "survey.csv", dtype=str)
    data.sample(frac=1, random_state=0).to_csv(study / "survey.csv", index=False)
    plan = Plan(Study.open(study))
    assert stale(study) == [set(), set()]
    assert not plan.unevaluated(plan.study.cells())


def test_a_temperature_redraws_from_the_cache(study):
    configure(study, temperature=1.0)
    assert stale(study) == [EVERYWHERE, set()]
    assert prompts_left(study) == 0


def test_a_bootstrap_size_touches_only_metrics(study):
    configure(study, bootstrap=300)
    plan = Plan(Study.open(study))
    assert stale(study) == [set(), set()]
    assert set(plan.unevaluated(plan.study.cells())) == EVERYWHERE


def test_more_respondents_keep_the_earlier_ones_and_their_answers(study, server):
    everyone = "select distinct respondent_id from predictions"
    before, ids = results(study, tables=["predictions"]), values(study, everyone)
    configure(study, respondents=130, audit_respondents=0)
    assert stale(study) == [EVERYWHERE, set()]
    assert 0 < prompts_left(study) <= 10 * 10
    anes("run", study)
    assert len(values(study, everyone)) == 130
    kept = results(study, f"respondent_id in {ids} and predictor not like '%calibrated'", before)
    raw = before["predictions"][~before["predictions"].predictor.str.endswith("calibrated")]
    assert_same(kept, {"predictions": raw.reset_index(drop=True)})


def test_what_leaves_the_study_leaves_the_warehouse_and_comes_back_from_the_cache(study, server):
    settings, before = yaml.safe_load((study / "study.yaml").read_text()), results(study)
    configure(study, topics=["gun_regulation"], models=[mock_model(server, "other-1.5b")])
    anes("run", study)
    for table in results(study).values():
        assert set(table.topic) == {"gun_regulation"}
        assert not table.predictor.str.startswith("mock").any()
    configure(study, **settings)
    asked = len(server.requests)
    anes("run", study)
    assert len(server.requests) == asked
    assert_same(results(study), before)


def test_a_partial_run_after_a_change_publishes_no_old_result(study):
    configure(study, bootstrap=300)
    anes("run", study, "--topic", "gun_regulation", "--pool", "D")
    assert values(study, "select distinct topic from predictions") == ["gun_regulation"]
    assert values(study, "select distinct is_grid_complete from experiment_2") == [False]
    assert "3 of 4 cells are yet to be computed." in values(study, "select reason from omissions")
    assert set(published_cells(Study.open(study), "ever")["mock"]) == EVERYWHERE


def test_a_new_topic_brings_new_partitions(study):
    data = pd.read_csv(study / "survey.csv", dtype=str)
    data.assign(PETS=data.index % 2 + 1).to_csv(study / "survey.csv", index=False)
    pets = {"column": "PETS", "question": "Cats or dogs?", "codes": {1: "Cats", 2: "Dogs"}}
    extend_codebook(study, topics={"pets": pets})
    configure(study, topics=[*TOPICS, "pets"])
    job = build_definitions(Study.open(study)).resolve_job_def("study")
    assert "D|pets" in job.partitions_def.get_partition_keys()
    assert stale(study) == [{("pets", pool) for pool in POOLS}] * 2


@pytest.mark.parametrize("keeps_links", [True, False])
def test_a_copied_study_works_without_the_original(study, tmp_path, keeps_links):
    before = results(study)
    copy = shutil.copytree(study, tmp_path / "copy", keeps_links, ignore_dangling_symlinks=True)
    shutil.rmtree(study)
    opened = Study.open(copy)
    assert is_up_to_date(opened, opened.cells()) == keeps_links
    assert "Loading" not in anes("run", copy).stderr
    assert (copy / "warehouse.duckdb").is_symlink()
    assert_same(results(copy), before)


def test_pinning_the_models_own_choice_only_needs_publishing(study):
    where = "(predictor, variables, topic, pool) = ('mock', 'selected', 'gun_regulation', 'D')"
    chosen = values(study, f"select variable from variable_selections where {where}")
    configure(study, selections={"gun_regulation": {"D": chosen}})
    assert stale(study) == [set(), set()]
    api.ask(study, "Tea?", ["Yes", "No"])
    assert (
        values(study, f"select variable from variable_selections where {where} and is_pinned")
        == chosen
    )
