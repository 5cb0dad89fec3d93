"""From the survey file and the codebook's rows to dbt's clean tables."""

import duckdb
import pyarrow as pa

from anes_platform.errors import UserError
from anes_platform.storage import dbt
from anes_platform.storage.cells import Key
from anes_platform.storage.files import checksum, code_version, fingerprint, workspace
from anes_platform.study import Study
from anes_platform.survey.codebook import DESIGN_COLUMNS, Item, Topic, Variable
from anes_platform.survey.reading import read_survey
from anes_platform.survey.synthetic import is_synthetic

WORDING = {"sentence", "sentences", "phrases", "description", "question", "title"}


def survey_key(study: Study) -> Key:
    """Wording is left out: a new sentence changes no table."""
    unread: dict = {"variables": {"__all__": WORDING}, "topics": {"__all__": WORDING}}
    codebook = study.codebook.model_dump_json(exclude={**unread, "prompt": True})
    inputs = [checksum(study.data_file), codebook, study.topics, repr(study.settings.design)]
    return Key("survey", fingerprint(inputs, code_version("survey/**/*.py")))


def clean_key(study: Study) -> Key:
    code = [dbt.project_version(), code_version("pipeline/cleaning.py")]
    return Key("clean", fingerprint(survey_key(study), code))


def read_data_file(study: Study) -> pa.Table:
    is_required = study.settings.design is not None
    return read_survey(study.data_file, study.codebook, study.topics, study.design, is_required)


def ingest(study: Study) -> pa.Table:
    """The checked survey file, which is read only when it or the codebook has changed."""
    key = survey_key(study)
    if key not in study.store:
        survey = read_data_file(study)
        if survey_key(study) != key:
            raise UserError(f"{study.data_file} changed while it was being read. Try again.")
        study.store.write(key, survey)
    return study.store.read(key)


def has_synthetic_data(study: Study) -> bool:
    return is_synthetic(ingest(study))


def clean(study: Study) -> Key:
    key = clean_key(study)
    if key not in study.store:
        survey = ingest(study)
        with workspace(study.home / "cleaning") as folder:
            if key not in study.store:
                database = folder / dbt.DATABASE
                dbt.load_sources(database, "raw", _survey_rows(survey) | _codebook_rows(study))
                dbt.build(folder, "cleaning")
                study.store.put(key, ".duckdb", database.rename)
    return key


def connect_clean(study: Study) -> duckdb.DuckDBPyConnection:
    return duckdb.connect(study.store.path(clean(study)), read_only=True)


def _survey_rows(survey: pa.Table) -> dict[str, pa.Table]:
    design = list(DESIGN_COLUMNS.values())
    for name in design:
        if name not in survey.column_names:
            survey = survey.append_column(name, pa.nulls(len(survey)))
    return {"answers": survey.drop_columns(design), "respondents": survey}


def _codebook_rows(study: Study) -> dict[str, dbt.Source]:
    codebook = study.codebook
    items: dict[str, Item] = {**codebook.variables, **{t: codebook.topics[t] for t in study.topics}}
    return {
        "items": dbt.rows(_item_row(name, items[name], at) for at, name in enumerate(items)),
        "codes": dbt.rows(row for name in items for row in _code_rows(name, items[name])),
        "exclusions": dbt.rows(
            {"position": at, "survey_column": rule.column, "code": code, "reason": rule.reason}
            for at, rule in enumerate(codebook.exclude)
            for code in rule.codes
        ),
    }


def _item_row(name: str, item: Item, position: int) -> dict[str, object]:
    variable = item if isinstance(item, Variable) else None
    return {
        "variable": name,
        "position": position,
        "survey_column": item.column,
        "is_topic": variable is None,
        "variable_group": variable and variable.group,
        "is_numeric": bool(variable and variable.range),
    }


def _code_rows(name: str, item: Item) -> list[dict[str, object]]:
    options = list(enumerate(item.options, 1)) if isinstance(item, Topic) else []
    numbers = {code: number for number, option in options for code in option.codes}
    labels = {code: option.label for _, option in options for code in option.codes}
    return [
        {
            "variable": name,
            "code": code,
            "label": item.codes.get(code, labels.get(code)),
            "missing_reason": item.missing.get(code),
            "option": numbers.get(code),
            "option_label": labels.get(code),
        }
        for code in sorted({*item.codes, *item.missing, *numbers})
    ]
