"""Which results a study should hold, and what each of them depends on."""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from importlib.metadata import version
from typing import NamedTuple

import numpy as np

from anes_platform.llm.identity import identify
from anes_platform.llm.prompts import selection_request, system_message, user_message
from anes_platform.llm.types import Selection
from anes_platform.pipeline.samples import Samples, digest
from anes_platform.settings import slug
from anes_platform.storage.cells import Key
from anes_platform.storage.files import code_version, fingerprint
from anes_platform.study import ONE_PER_GROUP, Cell, Study

TRAINED = ("random_forest", "logistic")
NAIVE = ("marginal", "constant", "random")
CALIBRATED = "_calibrated"


class Arm(NamedTuple):
    """One predictor, given one set of variables, on one topic."""

    predictor: str
    variables: str
    topic: str
    pool: str | None

    @property
    def cell(self) -> Cell:
        return Cell(self.topic, self.pool or "")

    @property
    def calibrated(self) -> "Arm":
        return self._replace(predictor=self.predictor + CALIBRATED)


def predictors(study: Study) -> list[str]:
    """Those that have an asset partitioned by cell."""
    return [*study.models, *TRAINED]


@cache
def _statistics_version() -> str:
    libraries = [version(name) for name in ("numpy", "scikit-learn")]
    steps = ("pipeline/predictions.py", "pipeline/baselines.py")
    return fingerprint(libraries, code_version("baselines/*.py", "evaluation/readouts.py", *steps))


