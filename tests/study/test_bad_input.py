"""Bad input gets one clear message and changes no stored result."""

import dagster as dg
import pandas as pd
import pyarrow as pa
import pytest

from anes_platform import api
from anes_platform.errors import UserError
from anes_platform.pipeline.plan import Arm, Plan
from anes_platform.study import Study
from tests.harness import anes, configure, make_study
from tests.llm.mock_server import MockServer


def edit_data(change):
    def apply(folder):
        path = folder / "survey.csv"
        change(pd.read_csv(path, dtype=str)).to_csv(path, index=False)

    return apply


def setting(**settings):
    return lambda folder: configure(folder, **settings)


def stored(folder):
    return (folder / "warehouse.duckdb").read_bytes(), (folder / "report.html").read_bytes()


MISTAKES = {
    "no file": (setting(data="gone.csv"), ["gone.csv", "does not exist"]),
    "no column": (edit_data(lambda d: d.drop(columns="V201600")), ["V201600"]),
    "unknown code": (edit_data(lambda d: d.assign(V201600="7")), ["V201600", "7", "espondent"]),
    "duplicate id": (edit_data(lambda d: d.assign(V200001="5")), ["5", "V200001"]),
    "too few": (edit_data(lambda d: d.head(6)), ["Too few respondents"]),
    "blank weight": (
        edit_data(lambda d: d.assign(V200015b=d.V200015b.where(d.index < 400))),
        ["weight is blank"],
    ),
    "setting": (setting(temprature=1), ["study.yaml", "temperature"]),
    "topic": (setting(topics=["gun_regulaton"]), ["gun_regulation"]),
    "pool": (setting(pools=["A+D"]), ["D+A"]),
    "cron": (setting(schedule={"cron": "daily"}), ["cron"]),
    "no such day": (setting(schedule={"cron": "0 2 30 2 *"}), ["cron"]),
    "time zone": (setting(schedule={"timezone": "Mars"}), ["time zone"]),
    "newer format": (setting(format=2), ["format 2", "upgrade"]),
    "same name": (setting(models=["a/model", "b/model"]), ["is taken"]),
    "pin outside pool": (setting(selections={"gun_regulation": {"D": ["party"]}}), ["party"]),
    "pin lacks a group": (
        setting(selections={"gun_regulation": {"one_per_group": ["age", "party"]}}),
        ["exactly one"],
    ),
    "workers without services": (setting(workers=True, seed=1), ["ANES_REDIS_URL"]),
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_is_named_and_loses_nothing(study, mistake):
    change, words = MISTAKES[mistake]
    before = stored(study)
    change(study)
    message = anes("run", study, succeeds=False).stderr
    assert message.count("Error:") == 1
    assert all(word in message for word in words), message
    assert stored(study) == before


def test_a_model_that_avoids_the_options_fails_its_check_and_publishes_nothing(study):
    before = stored(study)
    with MockServer(mass=0.6) as vague:
        configure(study, models=[{"id": "vague", "server": vague.url, "min_option_mass": 0.9}])
        assert "too little probability" in anes("run", study, succeeds=False).stderr
    assert stored(study) == before
    with dg.DagsterInstance.from_config(str(study / ".anes/dagster")) as instance:
        key = dg.AssetCheckKey(dg.AssetKey("vague_predictions"), "option_mass")
        assert instance.get_latest_asset_check_evaluation_record(key).status.value == "FAILED"


def test_a_raised_threshold_applies_to_answers_already_stored(study, server):
    configure(study, models=[{"id": "mock", "server": server.url, "min_option_mass": 0.99}])
    before = stored(study)
    assert "min_option_mass" in anes("run", study, succeeds=False).stderr
    assert stored(study) == before


def test_a_failed_dbt_test_stops_publishing(study):
    configure(study, bootstrap=150)
    plan = Plan(Study.open(study))
    key = plan.predictions_key(Arm("logistic", "all", "gun_regulation", "D"))
    table = plan.store.read(key)
    plan.store.path(key).unlink()
    wrong = pa.array([[0.5, 0.5, 0.5]] * len(table))
    column = table.column_names.index("probabilities")
    plan.store.write(key, table.set_column(column, "probabilities", wrong))
    before = stored(study)
    assert "probabilities_sum_to_one" in anes("run", study, succeeds=False).stderr
    assert stored(study) == before


def test_init_leaves_nothing_behind_and_overwrites_nothing(study, tmp_path):
    data, fresh = study / "survey.csv", tmp_path / "fresh"
    assert "a study already" in anes("init", study, "--data", data, succeeds=False).stderr
    assert "D+A" in anes("init", fresh, "--data", data, "--pool", "DA", succeeds=False).stderr
    assert (
        "respondents"
        in anes("init", fresh, "--data", data, "--respondents", 0, succeeds=False).stderr
    )
    assert not fresh.exists()
    configure(study, data="elsewhere.csv")
    assert "another study" in anes("demo", study, succeeds=False).stderr


def test_sql_explains_itself(study, tmp_path):
    with pytest.raises(UserError, match="no results yet"):
        api.sql(make_study(tmp_path / "new"), "from metrics")
    with pytest.raises(UserError, match="metrics"):
        api.sql(study, "from metric")
    with pytest.raises(UserError, match="read-only"):
        api.sql(study, "drop table metrics")
