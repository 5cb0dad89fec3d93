"""Shares for a user's question: simulated, and corrected by real answers where there are any."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from anes_platform.evaluation.corrected import corrected_shares
from anes_platform.evaluation.sample import Floats, Ints, TooFewRespondents
from anes_platform.evaluation.shares import error_margin, margin_coverage
from anes_platform.pipeline import questions
from anes_platform.pipeline.cleaning import connect_clean
from anes_platform.pipeline.plan import Arm, Plan
from anes_platform.pipeline.predictions import matrix, read_predictions
from anes_platform.pipeline.samples import People, TopicSample

EVERYONE = "everyone"
CORRECTED_COLUMNS = [
    *("estimate", "ci_low", "ci_high", "effective_n", "n_answers"),
    *("humans_estimate", "humans_ci_low", "humans_ci_high", "humans_effective_n"),
]


def estimate(plan: Plan, question: questions.Question) -> pd.DataFrame:
    """A row per subgroup and option."""
    people = plan.samples.people
    simulated = matrix(plan.store.read(questions.key(plan, question))["probabilities"])
    real = question.answers or {}
    answers = np.array([real.get(name, -1) for name in people.ids[people.scored].tolist()])
    arms = [Arm(question.model, "all", topic, question.pool) for topic in plan.study.topics]
    measured = [
        (plan.samples.topics[arm.topic].scored, read_predictions(plan, arm)[0])
        for arm in arms
        if arm in plan.evaluated_arms
    ]
    blocks = []
    for position, (subgroup, is_member) in enumerate(_subgroups(plan, question.by).items()):
        inside = is_member[people.scored]
        rows = people.scored[inside]
        if not _weights(people, rows).any():
            continue
        shares = _mean(people, rows, simulated[inside])
        margin, note = _margin(people, measured, is_member)
        block = pd.DataFrame(np.nan, range(len(shares)), CORRECTED_COLUMNS)
        if question.answers is not None:
            try:
                block = corrected_shares(simulated[inside], answers[inside], people.design_of(rows))
            except TooFewRespondents as reason:
                note = f"{reason} {note}"
        blocks.append(
            block.assign(
                subgroup=subgroup,
                subgroup_position=position,
                option=np.arange(len(shares)) + 1,
                option_label=question.options,
                n=len(rows),
                simulated=shares,
                simulated_low=np.maximum(shares - margin, 0),
                simulated_high=np.minimum(shares + margin, 1),
                note=note,
            )
        )
    return pd.concat(blocks, ignore_index=True).assign(
        question_id=question.id,
        question=question.text,
        predictor=question.model,
        pool=question.pool,
        variable=question.by,
        weighting="survey" if people.design else "none",
    )


def _subgroups(plan: Plan, variable: str | None) -> dict[str, NDArray[np.bool_]]:
    ids = pd.Index(plan.samples.people.ids)
    with connect_clean(plan.study) as clean:
        groups = clean.execute(
            """select subgroup, list(respondent_id) from main_private.int_subgroup_members
            where variable = ? group by subgroup order by min(subgroup_position)""",
            [variable],
        ).fetchall()
    members = {f"{variable}: {n}" if n == EVERYONE else n: ids.isin(who) for n, who in groups}
    return {EVERYONE: np.ones(len(ids), bool)} | members


def _weights(people: People, rows: Ints) -> Floats:
    return people.design.weight[rows] if people.design else np.ones(len(rows))


def _mean(people: People, rows: Ints, values: Floats) -> Floats:
    return np.average(values, axis=0, weights=_weights(people, rows))


def _margin(
    people: People, measured: list[tuple[TopicSample, Floats]], is_member: NDArray[np.bool_]
) -> tuple[float, str]:
    """The model's error in this very subgroup, on the topics that have real answers."""
    real, simulated = [], []
    for sample, probabilities in measured:
        inside = is_member[sample.rows]
        if _weights(people, rows := sample.rows[inside]).any():
            real.append(_mean(people, rows, np.eye(sample.n_options)[sample.actual[inside]]))
            simulated.append(_mean(people, rows, probabilities[inside]))
    margin = error_margin(real, simulated)
    if margin is None:
        return np.nan, (
            "The simulated shares' error is unknown: this model and pool have not been measured "
            "on any of the study's topics."
        )
    return margin, (
        f"The simulated shares' range is the model's measured error on {len(real)} of the "
        f"study's topics. It would hold for about {margin_coverage(len(real)):.0%} of questions "
        "like those."
    )
