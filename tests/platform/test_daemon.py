"""The UI, backfills, the schedule and the sensors give the command line's numbers."""

import os
import re
import shutil
import signal
import sys
from pathlib import Path

import pandas as pd
import pytest

from anes_platform import api
from anes_platform.pipeline.publishing import is_up_to_date
from anes_platform.storage.warehouse import Warehouse
from anes_platform.study import Study
from tests.harness import (
    POOLS,
    REPOSITORY,
    TOPICS,
    anes,
    assert_same,
    configure,
    make_study,
    mock_model,
    results,
    values,
    wait_for,
)
from tests.llm.mock_server import MockServer
from tests.platform.daemon import serving

THREE_TOPICS = ["climate_change", "gay_marriage", "gun_regulation"]
CELL_TABLES = ["predictions", "metrics"]


def published(folder, predictor):
    if not Warehouse(folder).latest():
        return set()
    cells = api.sql(
        folder, "select distinct topic, pool from metrics where predictor = ?", [predictor]
    )
    return set(cells.itertuples(index=False, name=None))


def assert_as_on_the_command_line(folder, reference, predictor):
    cells = [list(cell) for cell in published(folder, predictor)]
    where = f"predictor = '{predictor}' and [topic, pool] in {cells}"
    assert_same(results(folder, where, CELL_TABLES), results(reference, where, CELL_TABLES))


def is_done(folder):
    study = Study.open(folder)
    return is_up_to_date(study, study.cells())


def is_idle(ui):
    return all(run["status"] in ("SUCCESS", "FAILURE") for run in ui.runs())


@pytest.fixture(scope="module")
def grid(server):
    return {"models": [mock_model(server)], "respondents": 40, "topics": THREE_TOPICS}


@pytest.fixture(scope="module")
def reference(grid, tmp_path_factory):
    folder = make_study(tmp_path_factory.mktemp("reference"), **grid)
    anes("run", folder)
    return folder


@pytest.fixture
def page():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs `chromium` on PATH")
    from playwright.sync_api import sync_playwright

    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=chromium) as browser,
    ):
        page = browser.new_page(viewport={"width": 1900, "height": 1000})
        page.route(re.compile(r"^https?://(?!127\.0\.0\.1)"), lambda route: route.abort())
        page.set_default_timeout(120_000)
        yield page


def test_clicks_and_backfills_fill_exactly_the_chosen_cells(grid, reference, page, tmp_path):
    folder = make_study(tmp_path / "study", **grid)
    with serving(folder) as ui:
        wait_for(lambda: ui.runs() and is_idle(ui))
        page.goto(f"{ui.url}/assets/random_forest_predictions")
        page.get_by_role("button", name="Materialize").first.click()
        dialog = page.get_by_role("dialog")
        for choice in ("D", "gay_marriage"):
            dialog.get_by_text("Select a partition").first.click()
            dialog.get_by_role("menuitem").filter(has=page.get_by_text(choice, exact=True)).click()
            dialog.get_by_text("Launch runs to materialize").click()
        dialog.get_by_role("button", name="Launch").click()
        assert wait_for(lambda: published(folder, "random_forest")) == {("gay_marriage", "D")}
        assert not published(folder, "logistic") | published(folder, "mock")

        scattered = {("climate_change", "D"), ("gun_regulation", "D"), ("gay_marriage", "D+A+M")}
        ui.backfill(scattered, ["mock_selections", "mock_predictions"])
        assert wait_for(lambda: published(folder, "mock")) == scattered
        assert ui.messages().count("Loading mock") == 2
        assert values(folder, "select distinct is_grid_complete from best_pools") == [False]

        chosen = {(topic, pool) for topic in THREE_TOPICS[1:] for pool in POOLS}
        ui.backfill(chosen)
        wait_for(lambda: len(published(folder, "logistic")) >= len(chosen) and is_idle(ui))
        assert published(folder, "logistic") == chosen
        assert published(folder, "mock") == chosen | scattered
        assert {run["status"] for run in ui.runs()} == {"SUCCESS"}
        for predictor in ("mock", "random_forest", "logistic"):
            assert_as_on_the_command_line(folder, reference, predictor)

        for name in ("survey_file", "mock_predictions", "warehouse"):
            wait_for(lambda n=name: "HEALTHY" in str(ui.assets()[n]["freshnessStatusInfo"]))
        page.goto(f"{ui.url}/assets/warehouse")
        page.get_by_text("Freshness policy").first.wait_for()
        page.goto(f"{ui.url}/assets/warehouse?view=lineage")
        page.get_by_text("experiment_4").first.wait_for()


def test_the_schedule_fills_the_study_after_a_killed_run_and_then_rests(grid, reference, tmp_path):
    with MockServer(delay=0.05) as slow:
        folder = make_study(tmp_path / "study", **grid | {"models": [mock_model(slow)]})
        with serving(folder) as ui:
            configure(folder, schedule={"cron": "* * * * *", "timezone": "Asia/Tokyo"})
            wait_for(lambda: len(slow.requests) > 20)
            scoring = next(r for r in ui.runs() if "mock_predictions" in str(r["assetSelection"]))
            (pid,) = re.findall(
                r"Started process for run \(pid: (\d+)", str(ui.messages([scoring]))
            )
            os.kill(int(pid), signal.SIGKILL)
            slow.delay = 0
            wait_for(lambda: Warehouse(folder).latest() and is_done(folder), pause=2)
            assert_same(results(folder), results(reference))
            assert [r["runId"] for r in ui.runs() if r["status"] == "FAILURE"] == [scoring["runId"]]
            wait_for(lambda: "Everything is up to date" in str(ui.ticks("backfill")), pause=2)


def test_dagster_dev_shows_one_lineage_and_follows_a_changed_file(study, tmp_path):
    (home := tmp_path / "home").mkdir()
    shutil.copy(REPOSITORY / "dagster.yaml", home)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"ANES_STUDY": str(study), "DAGSTER_HOME": str(home), "PATH": path}
    with serving(study, ["dagster", "dev"], cwd=REPOSITORY, env=environment) as ui:
        assets = ui.assets()

        def upstream(name):
            parents = {key["path"][0] for key in assets[name]["dependencyKeys"]}
            return parents.union(*map(upstream, parents))

        assert upstream("report") == set(assets) - {"report"}
        assert {name for name in assets if not upstream(name)} == {"survey_file", "codebook"}
        assert {path.stem for path in REPOSITORY.glob("dbt_project/models/*/*.sql")} < set(assets)
        assert all(
            asset["description"] and asset["groupName"] != "default" for asset in assets.values()
        )

        easier = "select count(*) from predictions where topic = 'gun_regulation' and actual = 1"
        assert values(study, easier) != [0]
        data = pd.read_csv(study / "survey.csv", dtype=str)
        data.replace({"V202337": {"1": "2"}}).to_csv(study / "new.csv", index=False)
        (study / "new.csv").replace(study / "survey.csv")
        wait_for(lambda: values(study, easier) == [0], pause=1)
        assert published(study, "mock") == {(topic, pool) for topic in TOPICS for pool in POOLS}
        assert not [message for message in ui.messages() if message.startswith("Loading")]
