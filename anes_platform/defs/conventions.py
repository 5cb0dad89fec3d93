"""What the assets have in common."""

from collections.abc import Iterator, Mapping
from datetime import timedelta

import dagster as dg

from anes_platform.errors import UserError
from anes_platform.pipeline.checks import Verdict
from anes_platform.settings import slug
from anes_platform.storage.dbt import manifest

FRESHNESS = dg.FreshnessPolicy.time_window(
    warn_window=timedelta(days=30), fail_window=timedelta(days=90)
)
# Cells are the unit of lineage, not of work: backstories are shared within a run.
TOGETHER = dg.BackfillPolicy.single_run()
METRICS = dg.AssetKey("bootstrap_metrics")


def predictions_asset(predictor: str) -> dg.AssetKey:
    return dg.AssetKey(f"{slug(predictor)}_predictions")


def selections_asset(model: str) -> dg.AssetKey:
    return dg.AssetKey(f"{slug(model)}_selections")


def dbt_models(layer: str) -> list[dg.AssetKey]:
    models = [node for node in manifest()["nodes"].values() if node["resource_type"] == "model"]
    return [dg.AssetKey(model["name"]) for model in models if layer in model["fqn"]]


def preparation_assets() -> list[dg.AssetKey]:
    """Everything that comes before the cells."""
    names = ["survey_file", "codebook", "raw_survey", "topic_folds", "naive_predictions"]
    return [*map(dg.AssetKey, names), *dbt_models("cleaning")]


def publication_assets() -> list[dg.AssetKey]:
    """Everything that comes after the cells."""
    return [*map(dg.AssetKey, ["paired_comparisons", "warehouse", "report"]), *dbt_models("marts")]


def check_results(
    context: dg.AssetExecutionContext, verdicts: Mapping[str, Verdict]
) -> Iterator[dg.AssetCheckResult]:
    """The selected checks' results, by name. A failed blocking check then ends the step."""
    failures = []
    for spec in context.assets_def.check_specs:
        if (verdict := verdicts.get(spec.name)) and spec.key in context.selected_asset_check_keys:
            yield dg.AssetCheckResult(
                asset_key=spec.asset_key,
                check_name=spec.name,
                passed=verdict.passed,
                description=verdict.description,
                severity=dg.AssetCheckSeverity["ERROR" if spec.blocking else "WARN"],
            )
            if spec.blocking and not verdict.passed:
                failures.append(f"The check {spec.name} failed. {verdict.description}")
    if failures:
        raise UserError(" ".join(["Nothing was published.", *failures]))
