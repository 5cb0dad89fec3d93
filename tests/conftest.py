from pathlib import Path

import pytest

from tests.harness import anes, copy_study, make_study, mock_model
from tests.llm.mock_server import MockServer

SHARED = Path(__file__).resolve().parents[2] / "shared"


def pytest_collection_modifyitems(items):
    """The slowest come first, so that no process ends long after the others."""
    items.sort(key=lambda item: {"platform": 0, "study": 1}.get(item.path.parent.name, 2))


@pytest.fixture(scope="session")
def shared():
    """Find a file of real data, which the project may not redistribute, or skip the test."""

    def find(name):
        if not (SHARED / name).exists():
            pytest.skip(f"needs ../shared/{name}, which the project may not redistribute")
        return SHARED / name

    return find


@pytest.fixture(scope="session")
def server():
    with MockServer() as running:
        yield running


@pytest.fixture(scope="session")
def finished_study(tmp_path_factory, server):
    """Synthetic data, two topics, two pools, two mock models and a question. Don't edit it."""
    models = [mock_model(server, name) for name in ("mock", "other-1.5b")]
    folder = make_study(tmp_path_factory.mktemp("finished"), models=models, respondents=120)
    anes("run", folder)
    options = ["--option", "=Favor", "--option", "Oppose & {more} $x$"]
    anes("ask", folder, 'Is a <b>"four-day"</b> week {good}?', *options, "--by", "party")
    return folder


@pytest.fixture
def study(finished_study, tmp_path):
    """A copy of the finished study, in a folder whose name needs quoting."""
    return copy_study(finished_study, tmp_path / "it's [my] study a=b")
