"""What is put to a language model."""

from typing import NamedTuple


class Prompt(NamedTuple):
    """A question with numbered options, put to one respondent."""

    system: str
    user: str
    n_options: int

    @property
    def messages(self) -> list[dict[str, str]]:
        return [{"role": "system", "content": self.system}, {"role": "user", "content": self.user}]


class Selection(NamedTuple):
    """A request to choose variables: one from each of `groups`, or any non-empty subset of all."""

    text: str
    groups: tuple[tuple[str, ...], ...]
    one_per_group: bool

    @property
    def messages(self) -> list[dict[str, str]]:
        return [{"role": "user", "content": self.text}]
