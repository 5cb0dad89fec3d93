"""Measure how often the intervals hold the truth, in seeded simulations on ANES 2020.

    python -m benchmarks.coverage DATA.csv intervals [--repeats 100] [--respondents 30 600]
    python -m benchmarks.coverage DATA.csv held-out [--repeats 100] [--respondents 600]
    python -m benchmarks.coverage DATA.csv corrected [--repeats 2000] [--answers 100 300]
    python -m benchmarks.coverage DATA.csv calibration

Each topic's real respondents stand in for a population, in which every true value is known.
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, product
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.spatial.distance import jensenshannon
from scipy.special import softmax

from anes_platform.baselines.calibration import calibrate
from anes_platform.baselines.naive import marginal
from anes_platform.baselines.trained import random_forest
from anes_platform.evaluation.comparisons import best_pools
from anes_platform.evaluation.corrected import corrected_shares
from anes_platform.evaluation.folds import assign_folds
from anes_platform.evaluation.intervals import ROW_COLUMNS, Measures, Rows, paired_gain
from anes_platform.evaluation.metrics import LARGEST, LOWER_IS_BETTER, METRICS
from anes_platform.evaluation.resampling import Resamples, draw_resamples
from anes_platform.evaluation.sample import N_FOLDS, Floats, Ints, Sample, SurveyDesign
from anes_platform.evaluation.scoring import score
from anes_platform.survey.loading import load_codebook

# The full sample's design, which both the official file and public extracts carry.
WEIGHT, STRATUM, UNIT = "V200010b", "V200010d", "V200010c"
TRUE_DISTANCES = (0.0, 0.02, 0.1)


@dataclass(frozen=True)
class Topic:
    sample: Sample
    design: SurveyDesign
    pools: dict[str, np.ndarray]

    def forest(self, pool: str) -> Floats:
        sample = self.sample
        return random_forest(self.pools[pool], sample.actual, sample.fold, sample.n_options)

    @cached_property
    def informative(self) -> Floats:
        return self.forest("D+A+M")


def load_topics(path: Path) -> dict[str, Topic]:
    """The protocol's samples, built with pandas alone and so independent of the dbt models."""
    codebook = load_codebook("anes2020")
    items = {**codebook.variables, **{f"topic {k}": v for k, v in codebook.topics.items()}}
    columns = [item.column for item in [*items.values(), *codebook.exclude]]
    survey = pd.read_csv(
        path, usecols=[codebook.id, WEIGHT, STRATUM, UNIT, *columns], skipinitialspace=True
    )
    survey = survey.dropna(subset=[WEIGHT]).sort_values(codebook.id)
    survey["unit"] = survey.groupby([STRATUM, UNIT]).ngroup()
    unit_stratum = survey.groupby("unit")[STRATUM].first().to_numpy(np.int64)
    for rule in codebook.exclude:
        survey = survey[~survey[rule.column].isin(rule.codes)]
    survey = survey[(survey[[v.column for v in codebook.variables.values()]] >= 0).all(axis=1)]

    topics = {}
    for name, topic in codebook.topics.items():
        recode = {code: i for i, option in enumerate(topic.options) for code in option.codes}
        rows = survey[survey[topic.column] >= 0]
        design = SurveyDesign(rows[WEIGHT].to_numpy(), rows["unit"].to_numpy(), unit_stratum)
        ids, actual = rows[codebook.id].astype(str), rows[topic.column].map(recode).to_numpy()
        sample = Sample(
            name, list(ids), actual, assign_folds(len(rows)), len(topic.options), design
        )
        pools = {
            pool: rows[[items[v].column for v in codebook.pool_variables(pool)]].to_numpy()
            for pool in codebook.pool_names
        }
        topics[name] = Topic(sample, design, pools)
    return topics


