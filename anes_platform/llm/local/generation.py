"""Ordinary greedy generation. It shares nothing with the tree, so the audit can compare the two."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch

from anes_platform.llm.local.tokens import ChatTokenizer
from anes_platform.llm.local.weights import check_finite
from anes_platform.llm.options import REPLY_TOKENS
from anes_platform.llm.types import Prompt

BATCH = 8


def generate(
    model: Any, tokenizer: ChatTokenizer, prompts: Sequence[Prompt]
) -> Iterator[tuple[int, str]]:
    """Each prompt's index and the start of its reply, in batches of similar length."""
    encoded = [torch.tensor(tokenizer.encode_chat(prompt.messages)) for prompt in prompts]
    tokenizer.check_length(max(map(len, encoded)) + REPLY_TOKENS)
    order = sorted(range(len(prompts)), key=lambda i: len(encoded[i]))
    for start in range(0, len(order), BATCH):
        batch = order[start : start + BATCH]
        padded = torch.nn.utils.rnn.pad_sequence(
            [encoded[i] for i in batch], batch_first=True, padding_value=-1, padding_side="left"
        ).to(model.device)
        output = model.generate(
            padded.clamp(min=0),
            attention_mask=(padded >= 0).long(),
            max_new_tokens=REPLY_TOKENS,
            do_sample=False,
            repetition_penalty=1.0,  # A model's default would count against every option's number.
            pad_token_id=tokenizer.tokenizer.eos_token_id,
            disable_compile=True,
            return_dict_in_generate=True,
            output_logits=True,
        )
        check_finite(output.logits[0].cpu().numpy())
        replies = output.sequences[:, padded.shape[1] :]
        texts = tokenizer.tokenizer.batch_decode(replies, skip_special_tokens=True)
        yield from zip(batch, texts, strict=True)
