"""The tree gives a plain forward pass's probabilities."""

import subprocess
import sys
from functools import partial

import numpy as np
import pytest
import torch
import transformers
from hypothesis import given, settings
from hypothesis import strategies as st

from anes_platform.errors import UserError
from anes_platform.llm.local import attention, linear, passes
from anes_platform.llm.local.model import LocalModel
from anes_platform.llm.local.tree import count_tokens, pack
from anes_platform.llm.options import DEFAULT_SPELLINGS
from tests.llm.ollama import smollm_folder
from tests.llm.reference import SELECTIONS, assert_plain, plain, survey
from tests.llm.tiny import save_model, tiny_tokenizer

PROMPTS = survey(sizes=(2, 3, 12, 20))


def load(folder, precision="float32"):
    return LocalModel.load(folder, precision, DEFAULT_SPELLINGS)


def pass_in_use(local):
    return type(local.scorer.passes[0])


@pytest.fixture(scope="module", params=["llama", "gemma", "multimodal gemma"])
def folder(request, checkpoints):
    return checkpoints[request.param]


@pytest.fixture(scope="module")
def local(folder):
    return load(folder)


@settings(max_examples=12, deadline=None, derandomize=True)
@given(
    st.lists(st.sampled_from(PROMPTS), min_size=1, max_size=30), st.sampled_from([50, 300, 4096])
)
def test_any_order_and_grouping_equals_a_plain_pass(folder, local, prompts, width):
    local.scorer.width = width
    assert_plain(folder, prompts, local.score(prompts))
    assert pass_in_use(local) is passes.EagerTree


def test_a_real_model_equals_a_plain_pass(monkeypatch):
    monkeypatch.setattr(linear, "TOKEN_SLICE", 50)
    prompts = survey(ages=(42,), sizes=(2, 3))[1:]
    local = load(smollm_folder())
    assert_plain(smollm_folder(), prompts, local.score(prompts), tolerance=2e-4)
    assert pass_in_use(local) is passes.EagerTree
    assert plain(smollm_folder(), prompts[0]).sum() > 0.5


def test_bfloat16_keeps_the_tree_and_float32_logits(folder, monkeypatch):
    monkeypatch.setattr(linear, "VOCABULARY_SLICE", 100)
    local = load(folder, "bfloat16")
    for i, result in local.score(PROMPTS):
        exact = plain(folder, PROMPTS[i])
        np.testing.assert_allclose(result / result.sum(), exact / exact.sum(), atol=0.05)
    assert pass_in_use(local) is passes.EagerTree
    logits = local.model(torch.tensor([[5, 6]])).logits
    assert logits.dtype == torch.float32
    assert not torch.equal(logits, logits.bfloat16().float())


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="needs oneDNN")
@pytest.mark.parametrize("capability", ["AVX2", "AVX512"])
def test_either_matrix_product_equals_a_plain_pass(checkpoints, monkeypatch, capability):
    monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: capability)
    local = load(checkpoints["llama"])
    assert (type(local.model.lm_head) is torch.nn.Linear) == (capability == "AVX2")
    assert_plain(checkpoints["llama"], PROMPTS[:4], local.score(PROMPTS[:4]))


def test_sorted_prompts_cost_each_shared_token_once(local):
    encoded = [local.tokenizer.encode_prompt(prompt) for prompt in sorted(survey())]
    paths = [(*tokens, *stem) for tokens, readout in encoded for stem in readout.stems]
    nodes = {path[: i + 1] for path in paths for i in range(len(path))}
    assert count_tokens(encoded) == len(nodes)
    assert [len(row.tokens) for row in pack(encoded, len(nodes))] == [len(nodes)]


def test_a_tree_that_ignores_the_window_is_caught(checkpoints, monkeypatch, caplog):
    sees = attention.sees
    monkeypatch.setattr(attention, "sees", lambda *arguments: sees(*arguments[:-1], None))
    local = load(checkpoints["gemma"])
    assert_plain(checkpoints["gemma"], PROMPTS[:4], local.score(PROMPTS[:4]))
    assert "differ from a plain pass" in caplog.text
    assert pass_in_use(local) is passes.PlainRows


def test_longer_prompts_than_any_before_are_checked_anew(tmp_path, monkeypatch):
    def config(shape):
        return transformers.MistralConfig(**shape, num_hidden_layers=1, sliding_window=100)

    sees, folder = attention.sees, save_model(tmp_path, config, tiny_tokenizer())
    monkeypatch.setattr(attention, "sees", lambda *arguments: sees(*arguments[:-1], None))
    local, long = load(folder), [PROMPTS[0]._replace(system="You are a man.\n" * 40)]
    assert_plain(folder, PROMPTS[:1], local.score(PROMPTS[:1]))
    assert pass_in_use(local) is passes.EagerTree
    assert_plain(folder, long, local.score(long))