def simulate_intervals(
    population: Sample,
    informative: Floats,
    n: int,
    weighted: bool,
    repeats: int,
    seed: int,
    size: int = 1000,
) -> pd.DataFrame:
    """A row per repeat, case and metric: the interval, and the true value that it aims at.

    Predictors are `informative` tilted to each true JSD, read as probabilities and as fresh
    draws; a random draw, whose true Cramér's V is 0; and the training shares, refitted each time.
    """
    rng = np.random.default_rng(seed)
    weighting, k = "survey" if weighted else "none", population.n_options
    weight = population.design.weight if weighted else np.ones(len(informative))
    real = np.bincount(population.actual, weight, k) / weight.sum()
    everyone = draw_resamples(_subset(population, np.arange(len(weight)), rng, n_folds=1), 1, 0)
    predictors = {}
    for distance in TRUE_DISTANCES:
        tilted = _tilt(informative, weight, _shares_at(distance, real, towards=seed % k))
        predictors |= {("expected", distance): tilted, ("drawn", distance): tilted}
    predictors["drawn", "random"] = np.full_like(informative, 1 / k)
    truths = {key: _truth(p, key[0], everyone, weighting) for key, p in predictors.items()}

    results = []

    def record(kind, case, truth, low, high):
        results.extend(zip([kind] * 6, [case] * 6, METRICS, truth, low, high, strict=True))

    for _ in range(repeats):
        rows, design = _draw_people(population, n, weighted, rng)
        sample = _subset(population, rows, rng, N_FOLDS, design)
        resamples = draw_resamples(sample, size, rng.integers(2**32))
        scores = {}
        for key, probabilities in predictors.items():
            drawn = rng.multinomial(1, probabilities[rows]).astype(float)
            table = score(
                drawn if key[0] == "drawn" else probabilities[rows], drawn.argmax(1), resamples
            )
            own = scores[key] = _rows(table, "expected", weighting)
            record("level", f"{key[0]} {key[1]}", truths[key], own["ci_low"], own["ci_high"])
            if key[0] == "drawn" and not weighted:
                own = _rows(table, "paper", weighting)
                record("percentile", f"drawn {key[1]}", truths[key], own["ci_low"], own["ci_high"])
        for one, other in pairwise(scores):
            keys = Rows(*scores[one][list(ROW_COLUMNS)].to_numpy(dtype=str).T)
            gain = paired_gain(*(Measures.from_columns(scores[s]) for s in (one, other)), keys)
            truth = keys.direction * (truths[one] - truths[other])
            record("gain", f"{one[1]} v {other[1]}", truth, gain["ci_low"], gain["ci_high"])

        shares = marginal(sample.actual, sample.fold, k)
        jsd = _rows(score(shares, shares.argmax(1), resamples), "expected", weighting).iloc[1]
        by_fold = shares[np.unique(sample.fold, return_index=True)[1]]
        truth = jensenshannon(by_fold, real[None], base=2, axis=1).mean()
        results.append(("level", "marginal", "jsd", truth, jsd["ci_low"], jsd["ci_high"]))

    frame = pd.DataFrame(results, columns=["kind", "case", "metric", "truth", "low", "high"])
    # The tolerance is for true values of 0, which come out as a rounding error's square root.
    is_covered = frame["truth"].between(frame["low"] - 1e-6, frame["high"] + 1e-6)
    return frame.assign(covered=is_covered, width=frame["high"] - frame["low"]).dropna()


def simulate_held_out(
    population: Sample, pools: dict[str, Floats], n: int, weighted: bool, repeats: int, seed: int
) -> pd.DataFrame:
    """A row per repeat, read-out and metric. The truth is the mean of the picked pools' own."""
    rng, weighting = np.random.default_rng(seed), "survey" if weighted else "none"
    everyone = _subset(population, np.arange(len(population.actual)), rng, n_folds=1)

    def scored(rows: Ints | slice, resamples: Resamples) -> pd.DataFrame:
        table = pd.concat(
            score(p[rows], p[rows].argmax(axis=1), resamples).assign(pool=pool)
            for pool, p in pools.items()
        )
        table = table[(table["weighting"] == weighting) & (table["readout"] != "paper")]
        return table.assign(predictor="forest", variables="all", topic=population.topic)

    true = scored(slice(None), draw_resamples(everyone, 1, 0))
    true = true.pivot(index=["readout", "metric"], columns="pool", values="estimate")[list(pools)]
    direction = np.where(true.index.isin(LOWER_IS_BETTER, "metric"), -1, 1)
    results = []
    for _ in range(repeats):
        rows, design = _draw_people(population, n, weighted, rng)
        sample = _subset(population, rows, rng, N_FOLDS, design)
        scores = scored(rows, draw_resamples(sample, 1000, rng.integers(2**32)))
        by_pool = scores.set_index(["pool", "readout", "metric"])
        folds = [
            Measures.from_columns(by_pool.loc[p].loc[true.index]).fold_estimates for p in pools
        ]
        merit = np.nan_to_num(np.array(folds) * direction[:, None], nan=-1e9)
        picks = (merit.sum(axis=2, keepdims=True) - merit).argmax(axis=0)
        truth = np.take_along_axis(true.to_numpy(), picks, axis=1).mean(axis=1)
        found = best_pools(scores, list(pools)).set_index(["readout", "metric"]).loc[true.index]
        low, high = found["held_out_ci_low"], found["held_out_ci_high"]
        results.append(((low <= truth + 1e-6) & (truth <= high + 1e-6))[low.notna()])
    return pd.concat(results).rename("covered").reset_index()


