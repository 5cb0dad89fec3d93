"""Assets for the predictors that need no language model."""

from collections.abc import Iterator

import dagster as dg

from anes_platform.defs.conventions import FRESHNESS, TOGETHER, check_results, predictions_asset
from anes_platform.defs.partitions import CellPartitions, partition_key
from anes_platform.defs.resources import StudyResource
from anes_platform.defs.survey import topic_folds
from anes_platform.pipeline import checks
from anes_platform.pipeline.baselines import predict_naive, predict_trained

DESCRIPTIONS = {
    "random_forest": "Out-of-fold probabilities from the paper's Random Forest.",
    "logistic": "Out-of-fold probabilities from a multinomial logistic regression.",
}


@dg.asset(group_name="baselines", deps=[topic_folds], freshness_policy=FRESHNESS, kinds={"numpy"})
def naive_predictions(study: StudyResource) -> None:
    """Per topic: the training shares, their most frequent answer, and a uniform draw."""
    plan = study.plan()
    predict_naive(plan, plan.study.topics)


def trained_predictions(predictor: str, partitions: CellPartitions) -> dg.AssetsDefinition:
    key = predictions_asset(predictor)
    complete = dg.AssetCheckSpec("complete_cells", asset=key, blocking=True)
    spec = dg.AssetSpec(
        key,
        description=DESCRIPTIONS[predictor],
        group_name="baselines",
        deps=[topic_folds],
        partitions_def=partitions,
        freshness_policy=FRESHNESS,
        kinds={"scikitlearn"},
    )

    @dg.multi_asset(
        name=key.to_python_identifier(),
        specs=[spec],
        check_specs=[complete],
        backfill_policy=TOGETHER,
    )
    def predictions(context: dg.AssetExecutionContext, study: StudyResource) -> Iterator:
        plan, cells = study.plan_for(context)
        predict_trained(plan, predictor, cells)
        arms = plan.arms(predictor, cells)
        for arm in arms:
            rows = {"dagster/partition_row_count": plan.store.rows(plan.predictions_key(arm))}
            context.add_asset_metadata(rows, partition_key=partition_key(arm.cell))
        yield dg.MaterializeResult()
        yield from check_results(context, checks.blocking(plan, predictor, arms))

    return predictions
