"""A model's entry under `models:` in study.yaml."""

import re
from pathlib import PurePath
from typing import Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from anes_platform.llm.options import DEFAULT_SPELLINGS


class ModelSettings(BaseModel):
    """Which model to ask, and how. docs/models.md explains each setting."""

    # A key pasted into a setting by mistake must not be echoed by the error.
    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    id: str = Field(min_length=1)
    name: str = ""
    revision: str | None = None
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    spellings: tuple[str, ...] = Field(default=DEFAULT_SPELLINGS, min_length=1)
    min_option_mass: float = Field(default=0.05, ge=0, le=1)

    server: str | None = None
    api_key_env: str | None = None
    concurrency: int = Field(default=4, ge=1, le=256)
    retries: int = Field(default=6, ge=0)
    top_logprobs: int = Field(default=20, ge=2)
    samples: int | None = Field(default=None, ge=1)

    @model_validator(mode="before")
    @classmethod
    def _name_after_id(cls, data: Any) -> Any:
        if isinstance(data, dict) and not data.get("name") and isinstance(data.get("id"), str):
            return {**data, "name": PurePath(data["id"]).name or data["id"]}
        return data

    @field_validator("spellings", mode="before")
    @classmethod
    def _spell_option_one(cls, spellings: Any) -> Any:
        if not isinstance(spellings, list | tuple):
            return spellings
        written = tuple(map(str, spellings))  # YAML reads a bare 1 as a number.
        if not all(re.fullmatch(r"\D*1", spelling) for spelling in written):
            raise ValueError('write each spelling as option 1, ending in its number: "1", "(1"')
        return written

    @field_validator("server")
    @classmethod
    def _plain_url(cls, server: str | None) -> str | None:
        if server is None:
            return None
        url = urlsplit(server)
        if url.scheme not in ("http", "https") or not url.hostname or url.port == 0:
            raise ValueError("write the server as a URL, such as http://localhost:11434/v1")
        if url.username or url.password or url.query:
            raise ValueError("keep keys out of the URL: name their variable in api_key_env")
        return url._replace(path=url.path.rstrip("/") or "/v1").geturl()

    @field_validator("api_key_env")
    @classmethod
    def _variable_name(cls, name: str | None) -> str | None:
        if name is not None and not re.fullmatch(r"[A-Z_][A-Z0-9_]*", name):
            raise ValueError("give an environment variable's name, such as MY_KEY, not the key")
        return name

    @model_validator(mode="after")
    def _suits_the_back_end(self) -> Self:
        if self.server and self.precision != "auto":
            raise ValueError("a server chooses its own precision: remove `precision`")
        if not self.server and (self.samples or self.api_key_env):
            raise ValueError("`samples` and `api_key_env` need a `server`")
        return self
