"""The text put to a language model, written from the codebook's templates."""

import json
from collections.abc import Iterable, Sequence

from anes_platform.llm.types import Selection
from anes_platform.survey.codebook import Codebook
from anes_platform.survey.wording import fill


def system_message(codebook: Codebook, sentences: Iterable[str]) -> str:
    """The instruction and the backstory, a sentence a line."""
    return fill(codebook.prompt.system, date=codebook.prompt.date, backstory="\n".join(sentences))


def user_message(codebook: Codebook, question: str, options: Sequence[str]) -> str:
    """The question and its options, numbered from 1."""
    return fill(codebook.prompt.user, question=question, options=_numbered(codebook, options))


def selection_request(codebook: Codebook, topic: str, pool: str, one_per_group: bool) -> Selection:
    """Ask which of the pool's variables best predict the topic."""
    wording, asked = codebook.prompt, codebook.topics[topic]
    groups = {group: tuple(codebook.pool_variables(group)) for group in pool.split("+")}
    listings = [
        "\n".join(
            [codebook.groups[group]]
            + [f"{name}: {codebook.variables[name].description}" for name in names]
        )
        for group, names in groups.items()
    ]
    if one_per_group:
        instruction = wording.select_one_per_group
        example = [f"variable_{number}" for number in range(1, len(groups) + 1)]
    else:
        instruction, example = wording.select_any, ["variable_1", "variable_2", "..."]
    text = fill(
        wording.selection,
        population=wording.population,
        topic=asked.title,
        variables="\n\n".join(listings),
        question=asked.question,
        options=_numbered(codebook, [option.label for option in asked.options]),
        instruction=fill(instruction, count=len(groups)),
        example=json.dumps({"selected_variables": example}),
    )
    return Selection(text, tuple(groups.values()), one_per_group)


def _numbered(codebook: Codebook, options: Sequence[str]) -> str:
    return "\n".join(
        fill(codebook.prompt.option, number=number, label=label)
        for number, label in enumerate(options, start=1)
    )
