"""One step per language model, so that a run loads it once for selections and predictions."""

from collections.abc import Iterator
from contextlib import nullcontext

import dagster as dg

from anes_platform.defs.conventions import (
    FRESHNESS,
    check_results,
    predictions_asset,
    selections_asset,
)
from anes_platform.defs.partitions import CellPartitions, cells_of, partition_key
from anes_platform.defs.resources import StudyResource
from anes_platform.defs.survey import codebook, topic_folds
from anes_platform.errors import LowOptionMass
from anes_platform.pipeline import checks, models
from anes_platform.pipeline.devices import open_model
from anes_platform.pipeline.plan import Plan
from anes_platform.settings import slug
from anes_platform.storage.files import locked
from anes_platform.study import Cell

ADVISORY_CHECK = "audit"
CHECKS = {
    "complete_cells": "Every scored respondent has a prediction.",
    "option_mass": "Enough of the model's probability falls on the options.",
    ADVISORY_CHECK: "Written answers match scored ones, and reversing the options moves little.",
}


def model_assets(
    name: str, partitions: CellPartitions, policy: dg.BackfillPolicy
) -> dg.AssetsDefinition:
    selections, predictions = selections_asset(name), predictions_asset(name)
    specs = [
        dg.AssetSpec(
            selections,
            deps=[codebook, topic_folds],
            description=f"The variables that {name} chooses for Experiments 1 and 3.",
            skippable=True,
        ),
        dg.AssetSpec(
            predictions,
            deps=[selections, topic_folds],
            description=f"{name}'s probabilities, raw and calibrated, and its audit.",
            freshness_policy=FRESHNESS,
            skippable=True,
        ),
    ]

    @dg.multi_asset(
        name=f"score_{slug(name)}",
        specs=specs,
        check_specs=[
            dg.AssetCheckSpec(n, asset=predictions, description=d, blocking=n != ADVISORY_CHECK)
            for n, d in CHECKS.items()
        ],
        group_name="language_models",
        partitions_def=partitions,
        backfill_policy=policy,
        can_subset=True,
        op_tags={"dagster/priority": "1"},  # If the model is unusable, say so before the forests.
    )
    def scoring(context: dg.AssetExecutionContext, study: StudyResource) -> Iterator:
        plan, cells = study.plan_for(context)
        try:
            effort = _score(context, plan, name, cells)
        except LowOptionMass as error:
            yield from check_results(context, {"option_mass": checks.Verdict(False, str(error))})
            raise
        if selections in context.selected_asset_keys:
            yield _selections(context, plan, name, cells)
        if predictions in context.selected_asset_keys:
            yield _predictions(context, plan, name, cells, effort)
        if context.selected_asset_check_keys:
            verdicts = checks.blocking(plan, name, plan.direct_arms(name, cells))
            yield from check_results(
                context, {ADVISORY_CHECK: checks.audited(plan, name)} | verdicts
            )

    return scoring


def _score(
    context: dg.AssetExecutionContext, plan: Plan, name: str, cells: list[Cell]
) -> models.Effort:
    is_shared_out = plan.study.settings.workers
    turn = (
        nullcontext() if is_shared_out else locked(plan.study.home / f"scoring-{slug(name)}.lock")
    )
    with turn, open_model(plan, name) as model:
        if not is_shared_out:
            cells = _with_rest_of_backfill(context, plan, name, cells)
        if predictions_asset(name) in context.selected_asset_keys:
            return models.predict(plan, name, model, cells)
        if selections_asset(name) in context.selected_asset_keys:
            models.select_variables(plan, name, model, cells)
        return models.Effort()


def _with_rest_of_backfill(
    context: dg.AssetExecutionContext, plan: Plan, name: str, cells: list[Cell]
) -> list[Cell]:
    """Dagster may split a pool over several runs. The first scores the backfill's whole share of
    it, so the model loads once per pool and each backstory is computed once."""
    backfill_id = context.run.tags.get("dagster/backfill")
    backfill = context.instance.get_backfill(backfill_id) if backfill_id else None
    if backfill is None:
        return cells
    keys = backfill.partition_names
    if backfill.is_asset_backfill:
        graph = context.repository_def.asset_graph
        targets = backfill.get_asset_backfill_data(graph).target_subset
        subset = targets.partitions_subsets_by_asset_key.get(predictions_asset(name))
        keys = list(subset.get_partition_keys()) if subset else []
    pools, wanted = {cell.pool for cell in cells}, {*(keys or []), *map(partition_key, cells)}
    return [cell for cell in cells_of(plan.study, wanted) if cell.pool in pools]


def _selections(
    context: dg.AssetExecutionContext, plan: Plan, name: str, cells: list[Cell]
) -> dg.MaterializeResult:
    for cell in cells:
        arms = plan.selecting_arms(name, [cell])
        chosen = {arm.variables: ", ".join(plan.variables(arm) or []) for arm in arms}
        context.add_asset_metadata(chosen, selections_asset(name), partition_key(cell))
    return dg.MaterializeResult(asset_key=selections_asset(name))


def _predictions(
    context: dg.AssetExecutionContext,
    plan: Plan,
    name: str,
    cells: list[Cell],
    effort: models.Effort,
) -> dg.MaterializeResult:
    for cell in cells:
        rows = sum(plan.store.rows(plan.predictions_key(a)) for a in plan.direct_arms(name, [cell]))
        metadata = {
            "dagster/partition_row_count": rows,
            "cache hits": rows - effort.computed.get(cell, 0),
            "answers per second": effort.answers_per_second,
        }
        context.add_asset_metadata(metadata, predictions_asset(name), partition_key(cell))
    return dg.MaterializeResult(asset_key=predictions_asset(name))
