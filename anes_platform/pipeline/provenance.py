"""What the published results were made from, and what they leave out."""

from collections.abc import Iterator
from importlib.metadata import version

from anes_platform.llm.prompts import system_message
from anes_platform.pipeline import questions
from anes_platform.pipeline.cleaning import has_synthetic_data, ingest
from anes_platform.pipeline.plan import Plan
from anes_platform.storage.files import checksum, fingerprint
from anes_platform.survey.reading import why_unweighted

NO_DESIGN = "There are no weighted results: no `design` is named, or its columns are blank."
SENTENCE_FIELDS = {"description", "codes", "sentence", "sentences", "phrases"}
PACKAGES = (
    *("anes-platform", "dagster", "dbt-core", "dbt-duckdb", "duckdb", "numpy", "scipy"),
    *("scikit-learn", "torch", "transformers"),
)


def provenance(plan: Plan) -> list[dict[str, str]]:
    study, codebook = plan.study, plan.study.codebook
    design = study.design if plan.samples.people.design else None
    settings = {"respondents", "seed", "temperature", "bootstrap", "audit_respondents"}
    subjects: dict[str, dict] = {
        "data": {
            "file": study.data_file.name,
            "sha256": checksum(study.data_file),
            "is_synthetic": str(has_synthetic_data(study)).lower(),
            "codebook": codebook.name,
            "codebook_fingerprint": fingerprint(codebook.model_dump_json()),
            "citation": codebook.citation,
        },
        "design": design.model_dump() if design else {},
        "study": {
            **study.settings.model_dump(include={"format", *settings}),
            "pools": ", ".join(study.pools),
            "models": ", ".join(study.models),
        },
        "prompt": {
            "system": system_message(codebook, ["{backstory}"]),
            **{f"question {topic}": plan.question(topic) for topic in study.topics},
        },
        "wording": {
            "templates": codebook.prompt.model_dump_json(),
            **{
                f"sentences {name}": variable.model_dump_json(include=SENTENCE_FIELDS)
                for name, variable in codebook.variables.items()
            },
        },
        "package": {name: version(name) for name in PACKAGES},
    }
    for model in study.settings.models:
        if plan.has_started(model.name):
            subjects[f"model {model.name}"] = {**plan.identity(model.name), "model": model.id}
    return [
        {"subject": subject, "name": name, "value": str(value)}
        for subject, facts in subjects.items()
        for name, value in facts.items()
        if value not in (None, "")
    ]


def omissions(plan: Plan) -> list[dict[str, str | None]]:
    columns = ("predictor", "topic", "reason")
    return [dict(zip(columns, row, strict=True)) for row in dict.fromkeys(_omissions(plan))]


def _omissions(plan: Plan) -> Iterator[tuple[str | None, str | None, str]]:
    study, store = plan.study, plan.store
    if not plan.samples.people.design:
        yield None, None, why_unweighted(ingest(study)) or NO_DESIGN
    if study.models and study.codebook.full_pool not in study.pools:
        yield None, None, f"Experiment 1 needs the pool {study.codebook.full_pool}."
    done, cells = set(plan.evaluated_arms), study.cells()
    for predictor in plan.predictors:
        lacking = {arm.cell for arm in plan.arms(predictor, cells) if arm not in done}
        if lacking:
            yield predictor, None, f"{len(lacking)} of {len(cells)} cells are yet to be computed."
    for arm in plan.evaluated_arms:
        for reason in store.omitted(plan.predictions_key(arm)):
            yield arm.predictor, arm.topic, reason
        for reason in store.omitted(plan.metrics_key(arm)):
            yield None, arm.topic, reason
    for question in questions.saved(study):
        if lost := question.lost_from(study):
            reason = (
                f'"{question.text}" needs the {lost}, which has left the study. Bring it back, or '
                f"delete {question.file}."
            )
            yield question.model, None, reason
        elif questions.key(plan, question) not in store:
            reason = f'The inputs have changed since "{question.text}" was asked.'
            yield question.model, None, reason
