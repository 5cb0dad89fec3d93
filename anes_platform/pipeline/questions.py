"""Questions that a user has put to the study's respondents, and the model's answers to them."""

from collections.abc import Iterable, Sequence

import pyarrow as pa
from pydantic import ValidationError

from anes_platform.errors import UserError
from anes_platform.llm.model import LanguageModel
from anes_platform.llm.prompts import user_message
from anes_platform.llm.types import Prompt
from anes_platform.pipeline.plan import Plan
from anes_platform.pipeline.predictions import list_column
from anes_platform.pipeline.prompting import Prompter
from anes_platform.settings import slug
from anes_platform.storage.cells import Key
from anes_platform.storage.files import fingerprint, write_text
from anes_platform.study import Cell, Study
from anes_platform.survey.codebook import Strict

FOLDER = "questions"


class Question(Strict):
    """`answers` holds real answers: a respondent's id and their option, counted from 0."""

    text: str
    options: list[str]
    model: str
    pool: str
    by: str | None = None
    answers: dict[str, int] | None = None

    @property
    def id(self) -> str:
        return fingerprint(self.text, self.options, self.model, self.pool, self.by)[:10]

    @property
    def file(self) -> str:
        return f"{FOLDER}/{self.id}.json"

    def lost_from(self, study: Study) -> str | None:
        """What it needs and the study no longer has, in words."""
        needs = {
            f"model {self.model}": self.model in study.models,
            f"pool {self.pool}": self.pool in study.pools,
            f"variable {self.by}": self.by is None or self.by in study.codebook.variables,
        }
        return next((name for name, is_there in needs.items() if not is_there), None)

    def save(self, study: Study) -> None:
        write_text(study.folder / self.file, self.model_dump_json(indent=2))


def saved(study: Study) -> list[Question]:
    found = []
    for path in sorted((study.folder / FOLDER).glob("*.json")):
        try:
            found.append(Question.model_validate_json(path.read_bytes()))
        except ValidationError:
            raise UserError(f"{path} is damaged. Delete it and ask the question again.") from None
    return found


def key(plan: Plan, question: Question) -> Key | None:
    if question.lost_from(plan.study):
        return None
    backstories = plan.backstories_digest(plan.study.codebook.pool_variables(question.pool))
    text = user_message(plan.study.codebook, question.text, question.options)
    return Key(slug(question.model), fingerprint(plan.identity(question.model), backstories, text))


def unanswered(plan: Plan, model: str, cells: Iterable[Cell]) -> list[Question]:
    pools = {cell.pool for cell in cells}
    asked = [q for q in saved(plan.study) if q.model == model and q.pool in pools]
    return [q for q in asked if not q.lost_from(plan.study) and key(plan, q) not in plan.store]


def prompts(plan: Plan, prompter: Prompter, question: Question) -> list[Prompt]:
    codebook = plan.study.codebook
    text = user_message(codebook, question.text, question.options)
    variables = codebook.pool_variables(question.pool)
    return prompter.prompts(plan.samples.people.scored, variables, text, len(question.options))


def simulate(plan: Plan, model: LanguageModel, questions: Sequence[Question]) -> None:
    for question in questions:
        stored = key(plan, question)
        assert stored, "only a question that fits the study is simulated"
        answers = model.score(prompts(plan, Prompter(plan), question))
        plan.store.write(stored, pa.table({"probabilities": list_column(answers.probabilities)}))
