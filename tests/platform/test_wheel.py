"""A wheel carries everything, and runs a study without writing into its own folder."""

import os
import subprocess
import sys

from tests.harness import REPOSITORY, make_study, values


def test_a_wheel_runs_a_study_outside_the_checkout(tmp_path):
    site, study = tmp_path / "site", make_study(tmp_path / "study", pools=["D"])
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-build-isolation"]
    subprocess.run([*pip, "--target", site, REPOSITORY], check=True)
    installed = set(site.rglob("*"))
    environment = os.environ | {"PYTHONPATH": str(site), "XDG_CACHE_HOME": str(tmp_path / "cache")}
    program = f"""
from anes_platform.storage.dbt import PROJECT
from anes_platform.cli.main import main
assert PROJECT.is_relative_to({str(site)!r})
main()"""
    subprocess.run(
        [sys.executable, "-c", program, "run", study], cwd=tmp_path, env=environment, check=True
    )
    assert values(study, "select count(*) > 0 from comparisons") == [True]
    assert (study / "report.html").exists()
    assert set(site.rglob("*")) == installed
