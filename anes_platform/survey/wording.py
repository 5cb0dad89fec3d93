"""The templates that prompts are written from. The defaults are the paper's Appendix A."""

import re
from collections.abc import Sequence
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from anes_platform.yaml_files import Mistake, suggest

PLACEHOLDER = re.compile(r"\{(\w+)\}")

SELECTION = """\
You are a reasoning assistant trained to understand how personal characteristics shape beliefs \
and opinions. Your task is to analyze a set of variables describing {population} and select the \
variables most predictive of a person's response to a survey question on the topic of "{topic}".
Below are the variables grouped by theme and their descriptions.

{variables}

Survey Question
We want to predict the respondent's answer to the following question:
Question: {question}
Answer choices:
{options}

Instructions
{instruction}
Respond only in this JSON format:
{example}"""

# Each template's required placeholders, then its optional ones.
PLACEHOLDERS = {
    "system": (["backstory"], ["date"]),
    "user": (["question", "options"], []),
    "option": (["number", "label"], []),
    "selection": (
        ["variables", "question", "instruction"],
        ["population", "topic", "options", "example"],
    ),
    "select_one_per_group": ([], ["count"]),
    "select_any": ([], ["count"]),
}


def _default_system(earlier: dict[str, Any]) -> str:
    date = " The date is {date}." if earlier.get("date") else ""
    return (
        f"Roleplay the person below.{date} "
        "When questioned, answer just with the option number and nothing more.\n{backstory}"
    )


class Wording(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    date: str = ""
    population: str = "individuals"
    system: str = Field(default_factory=_default_system)
    user: str = "Question: {question}\nAnswer choices:\n{options}\nMy answer is"
    option: str = "({number}) {label}"
    selection: str = SELECTION
    select_one_per_group: str = (
        "Based on your understanding of human behavior, select exactly one variable from each of "
        "the {count} groups above that you believe is the most predictive of how someone would "
        "respond to the question above."
    )
    select_any: str = (
        "Based on your understanding of human behavior, select only the variables that are most "
        "predictive of how someone would respond to the question above. Favor clarity and "
        "precision over length."
    )

    @model_validator(mode="after")
    def _check_templates(self) -> Self:
        for name, (required, optional) in PLACEHOLDERS.items():
            check_placeholders(getattr(self, name), required, optional, name)
        if "{date}" in self.system and not self.date:
            raise Mistake("the template uses {date}. Give `date` beside it.", "system")
        return self


def check_placeholders(
    template: str, required: Sequence[str], optional: Sequence[str], place: str
) -> None:
    used, known = PLACEHOLDER.findall(template), [*required, *optional]
    for name in used:
        if name not in known:
            raise Mistake(f"unknown placeholder {{{name}}}. {suggest(name, known)}", place)
    for name in required:
        if name not in used:
            raise Mistake(f"the placeholder {{{name}}} is missing. Add it to the text.", place)


def fill(template: str, **values: object) -> str:
    """Fill placeholders in one pass, so that braces in the values stay text."""
    return PLACEHOLDER.sub(lambda match: str(values[match[1]]), template).strip()
