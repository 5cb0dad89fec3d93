"""Building the result tables with dbt, from exactly those cells that are current."""

import shutil

import pandas as pd
import pyarrow as pa

from anes_platform.errors import UserError
from anes_platform.pipeline import audit, checks, estimates, evaluating, questions
from anes_platform.pipeline.cleaning import clean, clean_key, has_synthetic_data
from anes_platform.pipeline.plan import Arm, Plan
from anes_platform.pipeline.provenance import omissions, provenance
from anes_platform.storage import dbt
from anes_platform.storage.cells import Key
from anes_platform.storage.export import export
from anes_platform.storage.files import code_version, fingerprint, workspace


def _direct(plan: Plan, predictor: str) -> list[Arm]:
    return [arm for arm in plan.evaluated_arms if arm.predictor == predictor]


def _selections(plan: Plan) -> list[dict[str, object]]:
    return [
        {**arm._asdict(), "variable": variable, "is_pinned": bool(plan.pin(arm))}
        for model in plan.study.models
        for arm in _direct(plan, model)
        if arm.variables != "all"
        for variable in plan.variables(arm) or []
    ]


def _answered(plan: Plan) -> list[questions.Question]:
    return [q for q in questions.saved(plan.study) if questions.key(plan, q) in plan.store]


def marts_key(plan: Plan) -> Key:
    study, models = plan.study, plan.started_models
    audits = [plan.audit_key(model, cell) for model in models for cell in study.cells()]
    inputs = [
        clean_key(study),
        evaluating.comparison_keys(plan),
        _selections(plan),
        [key for key in audits if key in plan.store],
        [(question.model_dump(), questions.key(plan, question)) for question in _answered(plan)],
        [study.models[model].min_option_mass for model in models],
        provenance(plan),
        omissions(plan),
    ]
    return Key(
        "marts",
        fingerprint(inputs, code_version("pipeline/*.py", "evaluation/*.py", "storage/export.py")),
    )


def build_marts(plan: Plan) -> Key:
    """The key of a database that is ready to publish. Call it holding the publishing lock."""
    key, study = marts_key(plan), plan.study
    if key not in plan.store:
        _refuse_failed_checks(plan)
        with workspace(study.home / "marts") as folder:
            database = shutil.copyfile(plan.store.path(clean(study)), folder / dbt.DATABASE)
            dbt.load_sources(database, "results", _sources(plan))
            dbt.build(folder, "marts")
            is_synthetic = has_synthetic_data(study)
            plan.store.put(key, ".duckdb", lambda path: export(database, path, is_synthetic))
    return key


def _refuse_failed_checks(plan: Plan) -> None:
    for predictor in plan.predictors:
        for verdict in checks.blocking(plan, predictor, _direct(plan, predictor)).values():
            if not verdict.passed:
                raise UserError(f"Nothing was published: {verdict.description}")


def _table(frames: list[pd.DataFrame]) -> pa.Table:
    return pa.Table.from_pandas(pd.concat([pd.DataFrame(), *frames]), preserve_index=False)


def _sources(plan: Plan) -> dict[str, dbt.Source]:
    store, arms = plan.store, evaluating.scored_arms(plan)
    return {
        "folds": plan.samples.table(),
        "selections": dbt.rows(_selections(plan)),
        "predictions": [store.path(plan.predictions_key(arm)) for arm in arms],
        "metrics": [store.path(plan.metrics_key(arm)) for arm in arms],
        **{name: store.read(key) for name, key in evaluating.compare_predictors(plan).items()},
        "audits": _table([audit.summary(plan, model) for model in plan.started_models]),
        "question_estimates": _table(
            [estimates.estimate(plan, question) for question in _answered(plan)]
        ),
        "provenance": dbt.rows(provenance(plan)),
        "omissions": dbt.rows(omissions(plan)),
    }
