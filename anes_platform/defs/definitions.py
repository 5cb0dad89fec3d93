"""The one factory of a study's definitions, for the CLI, the UI, workers and tests alike."""

import os
import warnings
from collections.abc import Sequence

import dagster as dg

from anes_platform.defs import automation, baselines, results, survey
from anes_platform.defs.conventions import (
    METRICS,
    TOGETHER,
    dbt_models,
    predictions_asset,
    selections_asset,
)
from anes_platform.defs.dbt import dbt_layer
from anes_platform.defs.instance import STUDY_VARIABLE
from anes_platform.defs.models import model_assets
from anes_platform.defs.partitions import partitions_of
from anes_platform.defs.resources import StudyResource
from anes_platform.new_study import DEMO_FOLDER, open_demo
from anes_platform.pipeline.cleaning import clean
from anes_platform.pipeline.marts import build_marts
from anes_platform.pipeline.plan import TRAINED, predictors
from anes_platform.storage.dbt import manifest
from anes_platform.study import Cell, Study

warnings.filterwarnings("ignore", "Asset job .* with varying BackfillPolicies")


def _backfill_policy(study: Study, model: str) -> dg.BackfillPolicy:
    """Dagster puts assets of equal policies into one run, but workers should share out the models.

    So each gets a limit of its own, which no run reaches.
    """
    if not study.settings.workers:
        return TOGETHER
    return dg.BackfillPolicy.multi_run(len(study.cells()) + 1 + list(study.models).index(model))


def _build_marts(study: StudyResource) -> None:
    with study.publishing() as plan:
        build_marts(plan)


def build_definitions(study: Study, cells: Sequence[Cell] = ()) -> dg.Definitions:
    """`cells` narrows the partitions, so that one range covers topics that are not neighbours."""
    partitions = partitions_of(cells or study.cells())
    predictions = [predictions_asset(name) for name in [*predictors(study), "naive"]]
    of_models = [predictions_asset(name) for name in study.models]
    sources = [source["identifier"] for source in manifest()["sources"].values()]
    compared = [results.paired_comparisons.key]
    producers = {
        **{f"raw/{name}": [survey.codebook.key] for name in sources},
        **{f"results/{name}": compared for name in sources},
        "raw/answers": [survey.raw_survey.key],
        "raw/respondents": [survey.raw_survey.key],
        "results/folds": [survey.topic_folds.key],
        "results/selections": [selections_asset(name) for name in study.models] or compared,
        "results/predictions": [*predictions, METRICS],
        "results/metrics": [METRICS],
        "results/audits": of_models or compared,
        "results/question_estimates": [*of_models, METRICS, dg.AssetKey("int_subgroup_members")],
    }
    tables = [*dbt_models("cleaning"), *dbt_models("marts")]
    job = dg.define_asset_job("study", description="From the survey file to the report.")
    return dg.Definitions(
        assets=[
            survey.survey_file,
            survey.codebook,
            survey.raw_survey,
            dbt_layer("cleaning", producers, lambda resource: clean(resource.open())),
            survey.topic_folds,
            baselines.naive_predictions,
            *(baselines.trained_predictions(name, partitions) for name in TRAINED),
            *(
                model_assets(name, partitions, _backfill_policy(study, name))
                for name in study.models
            ),
            results.bootstrap_metrics(predictions, partitions),
            results.paired_comparisons,
            dbt_layer("marts", producers, _build_marts),
            results.warehouse_of([t for t in tables if not t.path[0].startswith(("stg_", "int_"))]),
            results.report,
        ],
        jobs=[job],
        schedules=[automation.schedule(study, job)],
        sensors=automation.sensors(study.folder, job),
        resources={"study": StudyResource(folder=str(study.folder))},
        executor=dg.in_process_executor,
    )


def definitions() -> dg.Definitions:
    """The code location: the study that ANES_STUDY names, or else the demo."""
    folder = os.environ.get(STUDY_VARIABLE)
    return build_definitions(Study.open(folder) if folder else open_demo(DEMO_FOLDER))
