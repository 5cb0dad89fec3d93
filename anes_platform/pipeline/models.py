"""A language model's selections and predictions, with all missing cells scored together."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from anes_platform.baselines.calibration import calibrate
from anes_platform.evaluation.readouts import draw
from anes_platform.evaluation.sample import Floats, TooFewRespondents
from anes_platform.llm.model import LanguageModel
from anes_platform.llm.types import Prompt
from anes_platform.pipeline import audit, questions
from anes_platform.pipeline.devices import open_model
from anes_platform.pipeline.plan import Arm, Plan
from anes_platform.pipeline.predictions import write_predictions
from anes_platform.pipeline.prompting import Prompter
from anes_platform.study import Cell


@dataclass
class Effort:
    """What a scoring step had to compute."""

    computed: dict[Cell, int] = field(default_factory=dict)
    answers_per_second: float | None = None


class Backlog(NamedTuple):
    prompts: int
    tokens: int | None
    selections: int
    prompts_after_selections: int
    """At most: those that equal another prompt are computed once."""


def _unselected(plan: Plan, name: str, cells: Sequence[Cell]) -> list[Arm]:
    return [arm for arm in plan.selecting_arms(name, cells) if plan.variables(arm) is None]


def select_variables(plan: Plan, name: str, model: LanguageModel, cells: Sequence[Cell]) -> None:
    arms = _unselected(plan, name, cells)
    chosen = model.select([plan.selection_request(arm) for arm in arms])
    for arm, variables in zip(arms, chosen, strict=True):
        plan.store.write(plan.selection_key(arm), pa.table({"variable": variables}))


def predict(plan: Plan, name: str, model: LanguageModel, cells: Sequence[Cell]) -> Effort:
    select_variables(plan, name, model, cells)
    prompter, missing = Prompter(plan), plan.unpredicted(name, cells)
    arms, prompts = _missing_prompts(plan, prompter, name, missing)
    answers = model.score(prompts)
    effort, start = Effort(answers_per_second=answers.per_second), 0
    for arm in arms:
        sample = plan.samples.topics[arm.topic].scored
        rows = slice(start, start := start + len(sample.rows))
        probabilities = answers.probabilities[rows, : sample.n_options]
        _write(plan, arm, probabilities, answers.option_mass[rows])
        _write_calibrated(plan, arm.calibrated, probabilities)
        computed = int(np.sum(~answers.cached[rows]))
        effort.computed[arm.cell] = effort.computed.get(arm.cell, 0) + computed
    audit.run(plan, prompter, name, model, missing)
    questions.simulate(plan, model, questions.unanswered(plan, name, cells))
    return effort


def backlog(plan: Plan, name: str, cells: Sequence[Cell]) -> Backlog:
    """What `predict` would compute, apart from the audit's few written answers."""
    prompter, unselected = Prompter(plan), _unselected(plan, name, cells)
    _, prompts = _missing_prompts(plan, prompter, name, plan.unpredicted(name, cells))
    for question in questions.unanswered(plan, name, cells):
        prompts += questions.prompts(plan, prompter, question)
    later = sum(len(plan.samples.topics[arm.topic].scored.rows) for arm in unselected)
    with open_model(plan, name) as model:
        return Backlog(*model.pending(prompts), len(unselected), later)


def _missing_prompts(
    plan: Plan, prompter: Prompter, name: str, cells: Sequence[Cell]
) -> tuple[list[Arm], list[Prompt]]:
    """The audit's reversed prompts come last: they share their backstories with the others."""
    arms = [
        arm
        for arm in plan.direct_arms(name, cells)
        if plan.variables(arm)
        and any(plan.predictions_key(each) not in plan.store for each in (arm, arm.calibrated))
    ]
    prompts = [prompt for arm in arms for prompt in prompter.of_arm(arm)]
    prompts += [p for cell in cells for p in audit.prompts(plan, prompter, cell, is_reversed=True)]
    return arms, prompts


def _write(plan: Plan, arm: Arm, probabilities: Floats, mass: Floats | None = None) -> None:
    sample, settings = plan.samples.topics[arm.topic].scored, plan.study.settings
    predicted = draw(probabilities, sample.ids, arm.topic, settings.seed, settings.temperature)
    write_predictions(plan, arm, sample, probabilities, predicted, mass)


def _write_calibrated(plan: Plan, arm: Arm, probabilities: Floats) -> None:
    sample = plan.samples.topics[arm.topic].scored
    try:
        _write(plan, arm, calibrate(probabilities, sample.actual, sample.fold))
    except TooFewRespondents as reason:
        key = plan.predictions_key(arm)
        assert key, "calibration comes after the predictions"
        plan.store.write(key, pa.table({}), omitted=[str(reason)])
