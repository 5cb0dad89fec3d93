"""Checks on predictions. Dagster shows them, and publishing stops at a failed one."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from anes_platform.pipeline import audit
from anes_platform.pipeline.plan import Arm, Plan

MIN_AGREEMENT = 0.8
MAX_REVERSAL_SHIFT = 0.1


class Verdict(NamedTuple):
    passed: bool
    description: str


def _named(arm: Arm) -> str:
    return f"{arm.predictor} ({arm.variables} variables) on {arm.topic}, pool {arm.pool}"


def complete_cells(plan: Plan, arms: Sequence[Arm]) -> Verdict:
    for arm in arms:
        key, scored = plan.predictions_key(arm), plan.samples.topics[arm.topic].scored
        table = plan.store.read(key, ["respondent_id"]) if key in plan.store else None
        absent = set(scored.ids).difference(table["respondent_id"].to_pylist() if table else [])
        if absent:
            return Verdict(False, f"{_named(arm)} lacks {len(absent)} respondents.")
    return Verdict(True, f"All {len(arms)} sets of predictions have every scored respondent.")


def option_mass(plan: Plan, model: str, arms: Sequence[Arm]) -> Verdict:
    needed, lowest = plan.study.models[model].min_option_mass, 1.0
    for arm in arms:
        column = plan.store.read(plan.predictions_key(arm), ["option_mass"])["option_mass"]
        lowest = min(lowest, float(column.to_numpy().min()))
        if lowest < needed:
            return Verdict(
                False,
                f"{_named(arm)} put only {lowest:.1%} of its probability on the options, under "
                f"`min_option_mass` ({needed:.1%}). Use another model, or add `spellings`.",
            )
    return Verdict(True, f"Every answer has at least {lowest:.1%} on the options.")


def audited(plan: Plan, model: str) -> Verdict:
    """A finding about the model rather than a fault in the results, so it stops nothing."""
    topics = audit.summary(plan, model)
    if topics.empty:
        return Verdict(False, "Nothing was audited: `audit_respondents` is 0.")
    agreement, shift = np.average(topics[["agreement", "reversal_shift"]], 0, topics.n)
    return Verdict(
        bool(agreement >= MIN_AGREEMENT and shift <= MAX_REVERSAL_SHIFT),
        f"Written answers match scored ones in {agreement:.0%} of {topics.n.sum()} prompts. "
        f"Reversing the options moves shares by {shift:.0%}.",
    )


def blocking(plan: Plan, predictor: str, arms: Sequence[Arm]) -> dict[str, Verdict]:
    verdicts = {"complete_cells": complete_cells(plan, arms)}
    if predictor in plan.study.models:
        stored = [arm for arm in arms if plan.predictions_key(arm) in plan.store]
        verdicts["option_mass"] = option_mass(plan, predictor, stored)
    return verdicts
