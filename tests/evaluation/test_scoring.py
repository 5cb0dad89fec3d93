from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import jensenshannon
from scipy.stats.contingency import association
from sklearn.metrics import accuracy_score, brier_score_loss, confusion_matrix, f1_score

from anes_platform.baselines.naive import marginal
from anes_platform.evaluation import metrics
from anes_platform.evaluation.readouts import draw, mode
from anes_platform.evaluation.resampling import draw_resamples
from anes_platform.evaluation.scoring import score
from benchmarks.bootstrap import loop, paper_rows

pytestmark = pytest.mark.filterwarnings("error")


def scored(sample, probabilities, size=200):
    table = score(probabilities, mode(probabilities), draw_resamples(sample, size, 0))
    return table.set_index(["readout", "weighting", "metric"])


def reference(actual, shares, weight):
    """One fold's metrics, with each respondent split into a weighted row per answer."""
    n, k = shares.shape
    pairs, mass = (actual.repeat(k), np.tile(np.arange(k), n)), (shares * weight[:, None]).ravel()
    table = confusion_matrix(*pairs, sample_weight=mass)
    return {
        "f1": f1_score(*pairs, sample_weight=mass, average="weighted"),
        "jsd": jensenshannon(table.sum(axis=0), table.sum(axis=1), base=2),
        "cramers_v": association((table * 1e9).astype(np.int64), correction=False),
        "accuracy": accuracy_score(*pairs, sample_weight=mass),
        "log_loss": np.average(-np.log(shares[np.arange(n), actual].clip(1e-6)), weights=weight),
        "brier": brier_score_loss(actual, shares, sample_weight=weight, scale_by_half=False),
    }


@pytest.mark.parametrize("n_options", [2, 4])
def test_every_estimate_equals_scikit_learn_and_scipy(survey, n_options):
    sample, probabilities = survey(400, n_options)
    predicted = draw(probabilities, sample.ids, "q", 0, 0.3)
    table = score(probabilities, predicted, draw_resamples(sample, 10, 0))
    one_hot = np.eye(n_options)
    shares = {
        "paper": one_hot[predicted],
        "mode": one_hot[probabilities.argmax(axis=1)],
        "expected": probabilities,
    }
    weights = {"none": np.ones(400), "survey": sample.design.weight}
    assert len(table) == 36
    for (readout, weighting), rows in table.groupby(["readout", "weighting"]):
        folds = [
            reference(sample.actual[own], shares[readout][own], weights[weighting][own])
            for own in sample.fold == np.arange(3)[:, None]
        ]
        found = rows.set_index("metric")["estimate"].to_dict()
        assert found == pytest.approx(pd.DataFrame(folds).mean().to_dict(), abs=1e-8)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("n", "n_options", "is_constant"), [(300, 3, False), (14, 4, False), (60, 2, True)]
)
def test_the_papers_intervals_equal_a_plain_loop(survey, n, n_options, is_constant):
    sample, probabilities = survey(n, n_options)
    predicted = np.zeros(n, dtype=int) if is_constant else mode(probabilities)
    resamples = draw_resamples(sample, 30, 0)
    found = paper_rows(score(probabilities, predicted, resamples))
    np.testing.assert_allclose(found, loop(predicted, resamples), atol=1e-6)
    assert found.loc["cramers_v"].isna().all() == is_constant


def test_the_training_shares_score_near_the_noise_floor_and_not_zero(survey):
    ratios = []
    for seed in range(30):
        sample = replace(survey(900, seed=seed)[0], design=None)
        jsd = scored(sample, marginal(sample.actual, sample.fold, 3)).loc["expected", "none", "jsd"]
        ratios.append(jsd["estimate"] / jsd["noise_floor"])
    # The training folds' own sampling error adds half to the variance.
    assert np.mean(ratios) == pytest.approx(1.5**0.5, abs=0.2)


