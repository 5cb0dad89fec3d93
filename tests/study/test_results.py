"""What a finished study holds, and what the commands say about it."""

import csv
import hashlib
import io
import json
import re
import subprocess
import sys

import numpy as np
import pytest

from anes_platform import api
from anes_platform.pipeline.cleaning import clean
from anes_platform.pipeline.marts import _sources
from anes_platform.pipeline.plan import Plan
from anes_platform.storage import dbt
from anes_platform.study import Study
from tests.harness import ANES, REPOSITORY, anes, configure, make_study, values
from tests.llm.mock_server import expected
from tests.llm.tiny import save_tiny_model


@pytest.mark.parametrize(("number", "opponents"), [(1, 2), (2, 2), (3, 2), (4, 2)])
def test_each_experiment_has_its_rows_for_each_model(finished_study, number, opponents):
    counts = values(
        finished_study,
        f"select count(*) from experiment_{number} group by predictor, topic, metric",
    )
    assert counts == [opponents] * (2 * 2 * 6)


def test_the_best_pool_is_the_best_in_the_metrics_table(finished_study):
    mismatches = """
        from experiment_2 join (
            select predictor, topic, metric, min(estimate) as lowest from metrics
            where (variables, readout, weighting, metric) = ('all', 'paper', 'none', 'jsd')
            group by all
        ) using (predictor, topic, metric)"""
    rows = api.sql(finished_study, mismatches)
    assert len(rows) == 8
    np.testing.assert_allclose(rows.estimate, rows.lowest)
    np.testing.assert_allclose(rows.gain, rows.opponent_estimate - rows.estimate)


def test_stored_probabilities_answer_the_prompt_that_is_shown(finished_study):
    where = "(predictor, variables, topic, pool) = ('mock', 'all', 'gun_regulation', 'D+A+M')"
    row = api.sql(finished_study, f"from predictions where {where} order by all").iloc[17]
    cell = ["--topic", row.topic, "--pool", row.pool]
    shown = anes("prompt", finished_study, *cell, "--respondent", row.respondent_id, "--json")
    system, user = json.loads(shown.stdout)
    assert (system["role"], user["role"]) == ("system", "user")
    np.testing.assert_allclose(row.probabilities, expected(system["content"], user["content"]))
    assert "SYNTHETIC" in shown.stderr


def test_every_predictor_is_scored_on_the_same_respondents(finished_study):
    groups = """select count(distinct ids) from (
        select topic, list(respondent_id order by respondent_id) as ids from predictions
        group by predictor, variables, topic, pool) group by topic"""
    assert values(finished_study, groups) == [1, 1]
    assert values(finished_study, "select count(distinct respondent_id) from predictions") == [120]


def test_selections_stay_in_their_pool_and_take_one_per_group(finished_study):
    chosen = api.sql(finished_study, "from variable_selections join variables using (variable)")
    assert all(row.variable_group in row.pool.split("+") for row in chosen.itertuples())
    first = chosen[chosen.variables == "one_per_group"].groupby(["predictor", "topic"])
    assert first.variable_group.apply(sorted).tolist() == [["A", "D", "M"]] * 4


def test_every_table_and_column_is_described_and_marked_synthetic(finished_study):
    columns = api.sql(finished_study, "from duckdb_columns() where not internal")
    assert columns.comment.str.len().gt(5).all(), columns[columns.comment.isna()]
    tables = api.sql(finished_study, "from duckdb_tables()")
    assert tables.comment.str.fullmatch(r"(?s)SYNTHETIC.{60,}").all()
    assert (columns.column_name == "is_synthetic").sum() == len(tables)


def test_provenance_names_the_inputs(finished_study):
    facts = api.sql(finished_study, "from provenance").set_index(["subject", "name"]).value
    digest = hashlib.sha256((finished_study / "survey.csv").read_bytes()).hexdigest()
    assert facts["data", "sha256"] == digest
    assert (facts["study", "seed"], facts["study", "respondents"]) == ("42", "120")
    assert {"revision", "precision"} <= set(facts["model mock"].index)
    assert "buy a gun" in facts["prompt", "question gun_regulation"]


