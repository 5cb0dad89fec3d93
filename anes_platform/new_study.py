"""Creating a study: from a user's data, or the demo."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from anes_platform.errors import UserError
from anes_platform.pipeline.cleaning import read_data_file
from anes_platform.settings import DEFAULT_MODEL, FORMAT, Settings
from anes_platform.storage.files import temporary_beside, write_text
from anes_platform.study import SETTINGS_FILE, Study, find_codebook
from anes_platform.survey.loading import BUNDLED
from anes_platform.survey.reading import why_unweighted
from anes_platform.survey.synthetic import write_synthetic
from anes_platform.yaml_files import dump_yaml

log = logging.getLogger(__name__)

DEMO_FOLDER = Path("demo-study")
DEMO_DATA = "synthetic_survey.csv"
DEMO_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
DEMO_TOPICS = ["climate_change", "gun_regulation"]
DEMO_RESPONDENTS = 36

HINTS = """
# Other settings, with examples:
#
# temperature: 0.3
# bootstrap: 1000
# seed: 42
# design: {weight: WEIGHT_COLUMN, stratum: STRATUM_COLUMN, unit: UNIT_COLUMN}
# schedule: {cron: "0 2 * * *", timezone: UTC}
"""


def create_study(
    folder: Path,
    data: Path,
    codebook: str | None = None,
    models: Sequence[str] = (DEFAULT_MODEL,),
    server: str | None = None,
    topics: Sequence[str] = (),
    pools: Sequence[str] = (),
    respondents: int | None = None,
) -> Study:
    """Check the data against the codebook, and only then write `study.yaml`."""
    folder = folder.expanduser().resolve()
    if (folder / SETTINGS_FILE).exists():
        raise UserError(
            f"{folder} is a study already. Edit its {SETTINGS_FILE}, or pick a new folder."
        )
    if folder.is_file():
        raise UserError(f"{folder} is a file. Name a folder for the study.")
    codebook = codebook or Settings.model_fields["codebook"].default
    fields = {
        "format": FORMAT,
        "data": _as_seen_from(folder, data),
        "codebook": codebook if codebook in BUNDLED else _as_seen_from(folder, Path(codebook)),
        "topics": list(topics) or None,
        "pools": list(pools) or None,
        "models": [_model_entry(folder, model, server) for model in models],
        "respondents": respondents,
    }
    written = {name: value for name, value in fields.items() if value is not None}
    try:
        settings = Settings.model_validate(written)
    except ValidationError as error:
        problem = error.errors()[0]
        raise UserError(
            f"{problem['loc'][0]}: {problem['msg'].removeprefix('Value error, ')}."
        ) from None
    study = Study.of(folder, settings, find_codebook(folder, settings))
    if reason := why_unweighted(read_data_file(study)):
        log.warning(reason)
    write_text(folder / SETTINGS_FILE, dump_yaml(written) + HINTS)
    return study


def open_demo(folder: Path) -> Study:
    """The demo study in `folder`, which is created if need be."""
    if not (folder / SETTINGS_FILE).exists():
        with temporary_beside(folder / DEMO_DATA) as temporary:
            write_synthetic(temporary)
            data = temporary.replace(folder / DEMO_DATA)
        return create_study(
            folder, data, None, [DEMO_MODEL], None, DEMO_TOPICS, (), DEMO_RESPONDENTS
        )
    study = Study.open(folder)
    if study.settings.data != DEMO_DATA:
        raise UserError(f"{folder} holds another study. Name a new folder for the demo.")
    return study


def _as_seen_from(folder: Path, path: Path) -> str:
    """Relative inside the study and absolute outside it, so that the study can move."""
    path = path.expanduser().absolute()
    path = path.parent.resolve() / path.name
    return str(path.relative_to(folder) if path.is_relative_to(folder) else path)


def _model_entry(folder: Path, model: str, server: str | None) -> dict[str, Any]:
    if server:
        return {"id": model, "server": server}
    is_folder = Path(model).expanduser().is_dir()
    return {"id": _as_seen_from(folder, Path(model).expanduser().resolve()) if is_folder else model}
