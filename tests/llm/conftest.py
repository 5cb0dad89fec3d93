import pytest
import torch

from anes_platform.llm.identity import identify
from anes_platform.llm.model import LanguageModel
from anes_platform.llm.settings import ModelSettings
from tests.llm.tiny import save_tiny_gemma, save_tiny_model


@pytest.fixture(scope="package", autouse=True)
def one_thread():
    """Tiny models gain nothing from threads, and lose much when other tests share the cores."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.fixture(scope="session")
def checkpoints(tmp_path_factory):
    folder = tmp_path_factory.mktemp("checkpoints")
    return {
        "llama": save_tiny_model(folder / "llama", num_hidden_layers=2),
        "gemma": save_tiny_gemma(folder / "gemma"),
        "multimodal gemma": save_tiny_gemma(folder / "multimodal", multimodal=True),
    }


@pytest.fixture
def open_model(tmp_path):
    """Open a model as a new process would, on this test's cache."""

    def open_(model_id, on_load=lambda: None, **settings):
        settings = ModelSettings(id=str(model_id), **{"min_option_mass": 0, **settings})
        identity = identify(settings, tmp_path / "pins")
        return LanguageModel(settings, identity, tmp_path / "answers", on_load)

    return open_
