"""Assets from the predictions to the report."""

import base64
from collections.abc import Sequence

import dagster as dg

from anes_platform.defs.conventions import FRESHNESS, METRICS, TOGETHER
from anes_platform.defs.partitions import CellPartitions, partition_key
from anes_platform.defs.resources import StudyResource
from anes_platform.errors import UserError
from anes_platform.pipeline import evaluating, publishing
from anes_platform.pipeline.cleaning import has_synthetic_data


def bootstrap_metrics(
    predictions: Sequence[dg.AssetKey], partitions: CellPartitions
) -> dg.AssetsDefinition:
    @dg.asset(
        key=METRICS,
        group_name="evaluation",
        deps=predictions,
        partitions_def=partitions,
        backfill_policy=TOGETHER,
        kinds={"numpy"},
    )
    def metrics(context: dg.AssetExecutionContext, study: StudyResource) -> None:
        """Every metric, with its interval, for whichever predictions the cell has."""
        plan, cells = study.plan_for(context)
        evaluating.evaluate(plan, cells)
        for cell in cells:
            if not (headlines := evaluating.headlines(plan, cell)):
                raise UserError(f"{cell.topic}, pool {cell.pool} has no predictions to score yet.")
            context.add_asset_metadata(headlines, partition_key=partition_key(cell))

    return metrics


@dg.asset(group_name="evaluation", deps=[METRICS], kinds={"numpy"})
def paired_comparisons(study: StudyResource) -> dg.MaterializeResult:
    """Best pools, and differences between predictors on the same resamples."""
    with study.publishing() as plan:
        rows = plan.store.rows(evaluating.compare_predictors(plan)["comparisons"])
    return dg.MaterializeResult(metadata={"dagster/row_count": rows})


def warehouse_of(tables: Sequence[dg.AssetKey]) -> dg.AssetsDefinition:
    @dg.asset(group_name="published", deps=tables, freshness_policy=FRESHNESS, kinds={"duckdb"})
    def warehouse(study: StudyResource) -> dg.MaterializeResult:
        """warehouse.duckdb, swapped in whole, with every current result and no other."""
        with study.publishing() as plan:
            publishing.publish(plan)
        return dg.MaterializeResult(
            metadata={
                "path": dg.MetadataValue.path(plan.study.warehouse.path),
                "synthetic data": has_synthetic_data(plan.study),
            }
        )

    return warehouse


@dg.asset(group_name="published", deps=["warehouse"], kinds={"html"})
def report(study: StudyResource) -> dg.MaterializeResult:
    """report.html, and beside it the figures as SVG and the tables as CSV and LaTeX."""
    with study.publishing() as plan:
        publishing.publish_report(plan.study)
        heatmaps = {
            path.stem: dg.MetadataValue.md(
                f"![](data:image/svg+xml;base64,{base64.b64encode(path.read_bytes()).decode()})"
            )
            for path in sorted(plan.study.folder.glob("report/figures/heatmap*.svg"))
        }
    return dg.MaterializeResult(
        metadata={"path": dg.MetadataValue.path(plan.study.report), **heatmaps}
    )