def test_the_noise_floor_is_what_the_true_shares_score(survey):
    sample, probabilities = survey(600)
    shares = np.bincount(sample.actual) / 600
    folds = np.random.default_rng(0).multinomial(200, shares, 5000)
    floor = scored(sample, probabilities).xs("jsd", level="metric")["noise_floor"]
    expected = jensenshannon(folds, shares[None], base=2, axis=1).mean()
    assert floor["expected", "none"] == pytest.approx(expected, rel=0.06)
    assert floor["expected", "survey"] > 1.1 * expected


def test_a_sample_of_the_worth_is_as_far_off_as_the_model(survey):
    sample, _ = survey(6000)
    real = np.bincount(sample.actual) / 6000
    simulated = real + np.array([0.07, -0.05, -0.02])
    table = scored(sample, np.tile(simulated, (6000, 1)))
    row = table.loc["expected", "none", "jsd"]
    people = np.random.default_rng(0).multinomial(round(row["worth_people"]), real, 5000)
    assert jensenshannon(people, real[None], base=2, axis=1).mean() == pytest.approx(
        jensenshannon(real, simulated, base=2), rel=0.05
    )
    assert row["worth_low"] < row["worth_people"] < row["worth_high"]
    assert table["worth_people"].count() == 2


def test_worth_runs_from_nobody_to_the_whole_sample(survey):
    sample, probabilities = survey(900)
    assert scored(sample, probabilities).at[("expected", "none", "jsd"), "worth_high"] == 900
    rarest = np.eye(3)[np.full(900, 2)]
    assert scored(sample, rarest).at[("expected", "none", "jsd"), "worth_people"] == 0


@pytest.mark.parametrize("temperature", [1, 0.01])
def test_cramers_v_by_chance_is_its_size_under_shuffling(survey, temperature):
    sample, probabilities = survey(60, 4)
    shares = probabilities ** (1 / temperature)
    shares /= shares.sum(axis=1, keepdims=True)
    given, rng = np.eye(4)[sample.actual], np.random.default_rng(0)
    tables = np.stack([rng.permutation(given).T @ shares / 60 for _ in range(3000)], axis=-1)
    shuffled = np.sqrt((metrics.length(metrics.cramers_v_terms(tables)) ** 2).mean())
    brier = ((given - shares) ** 2).sum(axis=1).mean()
    by_chance = metrics.cramers_v_by_chance(given.T @ shares / 60, brier, 60)
    assert by_chance == pytest.approx(shuffled, rel=0.05)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    n=st.integers(0, 80),
    n_options=st.integers(2, 8),
    n_units=st.integers(1, 40),
    n_folds=st.integers(1, 3),
    oddity=st.sampled_from(["", "same answers", "zero weights", "certain"]),
)
def test_any_small_sample_gives_ordered_intervals_or_a_reason(
    survey, n, n_options, n_units, n_folds, oddity
):
    sample, probabilities = survey(n, n_options, n_units=n_units)
    sample = replace(sample, fold=sample.fold % n_folds)
    if oddity == "same answers":
        sample.actual[:] = 0
    if oddity == "zero weights":
        sample.design.weight[sample.fold == 0] = 0
    if oddity == "certain":
        probabilities = np.eye(n_options)[sample.actual]
    resamples = draw_resamples(sample, 50, 0)
    table = score(probabilities, mode(probabilities), resamples)

    assert not np.isinf(table.select_dtypes("number")).any(axis=None)
    new = table[table["interval"].notna() & (table["interval"] != "percentile")]
    assert new["estimate"].between(new["ci_low"] - 1e-9, new["ci_high"] + 1e-9).all()
    lacking = table[table["estimate"].notna() & table["ci_low"].isna()]
    for weighting, reason in ("none", "No intervals"), ("survey", "No weighted intervals"):
        if (lacking["weighting"] == weighting).any():
            assert any(omission.startswith(reason) for omission in resamples.omissions)
