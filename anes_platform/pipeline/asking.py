"""Checking a user's question, and putting it to the model."""

import logging
from collections.abc import Sequence
from pathlib import Path

from anes_platform.errors import UserError
from anes_platform.pipeline import questions
from anes_platform.pipeline.cleaning import ingest
from anes_platform.pipeline.devices import open_model
from anes_platform.pipeline.plan import Plan
from anes_platform.pipeline.publishing import has_outdated_results
from anes_platform.study import Study, choose
from anes_platform.survey.codebook import MAX_OPTIONS
from anes_platform.survey.reading import read_answers

log = logging.getLogger(__name__)


def pose(
    study: Study,
    text: str,
    options: Sequence[str],
    by: str | None,
    answers: Path | None,
    pool: str | None,
    model: str | None,
) -> questions.Question:
    """Simulate the answers, then keep the question in the study."""
    options = _checked_options(text, options)
    if not study.models:
        raise UserError("This study has no model to ask. Add one under `models` in study.yaml.")
    largest = max(study.pools, key=lambda name: len(study.codebook.pool_variables(name)))
    (pool,) = choose("pool of this study named", [pool or largest], study.pools)
    model = choose("model of this study named", [model] if model else [], list(study.models))[0]
    choose("backstory variable", [by] if by else [], list(study.codebook.variables))
    plan = Plan(study)
    if has_outdated_results(plan):
        raise UserError("The study's results are out of date. Bring them up with `anes run` first.")
    real = _real_answers(plan, answers, options) if answers else None
    question = questions.Question(
        text=text.strip(), options=options, model=model, pool=pool, by=by, answers=real
    )
    with open_model(plan, model) as opened:
        questions.simulate(plan, opened, [question])
    _keep(study, question)
    return question


def _keep(study: Study, question: questions.Question) -> None:
    """Real answers belong to the wording, so new ones supersede those of any model or split."""
    for earlier in questions.saved(study):
        is_same = (earlier.text, earlier.options) == (question.text, question.options)
        if is_same and earlier.answers and question.answers:
            earlier.model_copy(update={"answers": question.answers}).save(study)
        elif earlier.answers and earlier.id == question.id:
            log.warning("The earlier result had real answers. Give them again to get it back.")
    question.save(study)


def _checked_options(text: str, options: Sequence[str]) -> list[str]:
    if not text.strip():
        raise UserError("The question is empty.")
    if not 2 <= len(options) <= MAX_OPTIONS:
        raise UserError(f"A question needs 2 to {MAX_OPTIONS} options, each given by itself.")
    stripped = [option.strip() for option in options]
    if not all(stripped) or len({option.casefold() for option in stripped}) < len(stripped):
        raise UserError("Each option needs a text of its own.")
    return stripped


def _real_answers(plan: Plan, path: Path, options: list[str]) -> dict[str, int]:
    if plan.study.codebook.id is None:
        raise UserError(
            "Real answers are matched by id, and the codebook names no id column. Row numbers "
            "would match other people once the file is sorted. Add one, and name it under `id`."
        )
    answers, people = read_answers(path, options), plan.samples.people
    known = set(ingest(plan.study)["respondent_id"].to_pylist())
    if stranger := next((name for name in answers if name not in known), None):
        raise UserError(f"{path} has an answer from {stranger}, who is not in the data file.")
    if unused := len(answers.keys() - set(people.ids[people.scored].tolist())):
        log.warning(
            "%d of the %d real answers are left out: those respondents are excluded, lack a "
            "complete backstory, or are not among the study's `respondents`.",
            *(unused, len(answers)),
        )
    return answers
