"""The two greedy replies that a model writes: an answer's beginning, and a valid selection."""

import json
from collections.abc import Collection, Iterator

from anes_platform.llm.local.decoder import Writer
from anes_platform.llm.local.spellings import Tokens
from anes_platform.llm.local.tokens import ChatTokenizer
from anes_platform.llm.options import REPLY_TOKENS
from anes_platform.llm.selection import FIELD, in_offered_order, is_complete, still_open
from anes_platform.llm.types import Selection


def write_answer(
    tokenizer: ChatTokenizer, prompt: list[int], stops: Collection[int]
) -> Writer[str]:
    """Unconstrained, and with no repetition penalty, which would count against the options."""
    tokenizer.check_length(len(prompt) + REPLY_TOKENS)
    reply: list[int] = []
    while len(reply) < REPLY_TOKENS:
        logits = yield prompt + reply
        if (token := int(logits.argmax())) in stops:
            break
        reply.append(token)
    return tokenizer.tokenizer.decode(reply, skip_special_tokens=True)


def write_selection(
    tokenizer: ChatTokenizer, prompt: list[int], request: Selection
) -> Writer[tuple[str, ...]]:
    """Only tokens that lead to a valid selection may be written."""
    chosen: tuple[str, ...] = ()
    ends = False
    while not ends:
        steps = {
            tokenizer.encode_reply(_as_json(*step)): step for step in _next_steps(request, chosen)
        }
        chosen, ends = steps[(yield from _choose(tokenizer, prompt, list(steps)))]
    return in_offered_order(request, chosen)


def _choose(tokenizer: ChatTokenizer, prompt: list[int], replies: list[Tokens]) -> Writer[Tokens]:
    """Follow the likeliest token wherever the replies part. None may begin another."""
    at = 0
    while len(replies) > 1:
        allowed = sorted({reply[at] for reply in replies})
        if len(allowed) > 1:
            tokenizer.check_length(len(prompt) + at)
            logits = yield [*prompt, *replies[0][:at]]
            replies = [reply for reply in replies if reply[at] == allowed[logits[allowed].argmax()]]
        at += 1
    return replies[0]


def _next_steps(
    request: Selection, chosen: tuple[str, ...]
) -> Iterator[tuple[tuple[str, ...], bool]]:
    """Each valid way to add one variable: the longer selection, and whether it ends there."""
    for name in still_open(request, chosen):
        longer = (*chosen, name)
        if is_complete(request, longer):
            yield longer, True
        if still_open(request, longer):
            yield longer, False


def _as_json(names: tuple[str, ...], ends: bool) -> str:
    listed = ", ".join(json.dumps(name, ensure_ascii=False) for name in names)
    return f'{{ "{FIELD}": [{listed}' + ("] }" if ends else ",")