def _rows(table: pd.DataFrame, readout: str, weighting: str) -> pd.DataFrame:
    return table[(table["readout"] == readout) & (table["weighting"] == weighting)]


def _truth(probabilities: Floats, readout: str, everyone: Resamples, weighting: str) -> Floats:
    table = score(probabilities, probabilities.argmax(axis=1), everyone)
    truth = _rows(table, "expected", weighting).set_index("metric")["estimate"]
    if readout == "drawn":
        for loss in "log_loss", "brier":
            truth[loss] = (1 - truth["accuracy"]) * LARGEST[loss]
    return truth.to_numpy()


def _shares_at(distance: float, real: Floats, towards: int) -> Floats:
    def mixed(amount: float) -> Floats:
        return (1 - amount) * real + amount * np.eye(len(real))[towards]

    if not distance:
        return real
    return mixed(brentq(lambda a: jensenshannon(real, mixed(a), base=2) - distance, 1e-4, 1))


def _tilt(probabilities: Floats, weight: Floats, shares: Floats) -> Floats:
    for _ in range(300):
        probabilities = probabilities * shares / np.average(probabilities, 0, weight)
        probabilities /= probabilities.sum(axis=1, keepdims=True)
    return probabilities


def _draw_people(
    population: Sample, n: int, weighted: bool, rng: np.random.Generator
) -> tuple[Ints, SurveyDesign | None]:
    """People at random or, if weighted, whole sampling units with their weights, two a stratum."""
    if not weighted:
        return rng.integers(len(population.actual), size=n), None
    design = population.design
    n_units = len(design.unit_stratum) // 2 * 2
    drawn = rng.integers(len(design.unit_stratum), size=n_units)
    unit, rows = np.nonzero(drawn[:, None] == design.unit)
    kept = rng.permutation(len(rows))[:n]
    return rows[kept], SurveyDesign(design.weight[rows[kept]], unit[kept], np.arange(n_units) // 2)


def _subset(
    population: Sample,
    rows: Ints,
    rng: np.random.Generator,
    n_folds: int,
    design: SurveyDesign | None = None,
) -> Sample:
    fold = rng.integers(n_folds, size=len(rows))
    design = population.design if n_folds == 1 else design
    return Sample(population.topic, [], population.actual[rows], fold, population.n_options, design)


def simulate_corrected(
    actual: Ints,
    probabilities: Floats,
    design: SurveyDesign | None,
    n_answers: int,
    repeats: int,
    seed: int,
) -> dict[str, float]:
    """Hide all but `n_answers` answers, and aim at the shares that all of them give."""
    rng = np.random.default_rng(seed)
    totals = np.bincount(actual, design.weight if design else None, probabilities.shape[1])
    truth = totals / totals.sum()
    tables = []
    for _ in range(repeats):
        answers = np.where(rng.permutation(len(actual)) < n_answers, actual, -1)
        table = corrected_shares(probabilities, answers, design)
        tables.append(table.to_numpy())
    column = dict(zip(table.columns, np.transpose(tables, (2, 0, 1)), strict=True))
    squared_error, coverage = {}, {}
    for side in "", "humans_":
        squared_error[side] = ((column[f"{side}estimate"] - truth) ** 2).mean()
        is_covered = (column[f"{side}ci_low"] <= truth) & (truth <= column[f"{side}ci_high"])
        coverage[side] = is_covered.mean(axis=0).min()
    return {
        "coverage": coverage[""],
        "humans_coverage": coverage["humans_"],
        "error_ratio": squared_error[""] / squared_error["humans_"],
        "measured_gain": squared_error["humans_"] / squared_error[""],
        "reported_gain": column["effective_n"].mean() / column["humans_effective_n"].mean(),
    }


def plant_bias(probabilities: Floats) -> Floats:
    """Overconfident, and leaning hard towards the first option."""
    lean = 3.0 * (np.arange(probabilities.shape[1]) == 0)
    return softmax(2 * np.log(probabilities + 1e-3) + lean, axis=1)


def expected_jsd(probabilities: Floats, sample: Sample) -> float:
    table = score(probabilities, probabilities.argmax(axis=1), draw_resamples(sample, 1, 0))
    return _rows(table, "expected", "none").set_index("metric").at["jsd", "estimate"]


def report_intervals(topics: list[Topic], args: argparse.Namespace) -> Iterator[object]:
    for n, weighted in product(args.respondents, args.weighted):
        frame = pd.concat(
            simulate_intervals(
                topic.sample,
                topic.informative,
                n or len(topic.sample.actual),
                weighted,
                args.repeats or 100,
                seed,
            )
            for seed, topic in enumerate(topics)
        )
        yield f"\n{n or 'All'} respondents, {weighted=}: coverage, and the JSD interval's width"
        if len(frame):
            table = frame.pivot_table("covered", ["kind", "case"], "metric")
            jsd = frame[frame["metric"] == "jsd"].groupby(["kind", "case"])["width"]
            yield table.assign(width=jsd.mean(), samples=jsd.size()).round(3).to_string()


def report_held_out(topics: list[Topic], args: argparse.Namespace) -> Iterator[object]:
    forests = [{pool: topic.forest(pool) for pool in topic.pools} for topic in topics]
    for n, weighted in product(args.respondents, args.weighted):
        frame = pd.concat(
            simulate_held_out(
                topic.sample,
                pools,
                n or len(topic.sample.actual),
                weighted,
                args.repeats or 100,
                seed,
            )
            for seed, (topic, pools) in enumerate(zip(topics, forests, strict=True))
        )
        yield f"\n{n or 'All'} respondents, {weighted=}: coverage"
        yield frame.pivot_table("covered", "readout", "metric").round(3).to_string()


def report_corrected(topics: list[Topic], args: argparse.Namespace) -> Iterator[object]:
    for n_answers, weighted, name in product(args.answers, args.weighted, ("noise", "forest")):
        rng = np.random.default_rng(0)
        results = pd.DataFrame(
            simulate_corrected(
                topic.sample.actual,
                topic.informative
                if name == "forest"
                else rng.dirichlet(np.ones(topic.sample.n_options), len(topic.sample.actual)),
                topic.design if weighted else None,
                n_answers,
                args.repeats or 2000,
                seed,
            )
            for seed, topic in enumerate(topics)
        )
        yield f"\n{n_answers} answers, {weighted=}, {name}: over topics, each at its worst option"
        yield results.agg(["min", "mean", "max"]).round(3).to_string()


def report_calibration(topics: list[Topic], args: argparse.Namespace) -> Iterator[object]:
    results = {}
    for topic in topics:
        sample, biased = topic.sample, plant_bias(topic.informative)
        results[sample.topic] = {
            "biased": expected_jsd(biased, sample),
            "calibrated": expected_jsd(calibrate(biased, sample.actual, sample.fold), sample),
        }
    table = pd.DataFrame(results)
    yield table.assign(mean=table.mean(axis=1)).T.round(3).to_string()


def main() -> None:
    reports = {
        "intervals": report_intervals,
        "held-out": report_held_out,
        "corrected": report_corrected,
        "calibration": report_calibration,
    }
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="ANES 2020 as CSV, or an extract of it")
    parser.add_argument("report", choices=reports)
    parser.add_argument("--repeats", type=int, help="per topic and setting")
    parser.add_argument(
        "--respondents", type=int, nargs="+", default=[30, 600, 0], help="0 is everyone"
    )
    parser.add_argument("--answers", type=int, nargs="+", default=[100, 300])
    parser.add_argument("--weighted", type=int, nargs="+", choices=[0, 1], default=[0, 1])
    args = parser.parse_args()
    for text in reports[args.report](list(load_topics(args.data).values()), args):
        print(text, flush=True)


if __name__ == "__main__":
    main()
