"""How a model writes an option's number."""

import re

# Each is option 1 as a model may begin its reply; the other options follow the same pattern.
DEFAULT_SPELLINGS = ("1", " 1", "(1")
# Enough for a number and what surrounds it, as in "Option (12)".
REPLY_TOKENS = 6


def lead_ins(spellings: tuple[str, ...]) -> list[str]:
    """What each spelling writes before the number."""
    return sorted({spelling.removesuffix("1") for spelling in spellings})


def begins_another(number: int, n_options: int) -> bool:
    """Whether this number is also the first digit of another option's, as 1 is of 10."""
    return 10 * number <= n_options


def parse_answer(text: str, n_options: int) -> int | None:
    """The option, counted from 0, that the first number in a reply names, if it names one."""
    number = re.search(r"\d+", text)
    if number and 1 <= int(number[0]) <= n_options:
        return int(number[0]) - 1
    return None
