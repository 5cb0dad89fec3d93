"""The cached front: what it computes, what it keeps, and what it refuses."""

import logging
import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file

from anes_platform.errors import LowOptionMass, UserError
from anes_platform.llm import memory
from anes_platform.llm.types import Prompt
from tests.llm.reference import SELECTIONS, plain, survey
from tests.llm.tiny import save_tiny_model

PROMPTS = survey()


@pytest.fixture
def folder(checkpoints):
    return checkpoints["llama"]


def never():
    raise AssertionError("the model was loaded")


def test_answers_are_normalised_padded_and_in_the_order_asked(folder, open_model):
    prompts = PROMPTS[::-1] + PROMPTS[:2]
    answers = open_model(folder).score(prompts)
    for prompt, row, mass in zip(prompts, answers.probabilities, answers.option_mass, strict=True):
        exact = np.pad(plain(folder, prompt), (0, 5 - prompt.n_options))
        np.testing.assert_allclose(row, exact / exact.sum(), atol=1e-5)
        assert mass == pytest.approx(exact.sum(), rel=1e-4)
    assert not answers.cached.any()


def test_a_second_run_loads_nothing_and_changes_no_bit(folder, open_model, caplog):
    caplog.set_level(logging.INFO)
    loads = []
    first = open_model(folder, lambda: loads.append(1))
    scored, chosen, replies = (
        first.score(PROMPTS),
        first.select(SELECTIONS),
        first.generate(PROMPTS),
    )
    assert len(loads) == caplog.text.count("Loading") == 1

    second = open_model(folder, never)
    again = second.score(PROMPTS)
    assert np.array_equal(again.probabilities, scored.probabilities)
    assert again.cached.all()
    assert again.per_second is None
    assert (second.select(SELECTIONS), second.generate(PROMPTS)) == (chosen, replies)
    assert second.score([]).probabilities.shape[0] == 0


def test_only_new_prompts_are_pending_and_computed(folder, open_model):
    unloaded = open_model(folder, never)
    n_all, tokens_all = unloaded.pending(PROMPTS * 2)
    open_model(folder).score(PROMPTS[:6])
    n_left, tokens_left = unloaded.pending(PROMPTS)
    assert (n_all, n_left) == (18, 12)
    assert 0 < tokens_left < tokens_all
    assert unloaded.pending(PROMPTS)[0] > 0
    assert open_model(folder).score(PROMPTS).cached.tolist() == [True] * 6 + [False] * 12
    assert unloaded.pending(PROMPTS) == (0, 0)


def test_every_part_of_a_prompt_is_in_its_key(folder, open_model):
    model = open_model(folder)
    model.score([Prompt("ab", "c", 2)])
    others = [
        Prompt("a", "bc", 2),
        Prompt("c", "ab", 2),
        Prompt("ab", "c", 3),
        Prompt("ab ", "c", 2),
    ]
    assert not model.score(others).cached.any()


def test_what_another_process_computed_during_the_wait_is_used(folder, open_model):
    waiting = open_model(folder, lambda: open_model(folder).score(PROMPTS))
    assert waiting.score(PROMPTS).cached.all()
    assert waiting._back_end is None


def test_a_cached_run_imports_no_heavy_library(folder, open_model, tmp_path):
    open_model(folder).score([Prompt("a", "b", 2)])
    code = f"""
import sys
from pathlib import Path
from anes_platform.llm.identity import identify
from anes_platform.llm.model import LanguageModel, ModelSettings, Prompt
settings = ModelSettings(id={str(folder)!r}, min_option_mass=0)
model = LanguageModel(settings, identify(settings, Path("pins")), Path("answers"))
assert model.score([Prompt("a", "b", 2)]).cached.all()
assert not {{"torch", "transformers", "openai", "huggingface_hub"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)


def refused(model, prompts, error, cause):
    with pytest.raises(error, match=cause):
        model.score(prompts)
    assert model.pending(prompts[-1:])[0] > 0


def test_too_little_option_mass_is_refused_even_from_the_cache(folder, open_model):
    strict = open_model(folder, min_option_mass=0.5)
    refused(strict, PROMPTS[:1], LowOptionMass, "too little probability")
    open_model(folder).score(PROMPTS)
    with pytest.raises(LowOptionMass):
        strict.score(PROMPTS)


def test_a_prompt_over_the_context_is_refused_before_any_is_scored(open_model, tmp_path):
    model = open_model(save_tiny_model(tmp_path / "short", max_position_embeddings=128))
    with pytest.raises(UserError, match="context holds 128"):
        model.score([*PROMPTS, Prompt("You are. " * 99, "?", 2)])
    assert model.pending(PROMPTS)[0] == len(set(PROMPTS))


def changed(folder, tmp_path, change):
    copy = shutil.copytree(folder, tmp_path / "changed")
    weights = load_file(folder / "model.safetensors")
    change(weights, next(name for name in weights if "up_proj" in name))
    save_file(weights, copy / "model.safetensors")
    return copy


def test_non_finite_logits_are_refused_everywhere(folder, open_model, tmp_path):
    model = open_model(changed(folder, tmp_path, lambda w, name: w[name].fill_(torch.nan)))
    refused(model, PROMPTS, UserError, "non-finite")
    for ask, requests in ((model.select, SELECTIONS), (model.generate, PROMPTS)):
        with pytest.raises(UserError, match="non-finite"):
            ask(requests)
    assert not list((tmp_path / "answers").rglob("*.parquet"))


@pytest.mark.parametrize("kind", ["gemma", "multimodal gemma"])
@pytest.mark.parametrize(
    "change", [dict.pop, lambda w, name: w.update({name: w[name][:3].clone()})], ids=["gone", "cut"]
)
def test_missing_weights_are_never_made_up(checkpoints, kind, change, open_model, tmp_path):
    model = open_model(changed(checkpoints[kind], tmp_path, change))
    refused(model, PROMPTS, UserError, "lacks 1 of the weights")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("model.safetensors.index.json", '{"weight_'),
        ("config.json", '{"model_type": "llama", "hidden_size": "32"}'),
        ("tokenizer.json", "{}"),
    ],
)
def test_a_damaged_file_is_explained(folder, open_model, tmp_path, name, text):
    copy = shutil.copytree(folder, tmp_path / "damaged")
    (copy / name).write_text(text)
    with pytest.raises(UserError, match="Download it again"):
        open_model(copy).score(PROMPTS)


def test_another_models_tokenizer_is_refused(open_model, tmp_path):
    folder = save_tiny_model(tmp_path / "small", vocab_size=300)
    refused(open_model(folder), PROMPTS, UserError, "more tokens than the model")


def test_a_container_limit_counts_as_the_machines_memory(folder, open_model, tmp_path, monkeypatch):
    (tmp_path / "limit").write_text(f"{2**30}\n")
    monkeypatch.setattr(memory, "CONTAINER_LIMIT", tmp_path / "limit")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    refused(open_model(folder), PROMPTS, UserError, "this machine has 1.0 GiB")
