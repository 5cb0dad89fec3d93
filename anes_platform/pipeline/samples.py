"""The clean tables as arrays: who is in each topic's sample, in which fold, and who is scored."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from anes_platform.errors import UserError
from anes_platform.evaluation.folds import assign_folds
from anes_platform.evaluation.sample import Floats, Ints, Sample, SurveyDesign
from anes_platform.pipeline.cleaning import connect_clean
from anes_platform.storage.files import fingerprint
from anes_platform.study import Study

MIN_SAMPLE = 10


def digest(*arrays: NDArray) -> str:
    content = b"|".join(array.tobytes() for array in arrays)
    return hashlib.sha256(content).hexdigest()


def seeded_sample(ids: Sequence[str], size: int | None, seed: object) -> Ints:
    """Positions of `size` of the ids. A larger size keeps them, whoever else is in the list."""
    if size is None:
        return np.arange(len(ids))
    tickets = [hashlib.sha256(f"{seed}:{name}".encode()).hexdigest() for name in ids]
    return np.sort(np.argsort(tickets)[:size])


@dataclass(frozen=True)
class People:
    """The respondents with complete backstories, by id. Other arrays point into this list."""

    ids: NDArray[np.str_]
    codes: dict[str, Floats]
    design: SurveyDesign | None
    scored: Ints

    def features(self, rows: Ints, variables: Iterable[str]) -> Floats:
        return np.column_stack([self.codes[name][rows] for name in variables])

    def design_of(self, rows: Ints) -> SurveyDesign | None:
        design = self.design
        return design and SurveyDesign(design.weight[rows], design.unit[rows], design.unit_stratum)

    @cached_property
    def design_digest(self) -> str | None:
        design = self.design
        return digest(design.weight, design.unit, design.unit_stratum) if design else None


@dataclass(frozen=True)
class TopicSample:
    people: People
    topic: str
    n_options: int
    rows: Ints
    actual: Ints
    fold: Ints

    @property
    def ids(self) -> list[str]:
        return self.people.ids[self.rows].tolist()

    @cached_property
    def is_scored(self) -> NDArray[np.bool_]:
        return np.isin(self.rows, self.people.scored)

    @cached_property
    def scored(self) -> "TopicSample":
        columns = (column[self.is_scored] for column in (self.rows, self.actual, self.fold))
        return TopicSample(self.people, self.topic, self.n_options, *columns)

    @cached_property
    def digest(self) -> str:
        return fingerprint(self.ids, self.n_options, digest(self.actual, self.fold))

    def for_evaluation(self) -> Sample:
        design = self.people.design_of(self.rows)
        return Sample(self.topic, self.ids, self.actual, self.fold, self.n_options, design)


@dataclass(frozen=True)
class Samples:
    people: People
    topics: dict[str, TopicSample]

    @classmethod
    def load(cls, study: Study) -> "Samples":
        with connect_clean(study) as clean:
            everyone = clean.sql("from respondents order by position").df()
            codes = clean.sql(
                """select variable, list(code order by position)
                from responses join respondents using (respondent_id)
                where is_eligible and variable in $names group by variable""",
                params={"names": list(study.codebook.variables)},
            ).to_arrow_table()
            answers = clean.sql(
                """select topic, list(position order by position), list(actual order by position)
                from main_private.int_topic_samples join respondents using (respondent_id)
                group by topic"""
            ).to_arrow_table()
        eligible = everyone[everyone.is_eligible]
        ids = eligible.respondent_id.to_numpy(str)
        scored = seeded_sample(ids.tolist(), study.settings.respondents, study.settings.seed)
        columns = {name: arrays[0] for name, arrays in _arrays_by_name(codes).items()}
        people = People(ids, columns, _design(everyone), scored)
        if len(scored) and people.design and not people.design.weight[scored].any():
            raise UserError("Every scored respondent has a weight of 0. Score more respondents.")
        answered, topics = _arrays_by_name(answers), {}
        for topic in study.topics:
            positions, options = answered.get(topic, [np.zeros(0, int)] * 2)
            _require_enough(len(positions), MIN_SAMPLE, f"have a backstory and answered {topic}")
            rows = np.searchsorted(eligible.position.to_numpy(), positions)
            n_options = len(study.codebook.topics[topic].options)
            actual, fold = options.astype(np.int64) - 1, assign_folds(len(rows))
            topics[topic] = TopicSample(people, topic, n_options, rows, actual, fold)
            _require_enough(
                len(topics[topic].scored.rows), 1, f"among those scored answered {topic}"
            )
        return cls(people, topics)

    def table(self) -> pa.Table:
        return pa.concat_tables(
            pa.table(
                {
                    "topic": pa.repeat(topic, len(sample.rows)),
                    "respondent_id": sample.ids,
                    "fold": sample.fold,
                    "is_scored": sample.is_scored,
                }
            )
            for topic, sample in self.topics.items()
        )


def _arrays_by_name(table: pa.Table) -> dict[str, list[NDArray]]:
    rows = zip(*table.columns, strict=True)
    return {name.as_py(): [cell.values.to_numpy() for cell in cells] for name, *cells in rows}


def _require_enough(count: int, needed: int, who: str) -> None:
    if count < needed:
        raise UserError(
            f"Too few respondents: {count} {who}, and a study needs at least {needed}. "
            "Use more respondents, or leave the topic out."
        )


def _design(everyone: pd.DataFrame) -> SurveyDesign | None:
    """Units are counted over the whole file, so that a subset's errors are not understated."""
    parts = [part for part in ("weight", "stratum", "unit") if everyone[part].notna().any()]
    if "weight" not in parts:
        return None
    for part in parts:
        is_valid = everyone.weight >= 0 if part == "weight" else everyone[part].notna()
        if len(invalid := everyone.respondent_id[everyone.is_eligible & ~is_valid]):
            raise UserError(
                f"Respondent {invalid.iloc[0]} is in the sample, but their design {part} is blank "
                "or negative. Fill it in, or name other columns under `design` in study.yaml."
            )
    placed = everyone.dropna(subset=[part for part in parts if part != "weight"] or ["weight"])
    strata = placed.stratum.fillna("") if "stratum" in parts else pd.Series("", placed.index)
    units = placed.unit if "unit" in parts else placed.respondent_id
    unit = placed.groupby([strata, units]).ngroup().to_numpy()
    unit_stratum, _ = pd.factorize(strata.groupby(unit).first())
    is_eligible = placed.is_eligible.to_numpy()
    return SurveyDesign(placed.weight.to_numpy()[is_eligible], unit[is_eligible], unit_stratum)