@pytest.mark.parametrize(
    "config",
    [
        lambda shape: transformers.Lfm2Config(
            **shape, num_hidden_layers=2, layer_types=["conv", "full_attention"]
        ),
        lambda shape: transformers.Gemma2Config(**shape, num_hidden_layers=2),
    ],
    ids=["recurrent", "soft-capped"],
)
def test_a_model_that_the_tree_cannot_serve_gets_plain_rows(config, tmp_path, caplog):
    folder = save_model(tmp_path, config, tiny_tokenizer())
    local = load(folder)
    assert_plain(folder, PROMPTS[:4], local.score(PROMPTS[:4]))
    assert "Using plain rows" in caplog.text
    assert len(dict(local.select(SELECTIONS[:1]))[0]) == 3


def limit_memory(monkeypatch, fits):
    launch = passes.EagerTree._launch

    def limited(self, row, width):
        if not fits(width):
            raise torch.OutOfMemoryError
        return launch(self, row, width)

    monkeypatch.setattr(passes.EagerTree, "_launch", limited)


def test_rows_are_halved_when_memory_runs_out_midway(checkpoints, monkeypatch):
    local = load(checkpoints["llama"])
    local.scorer.width = 1024
    results = []
    limit_memory(monkeypatch, lambda width: width <= 512 or not results)
    results.extend(local.score(PROMPTS))
    assert len(results) == len(PROMPTS)
    assert_plain(checkpoints["llama"], PROMPTS, results)
    assert (local.scorer.width, pass_in_use(local)) == (512, passes.EagerTree)


def test_no_memory_at_all_is_explained(checkpoints, monkeypatch):
    limit_memory(monkeypatch, lambda width: False)
    with pytest.raises(UserError, match="ran out of memory"):
        list(load(checkpoints["llama"]).score(PROMPTS))


def with_cuda_passes(folder, monkeypatch, backend):
    """The passes that a GPU gets, with `backend` in place of the kernel generator."""
    torch.compiler.reset()
    monkeypatch.setattr(torch, "compile", partial(torch.compile, backend=backend))
    local = load(folder)
    local.scorer.passes.insert(0, passes.CompiledTree(local.model))
    local.scorer.width = 512
    return local


def test_the_compiled_pass_is_exact_and_new_rows_compile_nothing(checkpoints, monkeypatch):
    graphs = []

    def backend(graph, inputs):
        graphs.append(graph)
        return graph.forward

    folder = checkpoints["multimodal gemma"]
    local = with_cuda_passes(folder, monkeypatch, backend)
    list(local.score(PROMPTS[:8]))
    assert graphs
    graphs.clear()
    assert_plain(folder, PROMPTS, local.score(PROMPTS))
    list(local.generate(PROMPTS[:2]))
    assert pass_in_use(local) is passes.CompiledTree
    assert not graphs


def test_the_block_mask_skips_just_the_empty_blocks(local):
    encoded = map(local.tokenizer.encode_prompt, sorted(PROMPTS))
    row = next(pack(encoded, 2048)).padded(2048)
    mask = attention.FlexAttention(row, local.model).masks[None]
    expected = torch.nn.attention.flex_attention.create_block_mask(
        mask.mask_mod, None, None, 2048, 2048, device="cpu"
    )
    assert torch.equal(mask.to_dense(), expected.to_dense())
    assert mask.to_dense().sum() < 16 * 17 / 2 / 2


@pytest.mark.parametrize("stance", ["default", "force_eager"])
def test_without_a_compiler_the_eager_tree_takes_over(checkpoints, monkeypatch, caplog, stance):
    def broken(graph, inputs):
        raise RuntimeError("no C compiler")

    local = with_cuda_passes(checkpoints["gemma"], monkeypatch, broken)
    with torch.compiler.set_stance(stance):
        assert_plain(checkpoints["gemma"], PROMPTS, local.score(PROMPTS))
    assert "can't be scored with the compiled prefix tree" in caplog.text
    assert pass_in_use(local) is passes.EagerTree


def test_the_scorer_needs_none_of_the_platforms_packages():
    code = (
        "import sys\n"
        "sys.modules.update(dict.fromkeys(['pydantic', 'pyarrow', 'pandas', 'openai']))\n"
        "sys.modules.update(dict.fromkeys(['psutil', 'accelerate', 'platformdirs', 'sklearn']))\n"
        "import anes_platform.llm.local.model, benchmarks.scoring"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
