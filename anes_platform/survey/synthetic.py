"""A made-up sample in the bundled survey's layout, drawn from a small latent-factor model.

Each person has a few normal factors. An answer is a weighted sum of them plus noise, cut where it
gives the real survey's shares. `synthetic.yaml` holds the columns and the aggregate parameters.
"""

from pathlib import Path
from statistics import NormalDist

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import csv
from pydantic import Field

from anes_platform.survey.codebook import Design, Strict
from anes_platform.yaml_files import load_yaml

PARAMETERS = Path(__file__).with_name("synthetic.yaml")
MARK_COLUMN = "version"
MARK = "synthetic sample, not real respondents"
METADATA = {b"synthetic": b"true"}


class Question(Strict):
    """`shares` runs from the low end of the latent scale to the high end."""

    loadings: list[float]
    shares: dict[int, float]
    missing: dict[int, float] = Field(default={})
    second_wave: bool = False


class Weighting(Strict):
    """`covers` limits a design to those with one of the codes in the column."""

    design: Design
    covers: dict[str, list[int]] = Field(default={})


class Parameters(Strict):
    id: str
    strata: int
    weightings: list[Weighting]
    log_weight_sd: float
    log_weight_loadings: list[float]
    no_second_wave: dict[int, float]
    columns: dict[str, Question]


def write_synthetic(path: str | Path, rows: int = 1500, seed: int = 0) -> None:
    model = load_yaml(PARAMETERS, Parameters)
    rng = np.random.default_rng(seed)
    factors = rng.standard_normal((rows, len(model.log_weight_loadings)))
    absence = _missing_codes(model.no_second_wave, rows, rng)
    answers = {}
    for name, question in model.columns.items():
        missing = _missing_codes(question.missing, rows, rng)
        if question.second_wave:
            missing = np.where(absence, absence, missing)
        answers[name] = np.where(missing, missing, _answers(question, factors, rng))
    columns = {MARK_COLUMN: [MARK] * rows, model.id: np.arange(1, rows + 1)}
    weight = np.exp(model.log_weight_sd * _latent(model.log_weight_loadings, factors, rng))
    stratum, unit = np.divmod(rng.permutation(rows) % (2 * model.strata), 2)
    for weighting in model.weightings:
        design, covered = weighting.design, np.ones(rows, dtype=bool)
        for name, codes in weighting.covers.items():
            covered &= np.isin(answers[name], codes)
        scaled = (weight / weight.mean()).round(6)
        columns[design.weight] = pa.array(scaled, mask=~covered | (absence != 0))
        columns[str(design.stratum)] = pa.array(stratum + 1, mask=~covered)
        columns[str(design.unit)] = pa.array(unit + 1, mask=~covered)
    csv.write_csv(pa.table(columns | answers), path)


def is_synthetic(table: pa.Table) -> bool:
    """Whether `read_survey` read this table from a synthetic sample."""
    return METADATA.items() <= (table.schema.metadata or {}).items()


def _latent(
    loadings: list[float], factors: NDArray[np.float64], rng: np.random.Generator
) -> NDArray[np.float64]:
    """A standard normal score with these correlations to the factors."""
    noise = np.sqrt(1 - np.square(loadings).sum()) * rng.standard_normal(len(factors))
    return factors @ np.array(loadings) + noise


def _answers(
    question: Question, factors: NDArray[np.float64], rng: np.random.Generator
) -> NDArray[np.int64]:
    below = np.cumsum(list(question.shares.values()))
    cuts = [NormalDist().inv_cdf(share) for share in below[:-1] / below[-1]]
    scores = _latent(question.loadings, factors, rng)
    return np.array(list(question.shares))[np.searchsorted(cuts, scores)]


def _missing_codes(
    shares: dict[int, float], rows: int, rng: np.random.Generator
) -> NDArray[np.int64]:
    """A missing code for each row that has one, else 0."""
    return rng.choice([*shares, 0], rows, p=[*shares.values(), 1 - sum(shares.values())])