def test_the_documented_queries_return_rows(finished_study):
    queries = re.findall(r"```sql\n(.*?)```", (REPOSITORY / "docs/queries.md").read_text(), re.S)
    assert len(queries) > 5
    for query in queries:
        assert len(api.sql(finished_study, query)), query


def test_csv_keeps_text_as_text_and_numbers_as_numbers(finished_study):
    statement = """select '=1+1' as "@a", -0.5::double, 'x,"y"', null, '-9'"""
    header, row = csv.reader(io.StringIO(anes("sql", finished_study, statement, "--csv").stdout))
    assert [header[0], *row] == ["'@a", "'=1+1", "-0.5", 'x,"y"', "", "-9"]


def test_a_query_may_begin_with_a_comment(finished_study):
    assert "42" in anes("sql", finished_study, "-- a = b\nselect 6 * 7", "--csv").stdout


def test_a_model_folder_is_never_looked_for_outside_the_study(tmp_path):
    folder = make_study(tmp_path / "study", models=["./mine"])
    assert Study.open(folder).models["mine"].id == str(folder / "mine")


@pytest.mark.parametrize("command", ["help", "sql", "run"])
def test_light_commands_import_nothing_heavy(finished_study, command):
    arguments = {"help": ["--help"], "sql": ["sql", finished_study, "from metrics"]}
    process = [
        sys.executable,
        "-X",
        "importtime",
        *ANES,
        *arguments.get(command, ["run", finished_study]),
    ]
    log = subprocess.run(process, capture_output=True, text=True, check=True).stderr
    imported = set(re.findall(r"\| +(\w+)$", log, re.M))
    assert "typer" in imported
    assert not imported & {"dagster", "dbt", "sklearn", "torch", "transformers"}


def test_dbt_unit_tests_pass(finished_study, tmp_path):
    """Unit tests take their inputs' column types from a built database."""
    study = Study.open(finished_study)
    (tmp_path / dbt.DATABASE).write_bytes(study.store.path(clean(study)).read_bytes())
    dbt.load_sources(tmp_path / dbt.DATABASE, "results", _sources(Plan(study)))
    result = dbt.invoke(tmp_path, "build")
    assert result.returncode == 0, result.stdout
    statuses = json.loads((tmp_path / "target/run_results.json").read_text())["results"]
    assert [r["status"] for r in statuses if r["unique_id"].startswith("unit_test")] == ["pass"] * 4


def test_a_local_model_loads_once_and_a_few_respondents_are_enough(tmp_path):
    model = {"id": "tiny", "min_option_mass": 0}
    pin = {"gun_regulation": {"one_per_group": ["death_penalty", "age", "party"]}}
    topics = ["climate_change", "gay_marriage", "gun_regulation"]
    folder = make_study(tmp_path, models=[model], topics=topics, respondents=2, selections=pin)
    save_tiny_model(folder / "tiny")
    apart = ["--topic", "climate_change", "--topic", "gun_regulation"]

    planned = anes("run", folder, *apart, "--dry-run")
    assert re.search(
        r"tiny: 4 of 4 cells left; \d+ prompts and .* 5 variable selections", planned.stdout
    )
    assert "Loading" not in planned.stderr

    assert anes("run", folder, *apart).stderr.count("Loading") == 1
    assert values(folder, "select distinct topic from metrics order by 1") == apart[1::2]
    pinned = "select variable from variable_selections where is_pinned order by 1"
    assert values(folder, pinned) == ["age", "death_penalty", "party"]
    assert values(folder, "select count(*) from metrics where predictor = 'tiny_calibrated'") == [0]
    assert values(folder, "select reason from omissions where predictor = 'tiny_calibrated'")
    assert "0 prompts and 0 tokens" in anes("run", folder, *apart, "--dry-run").stdout

    configure(folder, temperature=2.0)
    assert "Loading" not in anes("run", folder, *apart).stderr