class Plan:
    """A key is None while it rests on a variable selection that is yet to be made."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self.store = study.store
        self.predictors = predictors(study)
        self.samples = Samples.load(study)
        self.identity = cache(self._identity)
        self._column_digest = cache(self._digest_column)
        self._sentences_digest = cache(self._digest_sentences)

    def _identity(self, model: str) -> dict[str, str]:
        return identify(self.study.models[model], self.study.home / "models")

    # Arms

    def naive_arms(self, topics: Iterable[str]) -> list[Arm]:
        return [Arm(name, "none", topic, None) for topic in topics for name in NAIVE]

    def direct_arms(self, predictor: str, cells: Iterable[Cell]) -> list[Arm]:
        """Arms that the predictor fills itself, without calibration."""
        kinds = ["all"] if predictor in TRAINED else ["all", "selected", ONE_PER_GROUP]
        return [
            Arm(predictor, kind, *cell)
            for cell in cells
            for kind in kinds
            if kind != ONE_PER_GROUP or cell.pool == self.study.codebook.full_pool
        ]

    def arms(self, predictor: str, cells: Iterable[Cell]) -> list[Arm]:
        direct = self.direct_arms(predictor, cells)
        return direct if predictor in TRAINED else direct + [arm.calibrated for arm in direct]

    def selecting_arms(self, model: str, cells: Iterable[Cell]) -> list[Arm]:
        return [arm for arm in self.direct_arms(model, cells) if arm.variables != "all"]

    def has_started(self, predictor: str) -> bool:
        """A model that never ran has no results, which we can tell without reaching it."""
        return (self.store.root / slug(predictor)).exists()

    @property
    def started_models(self) -> list[str]:
        return list(filter(self.has_started, self.study.models))

    def predicted_arms(self, cells: Sequence[Cell]) -> list[Arm]:
        """The arms of these cells, and their topics' naive arms, that have current predictions."""
        started = filter(self.has_started, self.predictors)
        arms = [arm for predictor in started for arm in self.arms(predictor, cells)]
        arms += self.naive_arms(dict.fromkeys(cell.topic for cell in cells))
        return [arm for arm in arms if self.predictions_key(arm) in self.store]

    @cached_property
    def evaluated_arms(self) -> list[Arm]:
        arms = self.predicted_arms(self.study.cells())
        return [arm for arm in arms if self.metrics_key(arm) in self.store]

    # What is left to do

    def unpredicted(self, predictor: str, cells: Sequence[Cell]) -> list[Cell]:
        def is_complete(cell: Cell) -> bool:
            keys = [self.predictions_key(arm) for arm in self.arms(predictor, [cell])]
            audit = [] if predictor in TRAINED else [self.audit_key(predictor, cell)]
            return all(key in self.store for key in [*keys, *audit])

        return [cell for cell in cells if not (self.has_started(predictor) and is_complete(cell))]

    def unevaluated(self, cells: Sequence[Cell]) -> list[Cell]:
        """Cells that have predictions without metrics."""

        def lacks_metrics(cell: Cell) -> bool:
            arms = [arm for arm in self.predicted_arms([cell]) if arm.pool]
            arms += self.naive_arms([cell.topic] if arms else [])
            return any(self.metrics_key(arm) not in self.store for arm in arms)

        return list(filter(lacks_metrics, cells))

    # Keys

    def pin(self, arm: Arm) -> list[str] | None:
        place = ONE_PER_GROUP if arm.variables == ONE_PER_GROUP else arm.cell.pool
        return self.study.settings.selections.get(arm.topic, {}).get(place)

    def selection_request(self, arm: Arm) -> Selection:
        return selection_request(self.study.codebook, *arm.cell, arm.variables == ONE_PER_GROUP)

    def selection_key(self, arm: Arm) -> Key:
        source = [self.selection_request(arm), self.identity(arm.predictor)]
        return Key(slug(arm.predictor), fingerprint("selection", arm, source))

    def variables(self, arm: Arm) -> list[str] | None:
        """The backstory's variables, in the codebook's order."""
        pool = self.study.codebook.pool_variables(arm.cell.pool)
        if arm.variables == "all":
            return pool
        chosen = self.pin(arm)
        if chosen is None and (key := self.selection_key(arm)) in self.store:
            chosen = self.store.read(key)["variable"].to_pylist()
        return chosen and [name for name in pool if name in chosen]

    def question(self, topic: str, is_reversed: bool = False) -> str:
        asked = self.study.codebook.topics[topic]
        options = [option.label for option in asked.options][:: -1 if is_reversed else 1]
        return user_message(self.study.codebook, asked.question, options)

    def backstories_digest(self, variables: Sequence[str]) -> str:
        frame = system_message(self.study.codebook, ["first", "second"])
        sentences = [self._sentences_digest(name) for name in variables]
        return fingerprint(frame, sentences, code_version("llm/prompts.py"))

    def predictions_key(self, arm: Arm) -> Key | None:
        settings, sample = self.study.settings, self.samples.topics[arm.topic]
        inputs: list[object]
        if arm.predictor in NAIVE:
            inputs = [sample.digest, settings.seed if arm.predictor == "random" else None]
        elif arm.predictor in TRAINED:
            inputs = [sample.digest, *map(self._column_digest, self.variables(arm) or [])]
        else:
            is_direct = arm.predictor in self.study.models
            model = arm.predictor if is_direct else arm.predictor.removesuffix(CALIBRATED)
            variables = self.variables(arm._replace(predictor=model))
            if variables is None:
                return None
            inputs = [*self._prompts(model, arm.topic, variables), settings.temperature]
            inputs += [settings.seed, code_version("pipeline/models.py", "pipeline/prompting.py")]
        return Key(slug(arm.predictor), fingerprint(arm, inputs, _statistics_version()))

    def audit_key(self, model: str, cell: Cell) -> Key:
        settings = self.study.settings
        prompts = self._prompts(model, cell.topic, self.study.codebook.pool_variables(cell.pool))
        inputs = [model, cell, prompts, settings.audit_respondents, settings.seed]
        return Key(slug(model), fingerprint("audit", inputs, code_version("pipeline/audit.py")))

    def metrics_key(self, arm: Arm) -> Key:
        settings, scored = self.study.settings, self.samples.topics[arm.topic].scored
        inputs = [scored.digest, scored.people.design_digest, settings.bootstrap, settings.seed]
        code = code_version("evaluation/*.py", "pipeline/evaluating.py")
        return Key("metrics", fingerprint(self.predictions_key(arm), inputs, code))

    def _prompts(self, model: str, topic: str, variables: Sequence[str]) -> list[object]:
        scored = self.samples.topics[topic].scored
        text = [self.backstories_digest(variables), self.question(topic)]
        return [self.identity(model), scored.digest, *text]

    def _digest_column(self, name: str) -> str:
        people = self.samples.people
        is_numeric = self.study.codebook.variables[name].range is not None
        return fingerprint(digest(people.ids, people.codes[name]), is_numeric)

    def _digest_sentences(self, name: str) -> str:
        people = self.samples.people
        codes = people.codes[name][people.scored]
        sentences = map(self.study.codebook.variables[name].describe, np.unique(codes).tolist())
        return fingerprint(digest(people.ids[people.scored], codes), list(sentences))
