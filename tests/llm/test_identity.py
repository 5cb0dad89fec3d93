"""Settings, and what tells one model from another."""

import os
import shutil
from types import SimpleNamespace

import httpx2
import huggingface_hub as hub
import pytest
from pydantic import ValidationError

from anes_platform.errors import UserError
from anes_platform.llm.identity import identify
from anes_platform.llm.settings import ModelSettings
from tests.llm.ollama import SMOLLM, smollm_folder
from tests.llm.reference import survey
from tests.llm.tiny import save_tiny_model

SERVER = "http://127.0.0.1:1"


@pytest.fixture
def identity_of(tmp_path):
    return lambda id, **settings: identify(ModelSettings(id=str(id), **settings), tmp_path / "pins")


def fake_hub(monkeypatch, parameters=10, sha="a" * 40, error=None, gated=False):
    def model_info(*_, **__):
        if error and not gated:
            raise error
        return SimpleNamespace(sha=sha, gated=gated, safetensors=SimpleNamespace(total=parameters))

    def auth_check(*_):
        raise error

    monkeypatch.setattr(hub, "model_info", model_info)
    monkeypatch.setattr(hub, "auth_check", auth_check)
    monkeypatch.setattr(hub, "snapshot_download", lambda *_, **__: pytest.fail("downloaded"))


def refusal(kind, status):
    return kind("no", response=httpx2.Response(status, request=httpx2.Request("GET", SERVER)))


def test_defaults_are_filled():
    assert ModelSettings(id="google/gemma-3-12b-it").name == "gemma-3-12b-it"
    assert ModelSettings(id="/models/mine/", name=None).name == "mine"
    assert ModelSettings(id="m", server=SERVER + "/").server == SERVER + "/v1"
    assert ModelSettings(id="m", spellings=[1, "**1"]).spellings == ("1", "**1")


@pytest.mark.parametrize(
    "settings",
    [
        {"precison": "float32"},
        {"precision": "float16"},
        {"spellings": ["(1)"]},
        {"samples": 5},
        {"server": "localhost:11434"},
        {"server": SERVER, "precision": "float32"},
        {"server": "http://me:secret@127.0.0.1"},
        {"server": SERVER + "?key=secret"},
        {"server": SERVER, "api_key_env": "sk-secret"},
    ],
)
def test_mistaken_settings_are_refused_without_echoing_keys(settings):
    with pytest.raises(ValidationError) as error:
        ModelSettings(id="m", **settings)
    assert "secret" not in str(error.value)


def test_a_folder_is_known_by_its_content(checkpoints, identity_of, tmp_path):
    original = identity_of(checkpoints["llama"])
    copy = shutil.copytree(checkpoints["llama"], tmp_path / "copy")
    (copy / "README.md").write_text("Notes")
    assert identity_of(copy, name="other", min_option_mass=0.3, concurrency=9) == original
    assert identity_of(copy, precision="float32") == original
    assert identity_of(copy, precision="bfloat16") != original
    assert identity_of(copy, spellings=["1"]) != original

    before = (copy / "model.safetensors").stat()
    retrained = save_tiny_model(tmp_path / "retrained", seed=1, num_hidden_layers=2)
    shutil.copy(retrained / "model.safetensors", copy)
    os.utime(copy / "model.safetensors", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert identity_of(copy) == identity_of(retrained) != original
    (copy / "chat_template.jinja").write_text("{{ messages }}")
    assert identity_of(copy) != identity_of(retrained)


def test_an_unusable_folder_is_explained(checkpoints, identity_of, tmp_path):
    with pytest.raises(UserError, match="does not exist"):
        identity_of(tmp_path / "absent")
    with pytest.raises(UserError, match="not a transformers checkpoint"):
        identity_of(tmp_path)
    copy = shutil.copytree(checkpoints["llama"], tmp_path / "copy")
    os.truncate(copy / "model.safetensors", 5000)
    with pytest.raises(UserError, match="damaged"):
        identity_of(copy)


def test_a_hub_model_stays_pinned(identity_of, monkeypatch):
    fake_hub(monkeypatch, parameters=12 * 10**9)
    first = identity_of("owner/model")
    assert (first["revision"], first["precision"]) == ("a" * 40, "bfloat16")
    fake_hub(monkeypatch, sha="b" * 40)
    assert identity_of("owner/model") == first
    assert identity_of("owner/model", revision="main")["revision"] == "b" * 40


def test_a_downloaded_model_is_the_same_offline(identity_of, monkeypatch, tmp_path):
    smollm_folder()
    online = identity_of(SMOLLM)
    shutil.rmtree(tmp_path / "pins")
    fake_hub(monkeypatch, error=ConnectionError("no network"))
    assert identity_of(SMOLLM) == online
    with pytest.raises(UserError, match="not on this machine"):
        identity_of("owner/model")


@pytest.mark.parametrize(
    ("kind", "status", "cause"),
    [
        (hub.errors.GatedRepoError, 403, "is gated. To get access, accept its licence"),
        (hub.errors.RepositoryNotFoundError, 404, "unknown.*hf auth login"),
        (hub.errors.RevisionNotFoundError, 404, "no such revision"),
    ],
)
def test_a_refusal_by_the_hub_is_explained(kind, status, cause, identity_of, monkeypatch):
    fake_hub(monkeypatch, error=refusal(kind, status), gated=status == 403)
    with pytest.raises(UserError, match=cause):
        identity_of("owner/model")


def test_a_model_too_large_is_refused_before_its_download(open_model, monkeypatch):
    fake_hub(monkeypatch, parameters=10**13)
    with pytest.raises(UserError, match=r"needs about 18628\.0 GiB.*--server"):
        open_model("owner/model").score(survey())
