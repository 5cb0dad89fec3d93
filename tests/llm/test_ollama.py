"""The server back end against a real Ollama."""

import numpy as np
import pytest

from anes_platform.errors import UserError
from anes_platform.llm.types import Prompt
from tests.llm.ollama import SMOLLM, running_ollama
from tests.llm.reference import GROUPS, SELECTIONS, survey


@pytest.fixture(scope="module")
def ollama():
    # With Ollama's default penalty, SmolLM2 seldom writes the `(` that it finds likeliest.
    with running_ollama(context=256, repeat_penalty=1.1) as (url, name):
        yield {"model_id": name, "server": url}


def test_it_agrees_with_the_local_scorer(ollama, open_model):
    prompts = survey(ages=(42,), sizes=(2, 3, 12))
    served, local = open_model(**ollama).score(prompts), open_model(SMOLLM).score(prompts)
    np.testing.assert_allclose(served.probabilities, local.probabilities, atol=0.03)
    np.testing.assert_allclose(served.option_mass, local.option_mass, atol=0.08)


def test_it_selects_one_per_group(ollama, open_model):
    [chosen] = open_model(**ollama).select(SELECTIONS[:1])
    assert [len(set(chosen) & set(group)) for group in GROUPS] == [1, 1, 1]


def test_its_silent_truncation_is_noticed(ollama, open_model):
    with pytest.raises(UserError, match="truncated"):
        open_model(**ollama).score([Prompt("You are a man.\n" * 60, survey()[0].user, 2)])
