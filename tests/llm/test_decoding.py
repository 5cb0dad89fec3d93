"""Selection and generation with a local model."""

import json
from itertools import permutations

import pytest
import torch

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


def test_selection_reads_a_shared_prompt_once(folder):
    local = LocalModel.load(folder, "float32", DEFAULT_SPELLINGS)
    lengths = []
    local.model.get_input_embeddings().register_forward_hook(
        lambda module, inputs, output: lengths.append(output.shape[1])
    )
    requests = [r._replace(text="You are a man.\n" * 100 + r.text) for r in SELECTIONS]
    list(local.select(requests))
    assert lengths[0] > 600
    assert sum(lengths[1:]) < 600


def test_a_lone_variable_is_chosen(folder, open_model):
    assert open_model(folder).select([Selection("Choose", (("age",),), False)]) == [("age",)]


def test_batched_generation_equals_one_at_a_time(folder, open_model):
    model, tokenizer = load(folder)
    prompts = survey(sizes=(2, 5))
    expected = []
    for prompt in prompts:
        tokens = chat_tokens(tokenizer, prompt.messages)
        output = model.generate(torch.tensor([tokens]), max_new_tokens=REPLY_TOKENS)
        expected.append(tokenizer.decode(output[0, len(tokens) :], skip_special_tokens=True))
    assert open_model(folder).generate(prompts) == expected
