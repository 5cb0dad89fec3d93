"""One device scores for one study at a time."""

import os
from contextlib import ExitStack

from anes_platform.llm.types import Prompt
from anes_platform.pipeline.devices import open_model
from anes_platform.pipeline.plan import Plan
from anes_platform.study import Study
from tests.harness import ANES, background, make_study, wait_for
from tests.llm.tiny import save_tiny_model


def test_a_run_waits_until_another_study_gives_up_the_device(tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", f"none-{os.getpid()}")
    models = [{"id": str(save_tiny_model(tmp_path / "tiny")), "min_option_mass": 0}]
    first, second = (
        make_study(tmp_path / name, models=models, pools=["D"], respondents=2) for name in "ab"
    )
    log = tmp_path / "log"
    with ExitStack() as running:
        with open_model(Plan(Study.open(first)), "tiny") as model:
            model.score([Prompt("You are a man.", "Tea? (1) Yes (2) No", 2)])
            run = running.enter_context(background([*ANES, "run", second], log))
            wait_for(lambda: "Waiting for another run" in log.read_text())
            assert "Loading" not in log.read_text()
        assert run.wait(200) == 0
