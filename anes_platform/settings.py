"""What `study.yaml` may say."""

import re
from typing import Annotated, Any
from zoneinfo import available_timezones

from croniter import croniter
from pydantic import AfterValidator, Field, field_validator

from anes_platform.llm.settings import ModelSettings
from anes_platform.survey.codebook import Design, Strict

FORMAT = 1
DEFAULT_MODEL = "google/gemma-3-12b-it"
# The baselines, and names whose assets would collide with others.
RESERVED = ("random_forest", "logistic", "marginal", "constant", "random", "naive", "variable")


def slug(name: str) -> str:
    """A model's name as Dagster and the file system accept it."""
    return re.sub(r"\W", "_", name.lower(), flags=re.ASCII)


def _not_empty(names: list[str] | None) -> list[str] | None:
    if names == []:
        raise ValueError("name at least one, or leave the setting out to have them all")
    return names


class Schedule(Strict):
    cron: str = "0 2 * * *"
    timezone: str = "UTC"

    @field_validator("cron")
    @classmethod
    def _is_cron(cls, cron: str) -> str:
        if not croniter.is_valid(cron, strict=True) or len(cron.split()) > 5:
            raise ValueError(f"'{cron}' is no cron expression; '0 2 * * *' means 02:00 daily")
        return cron

    @field_validator("timezone")
    @classmethod
    def _is_timezone(cls, timezone: str) -> str:
        if timezone not in available_timezones():
            raise ValueError(f"'{timezone}' is no time zone; write one like America/New_York")
        return timezone


class Settings(Strict):
    format: int = Field(default=FORMAT, ge=1)
    data: str
    codebook: str = "anes2020"
    design: Design | None = None
    topics: Annotated[list[str] | None, AfterValidator(_not_empty)] = None
    pools: Annotated[list[str] | None, AfterValidator(_not_empty)] = None
    models: list[ModelSettings] = Field(default=[ModelSettings(id=DEFAULT_MODEL)])
    respondents: int | None = Field(default=None, ge=2)
    seed: int = Field(default=42, ge=0, lt=2**32)
    temperature: float = Field(default=0.3, ge=0, le=100)
    bootstrap: int = Field(default=1000, ge=100, le=20_000)
    audit_respondents: int = Field(default=5, ge=0)
    selections: dict[str, dict[str, list[str]]] = Field(default={})
    schedule: Schedule | None = None
    workers: bool = False

    @field_validator("format")
    @classmethod
    def _is_known(cls, version: int) -> int:
        if version != FORMAT:
            raise ValueError(
                f"this study has format {version}, and this anes-platform reads format {FORMAT}; "
                "upgrade anes-platform"
            )
        return version

    @field_validator("models", mode="before")
    @classmethod
    def _accept_bare_ids(cls, models: Any) -> Any:
        if not isinstance(models, list):
            return models
        return [{"id": model} if isinstance(model, str) else model for model in models]

    @field_validator("models")
    @classmethod
    def _have_their_own_names(cls, models: list[ModelSettings]) -> list[ModelSettings]:
        taken = set(RESERVED)
        for model in models:
            names = {slug(model.name), slug(f"{model.name}_calibrated")}
            if names & taken:
                raise ValueError(f"the name '{model.name}' is taken; give the model another `name`")
            taken |= names
        return models
