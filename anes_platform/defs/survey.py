"""Assets from the survey file to the folds."""

import dagster as dg

from anes_platform.defs.conventions import FRESHNESS
from anes_platform.defs.resources import StudyResource
from anes_platform.pipeline.cleaning import ingest
from anes_platform.storage.files import checksum, fingerprint
from anes_platform.survey.synthetic import is_synthetic


@dg.asset(group_name="survey", freshness_policy=FRESHNESS)
def survey_file(study: StudyResource) -> dg.MaterializeResult:
    """The data file that study.yaml names."""
    path = study.open().data_file
    metadata: dict = {"file": path.name, "bytes": path.stat().st_size, "sha256": checksum(path)}
    return dg.MaterializeResult(metadata=metadata, data_version=dg.DataVersion(checksum(path)))


@dg.asset(group_name="survey", freshness_policy=FRESHNESS, kinds={"yaml"})
def codebook(study: StudyResource) -> dg.MaterializeResult:
    """The survey's variables, topics, labels, recodes and wording."""
    book = study.open().codebook
    return dg.MaterializeResult(
        metadata={"name": book.name, "variables": len(book.variables), "topics": len(book.topics)},
        data_version=dg.DataVersion(fingerprint(book.model_dump_json())),
    )


@dg.asset(group_name="survey", deps=[survey_file, codebook], kinds={"parquet"})
def raw_survey(study: StudyResource) -> dg.MaterializeResult:
    """The columns in use, with every id and code checked against the codebook."""
    table = ingest(study.open())
    metadata = {"dagster/row_count": len(table), "synthetic data": is_synthetic(table)}
    return dg.MaterializeResult(metadata=metadata)


@dg.asset(group_name="samples", deps=["int_topic_samples", "respondents"], kinds={"scikitlearn"})
def topic_folds(study: StudyResource) -> dg.MaterializeResult:
    """Each topic's three cross-validation folds, and the seeded respondents who are scored."""
    samples = study.plan().samples
    return dg.MaterializeResult(
        metadata={
            "dagster/row_count": sum(len(sample.rows) for sample in samples.topics.values()),
            "complete backstories": len(samples.people.ids),
            "scored": len(samples.people.scored),
        }
    )
