"""A study: a folder with `study.yaml`, its results, and the product's own files."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from anes_platform.errors import UserError
from anes_platform.llm.settings import ModelSettings
from anes_platform.settings import Settings
from anes_platform.storage.cells import Store
from anes_platform.storage.warehouse import Warehouse
from anes_platform.survey.codebook import Codebook, Design
from anes_platform.survey.loading import BUNDLED, load_codebook
from anes_platform.yaml_files import load_yaml, suggest

SETTINGS_FILE = "study.yaml"
ONE_PER_GROUP = "one_per_group"


class Cell(NamedTuple):
    topic: str
    pool: str


def choose(kind: str, wanted: Iterable[str] | None, known: Sequence[str]) -> list[str]:
    """The wanted names in their known order; all of them if none is wanted."""
    for name in wanted or ():
        if name not in known:
            raise UserError(f"There is no {kind} '{name}'. {suggest(name, known)}")
    return [name for name in known if not wanted or name in wanted]


@dataclass(frozen=True)
class Study:
    """The study as it stood when opened. Each step opens it anew, so none works from old inputs."""

    folder: Path
    settings: Settings
    codebook: Codebook
    topics: list[str]
    pools: list[str]
    store: Store

    @classmethod
    def open(cls, folder: str | Path) -> "Study":
        path = Path(folder).expanduser().resolve() / SETTINGS_FILE
        if not path.is_file():
            raise UserError(
                f"{folder} is not a study: it has no {SETTINGS_FILE}. "
                "Make one with `anes init` or `anes demo`."
            )
        settings = load_yaml(path, Settings)
        codebook = find_codebook(path.parent, settings)
        try:
            return cls.of(path.parent, settings, codebook)
        except UserError as error:
            raise UserError(f"{path}: {error}") from None

    @classmethod
    def of(cls, folder: Path, settings: Settings, codebook: Codebook) -> "Study":
        topics = choose("topic", settings.topics, list(codebook.topics))
        pools = choose("pool", settings.pools, codebook.pool_names)
        for topic, pins in settings.selections.items():
            choose("topic", [topic], list(codebook.topics))
            for place, variables in pins.items():
                _check_pin(codebook, topic, place, variables)
        return cls(folder, settings, codebook, topics, pools, Store(folder / ".anes" / "cells"))

    @property
    def home(self) -> Path:
        return self.folder / ".anes"

    @property
    def warehouse(self) -> Warehouse:
        return Warehouse(self.folder)

    @property
    def report(self) -> Path:
        return self.folder / "report.html"

    @property
    def data_file(self) -> Path:
        path = self.folder / Path(self.settings.data).expanduser()
        if not path.is_file():
            raise UserError(f"The data file {path} does not exist. Correct its path.")
        return path

    @property
    def design(self) -> Design | None:
        return self.settings.design or self.codebook.design

    @cached_property
    def models(self) -> dict[str, ModelSettings]:
        """By name, with a folder's id made absolute."""
        models = {}
        for model in self.settings.models:
            folder = self.folder / Path(model.id).expanduser()
            is_folder = not model.server and (model.id.startswith((".", "~")) or folder.is_dir())
            models[model.name] = (
                model.model_copy(update={"id": str(folder)}) if is_folder else model
            )
        return models

    def cells(self, topics: Sequence[str] = (), pools: Sequence[str] = ()) -> list[Cell]:
        return [
            Cell(topic, pool)
            for topic in choose("topic of this study named", topics, self.topics)
            for pool in choose("pool of this study named", pools, self.pools)
        ]


def find_codebook(folder: Path, settings: Settings) -> Codebook:
    name = settings.codebook
    return load_codebook(name if name in BUNDLED else folder / Path(name).expanduser())


def _check_pin(codebook: Codebook, topic: str, place: str, variables: list[str]) -> None:
    choose("pool", [place], [*codebook.pool_names, ONE_PER_GROUP])
    pool = codebook.full_pool if place == ONE_PER_GROUP else place
    chosen = choose(f"variable in pool {pool} named", variables, codebook.pool_variables(pool))
    if not variables:
        raise UserError(f"The selection for {topic}, {place} is empty. Name a variable.")
    groups = [codebook.variables[name].group for name in chosen]
    if place == ONE_PER_GROUP and sorted(groups) != sorted(codebook.groups):
        raise UserError(
            f"The selection for {topic}, {place} needs exactly one variable from each of "
            f"the groups {', '.join(codebook.groups)}."
        )
