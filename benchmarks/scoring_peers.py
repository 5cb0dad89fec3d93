"""The other ways to get option probabilities that benchmarks/scoring.py compares with."""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from anes_platform.llm.options import DEFAULT_SPELLINGS
from anes_platform.llm.types import Prompt


@torch.no_grad()
def transformers_forward(
    model: Any, tokenizer: Any, prompts: Sequence[Prompt], batch_size: int
) -> list[np.ndarray]:
    """One forward pass per prompt, in batches sorted by length.

    Appending `(` lets the one pass read two spellings, `1` and `(1`.
    """
    texts = tokenizer.apply_chat_template(
        [prompt.messages for prompt in prompts], tokenize=False, add_generation_prompt=True
    )
    rows = tokenizer([text + "(" for text in texts], add_special_tokens=False).input_ids
    digits = tokenizer.convert_tokens_to_ids(list("123456789"))
    order = sorted(range(len(rows)), key=lambda i: len(rows[i]))
    results = {}
    for start in range(0, len(order), batch_size):
        members = order[start : start + batch_size]
        batch = tokenizer.pad(
            {"input_ids": [rows[i] for i in members]}, padding_side="left", return_tensors="pt"
        ).to(model.device)
        positions = (batch.attention_mask.cumsum(1) - 1).clamp(min=0)
        logits = model(**batch, position_ids=positions, logits_to_keep=2, use_cache=False).logits
        first, second = logits.float().softmax(-1).unbind(1)
        both = first[:, digits] + first[:, [rows[0][-1]]] * second[:, digits]
        results.update(zip(members, both.cpu().numpy(), strict=True))
    return [results[i][: prompt.n_options] for i, prompt in enumerate(prompts)]


def ollama_requests(url: str, name: str, prompts: Sequence[Prompt]) -> list[np.ndarray]:
    """One greedy request of two tokens per prompt: the least that shows the number."""
    import openai

    from anes_platform.llm.server.logprobs import Reading

    client = openai.OpenAI(base_url=url, api_key="none")
    results = []
    for prompt in prompts:
        completion = client.chat.completions.create(
            model=name,
            messages=prompt.messages,
            temperature=0,
            max_tokens=2,
            logprobs=True,
            top_logprobs=20,
        )
        reading = Reading(DEFAULT_SPELLINGS, prompt.n_options)
        reading.add(completion.choices[0].logprobs.content, finished=False)
        results.append(reading.probabilities())
    return results


def matrix_product_rate(model: Any, seconds: float = 3) -> float:
    """Sustained FLOP/s of the model's widest layer alone."""
    parts = model.get_decoder().layers[0].named_modules()
    layer = next(part for name, part in parts if name.endswith("up_proj"))
    rows = 16384 if model.device.type == "cuda" else 1024
    x = torch.randn(rows, layer.in_features, device=model.device, dtype=model.dtype)
    products, start = 0, time.perf_counter()
    with torch.no_grad():
        while time.perf_counter() - start < seconds:
            for _ in range(50):
                y = layer(x)
            y[0, 0].item()  # Waits for the device.
            products += 50
    return 2 * products * rows * layer.weight.numel() / (time.perf_counter() - start)
