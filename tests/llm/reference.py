"""Prompts of the survey's shape, and their probabilities by plain transformers alone."""

from functools import cache

import numpy as np
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from anes_platform.llm.types import Prompt, Selection

GROUPS = (("race", "age"), ("party", "party_strength", "science"), ("pena de muerte", "宗教"))
SELECTIONS = [
    Selection(f"Choose the variables that best predict opinion on {topic}.", GROUPS, one_per_group)
    for topic in ("guns", "taxes", "refugees")
    for one_per_group in (True, False)
]


def question(topic, n_options):
    choices = "\n".join(f"({i + 1}) Choice" for i in range(n_options))
    return f"Question: Do you favor {topic}?\nAnswer choices:\n{choices}\nMy answer is"


def survey(ages=(23, 42, 47), sizes=(2, 3, 5)):
    backstories = [
        f"Roleplay the person below.\nYou are {age} years old.{more}"
        for age in ages
        for more in ("", "\nYou are a woman.\nYou favor the death penalty.")
    ]
    return [Prompt(system, question(f"rule {n}", n), n) for system in backstories for n in sizes]


@cache
def load(folder):
    return (
        AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32),
        AutoTokenizer.from_pretrained(folder),
    )


def chat_tokens(tokenizer, messages):
    return tokenizer.apply_chat_template(messages, add_generation_prompt=True)["input_ids"]


@cache
@torch.no_grad()
def plain(folder, prompt):
    """Each option's probability: a whole forward pass for every way to write its number."""
    model, tokenizer = load(folder)
    tokens = chat_tokens(tokenizer, prompt.messages)

    @cache
    def next_token(*written):
        return model(torch.tensor([tokens + list(written)])).logits[0, -1].double().softmax(-1)

    def probability(text):
        reply = tokenizer.encode(text, add_special_tokens=False)
        return np.prod([next_token(*reply[:i])[token].item() for i, token in enumerate(reply)])

    def exactly(text, number):
        is_first_digit = any(str(n)[:-1] == str(number) for n in range(1, prompt.n_options + 1))
        longer = sum(probability(f"{text}{digit}") for digit in range(10)) if is_first_digit else 0
        return probability(text) - longer

    numbers = range(1, prompt.n_options + 1)
    return np.array([sum(exactly(f"{s}{n}", n) for s in ("", " ", "(")) for n in numbers])


def assert_plain(folder, prompts, results, tolerance=1e-4):
    """`results` are a back end's (index, probabilities) pairs."""
    results = dict(results)
    assert sorted(results) == list(range(len(prompts)))
    for i, prompt in enumerate(prompts):
        np.testing.assert_allclose(results[i], plain(folder, prompt), rtol=tolerance)
