"""Selection and generation with a local model."""

import json
from itertools import permutations

import numpy as np
import pytest
import torch

from anes_platform.llm.local import attention
from anes_platform.llm.local.decoder import Decoder
from anes_platform.llm.local.model import LocalModel
from anes_platform.llm.options import DEFAULT_SPELLINGS, REPLY_TOKENS
from anes_platform.llm.types import Selection
from tests.llm.reference import SELECTIONS, chat_tokens, load, survey


@pytest.fixture(params=["llama", "multimodal gemma"])
def folder(request, checkpoints):
    return checkpoints[request.param]


def constrained_generate(folder, request):
    """transformers' own greedy search, held to a list of every valid reply."""
    model, tokenizer = load(folder)
    names = [name for group in request.groups for name in group]
    valid = {}
    for size in range(1, len(names) + 1):
        for chosen in permutations(names, size):
            if not request.one_per_group or all(len({*g} & {*chosen}) == 1 for g in request.groups):
                text = f'{{ "selected_variables": {json.dumps(chosen, ensure_ascii=False)} }}'
                valid[(*tokenizer.encode(text, add_special_tokens=False), 3)] = chosen
    prompt = chat_tokens(tokenizer, [{"role": "user", "content": request.text}])

    def allowed(_, tokens):
        written = tuple(tokens[len(prompt) :].tolist())
        return list({reply[len(written)] for reply in valid if reply[: len(written)] == written})

    output = model.generate(
        torch.tensor([prompt]), max_new_tokens=99, prefix_allowed_tokens_fn=allowed
    )
    return set(valid[tuple(output[0, len(prompt) :].tolist())])


def test_selection_equals_constrained_generation(folder, open_model):
    groups = (("party", "party_strength"), ("age", "宗教"))
    requests = [request._replace(groups=groups) for request in SELECTIONS]
    chosen = open_model(folder).select(requests)
    assert list(map(set, chosen)) == [constrained_generate(folder, r) for r in requests]


def test_selections_share_their_prompt_and_their_steps(folder, monkeypatch):
    monkeypatch.setattr("anes_platform.llm.local.model.replies_together", lambda *_: 10)
    local = LocalModel.load(folder, "float32", DEFAULT_SPELLINGS)
    lengths = []
    local.model.get_input_embeddings().register_forward_hook(
        lambda module, inputs, output: lengths.append(output.shape[1])
    )
    requests = [r._replace(text="You are a man.\n" * 100 + r.text) for r in SELECTIONS]
    together = dict(local.select(requests))
    assert 600 < sum(lengths) < 1200
    steps, alone = len(lengths), {}
    for i, request in enumerate(requests):
        [(_, alone[i])] = local.select([request])
    assert together == alone
    assert steps < (len(lengths) - steps) / 2


@pytest.mark.parametrize("seed", range(3))
@torch.no_grad()
def test_texts_that_grow_fork_and_end_get_a_plain_passes_logits(folder, seed):
    rng, (model, _) = np.random.default_rng(seed), load(folder)
    decoder, texts = Decoder(model), [[]]
    for _ in range(12):
        stems = [texts[i] for i in rng.integers(len(texts), size=rng.integers(1, 6))]
        texts = [
            stem[: len(stem) - rng.integers(3)] + rng.integers(5, 8, rng.integers(40)).tolist()
            or [5]
            for stem in stems
        ]
        texts += texts[: rng.integers(2)]
        plain = [model(torch.tensor([text])).logits[0, -1] for text in texts]
        np.testing.assert_allclose(decoder.next_logits(texts), plain, atol=1e-4)


def test_a_tree_that_disagrees_writes_one_reply_at_a_time(checkpoints, monkeypatch, caplog):
    local = LocalModel.load(checkpoints["gemma"], "float32", DEFAULT_SPELLINGS)
    together = dict(local.generate(survey()))
    assert "one reply at a time" not in caplog.text
    sees = attention.sees
    monkeypatch.setattr(attention, "sees", lambda *arguments: sees(*arguments[:-1], None))
    assert dict(local.generate(survey())) == together
    assert "one reply at a time" in caplog.text


def test_a_lone_variable_is_chosen(folder, open_model):
    assert open_model(folder).select([Selection("Choose", (("age",),), False)]) == [("age",)]


def test_replies_equal_those_that_transformers_generates(folder, open_model):
    model, tokenizer = load(folder)
    prompts = survey(sizes=(2, 5))
    expected = []
    for prompt in prompts:
        tokens = chat_tokens(tokenizer, prompt.messages)
        output = model.generate(torch.tensor([tokens]), max_new_tokens=REPLY_TOKENS)
        expected.append(tokenizer.decode(output[0, len(tokens) :], skip_special_tokens=True))
    assert open_model(folder).generate(prompts) == expected
