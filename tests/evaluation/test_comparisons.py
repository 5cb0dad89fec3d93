from dataclasses import replace
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

from anes_platform.baselines import naive
from anes_platform.evaluation.comparisons import (
    BEST_POOL_COLUMNS,
    COMPARISON_COLUMNS,
    best_pools,
    compare,
    control_false_discoveries,
)
from anes_platform.evaluation.readouts import mode
from anes_platform.evaluation.resampling import draw_resamples
from anes_platform.evaluation.scoring import score

pytestmark = pytest.mark.filterwarnings("error")

POOLS = ["A", "B", "A+B"]


def score_all(resamples, arms):
    """Scores as they come back from storage."""
    frames = [
        score(probabilities, mode(probabilities), resamples).assign(
            predictor=predictor, variables=variables, topic="topic", pool=pool
        )
        for (predictor, variables, pool), probabilities in arms.items()
    ]
    return pd.read_parquet(BytesIO(pd.concat(frames).to_parquet()))


def where(table, **values):
    return table[(table[list(values)] == pd.Series(values)).all(axis=1)]


@pytest.fixture(scope="module")
def resamples(survey):
    return draw_resamples(survey(600)[0], 100, 0)


@pytest.fixture(scope="module")
def arms(survey):
    """The model is best on pool B and the forest on A. Elsewhere they are half noise."""
    sample, truth = survey(600)
    rng = np.random.default_rng(0)

    def blurred(share):
        return np.where(rng.random((600, 1)) < share, rng.dirichlet(np.ones(3), 600), truth)

    arms = {("m", "one_per_group", "A+B"): blurred(0.8)}
    for name, predict in {
        "constant": naive.constant,
        "random": naive.uniform,
        "marginal": naive.marginal,
    }.items():
        arms[name, "none", None] = predict(sample.actual, sample.fold, 3)
    for pool in POOLS:
        arms["m", "all", pool] = blurred(0.1 if pool == "B" else 0.6)
        arms["random_forest", "all", pool] = blurred(0 if pool == "A" else 0.6)
        for name, variables in ("m", "selected"), ("m_calibrated", "all"), ("logistic", "all"):
            arms[name, variables, pool] = blurred(0.5)
    return arms


@pytest.fixture(scope="module")
def scores(resamples, arms):
    return score_all(resamples, arms)


@pytest.fixture(scope="module")
def comparisons(scores):
    return compare(scores, ["m"], POOLS)


def test_each_family_has_the_protocols_opponents(comparisons):
    sides = ["family", "pool_choice", "predictor", "variables", "opponent", "opponent_variables"]
    forest, marginal = ("random_forest", "all"), ("marginal", "none")
    expected = {
        ("experiment_1", "fixed", "m", "one_per_group", "random", "none"): 36,
        ("experiment_1", "fixed", "m", "one_per_group", "constant", "none"): 36,
        ("experiment_4", "fixed", "m", "all", *forest): 108,
        ("like_for_like", "fixed", "m_calibrated", "all", "m", "all"): 108,
        ("like_for_like", "fixed", *forest, *marginal): 108,
    }
    for choice in "best", "held_out":
        expected["experiment_2", choice, "m", "all", "m", "one_per_group"] = 36
        expected["experiment_2", choice, "m", "all", *forest] = 36
        expected["experiment_3", choice, "m", "selected", "m", "all"] = 36
        expected["experiment_3", choice, "m", "selected", *forest] = 36
    for predictor in "m", "m_calibrated", "logistic":
        for opponent in forest, marginal:
            expected["like_for_like", "fixed", predictor, "all", *opponent] = 108
    assert comparisons.groupby(sides).size().to_dict() == expected
    assert comparisons["is_grid_complete"].all()


def test_a_positive_gain_is_better_on_every_metric(comparisons):
    rows = where(comparisons, family="experiment_4", pool="A", readout="mode", weighting="none")
    sign = rows["metric"].map(lambda name: -1 if name in ("jsd", "log_loss", "brier") else 1)
    np.testing.assert_allclose(rows["gain"], sign * (rows["estimate"] - rows["opponent_estimate"]))
    individual = rows[rows["metric"] != "jsd"]
    assert (individual["ci_high"] < 0).all()
    assert individual["is_significant"].all()


def test_the_papers_gain_is_paired_on_the_same_resamples(comparisons, resamples, arms):
    sample, order = resamples.sample, resamples.order

    def f1(arm, copies):
        actual, predicted, fold = sample.actual[order], mode(arms[arm])[order], sample.fold[order]
        weights = (copies * (fold == number) for number in range(3))
        return np.mean(
            [f1_score(actual, predicted, sample_weight=w, average="weighted") for w in weights]
        )

    gains = [
        f1(("m", "all", "B"), copies) - f1(("random_forest", "all", "A"), copies)
        for copies in resamples.weightings["none"].replicates.astype(float)
    ]
    [row] = where(
        comparisons,
        family="experiment_2",
        pool_choice="best",
        opponent="random_forest",
        readout="paper",
        weighting="none",
        metric="f1",
    ).itertuples()
    assert (row.pool, row.opponent_pool) == ("B", "A")
    assert [row.ci_low, row.ci_high] == pytest.approx(np.percentile(gains, [2.5, 97.5]), abs=1e-6)


def test_p_values_agree_with_the_new_intervals(comparisons):
    rows = comparisons[comparisons["readout"] != "paper"]
    assert (rows["is_significant"] == (rows["p_value"] < 0.05)).all()
    assert 0.1 < rows["is_significant"].mean() < 0.9


def test_a_metric_undefined_for_one_side_keeps_its_row(comparisons):
    rows = where(comparisons, opponent="constant", metric="cramers_v")
    assert len(rows) == 6
    assert rows["estimate"].notna().all()
    assert rows[["opponent_estimate", "gain", "ci_low", "p_value"]].isna().all(axis=None)
    assert not rows["is_significant"].any()


def test_the_best_pool_is_the_best_row_of_the_scores(scores):
    best = best_pools(scores, POOLS)
    assert len(best) == 5 * 36
    keys = ["predictor", "variables", "readout", "weighting", "metric"]
    extremes = scores.groupby(keys)["estimate"].agg(["min", "max"])
    best = best.join(extremes, on=keys).merge(scores, on=[*keys, "pool"], suffixes=("", "_scored"))
    is_loss = best["metric"].isin(["jsd", "log_loss", "brier"])
    assert len(best) == 5 * 36
    np.testing.assert_allclose(best["estimate"], best["min"].where(is_loss, best["max"]))
    np.testing.assert_allclose(best["ci_low"], best["ci_low_scored"])


def test_a_pool_that_is_lucky_in_one_fold_earns_nothing_held_out(resamples):
    sample = resamples.sample
    arms = {
        ("m", "all", pool): np.eye(3)[(sample.actual + (sample.fold != lucky)) % 3]
        for lucky, pool in enumerate(POOLS)
    }
    best = where(best_pools(score_all(resamples, arms), POOLS), metric="accuracy")
    np.testing.assert_allclose(best["estimate"], 1 / 3)
    np.testing.assert_allclose(best["held_out_estimate"], 0)


def test_a_held_out_interval_allows_for_picks_that_are_pure_luck(survey):
    """The pools are equally good, so the picks tie the folds' errors together."""
    resamples, pools, ratios = draw_resamples(survey(300)[0], 1000, 0), list("ABCDEFG"), []
    for rng in map(np.random.default_rng, range(8)):
        arms = {("m", "all", pool): rng.dirichlet(np.ones(3), 300) for pool in pools}
        scores, row = score_all(resamples, arms), {"metric": "brier", "readout": "expected"}
        fixed = where(scores, **row, weighting="none").eval("ci_high - ci_low")
        picked = where(best_pools(scores, pools), **row, weighting="none")
        ratios.append(picked.eval("held_out_ci_high - held_out_ci_low").item() / fixed.mean())
    assert 1.03 < np.mean(ratios) < 1.2


def test_a_best_pool_from_an_incomplete_grid_says_so(scores):
    partial = scores[(scores["predictor"] != "random_forest") | (scores["pool"] != "A")]
    best = where(best_pools(partial, POOLS), predictor="random_forest")
    assert set(zip(best["pools_scored"], best["is_grid_complete"], strict=True)) == {(2, False)}
    rows = compare(partial, ["m"], POOLS)
    lacks_a_pool = (rows["opponent"] == "random_forest") & (rows["pool_choice"] != "fixed")
    assert (rows["is_grid_complete"] == ~lacks_a_pool).all()


def test_without_a_model_the_baselines_are_still_compared(scores):
    rows = compare(scores[~scores["predictor"].isin(["m", "m_calibrated"])], [], POOLS)
    assert set(rows["family"]) == {"like_for_like"}
    assert len(rows) == 3 * 3 * 36


@pytest.mark.parametrize("predictor", ["nobody", "marginal"])
def test_nothing_to_compare_gives_empty_typed_tables(scores, predictor):
    alone = where(scores, predictor=predictor)
    rows, best = compare(alone, ["m"], POOLS), best_pools(alone, POOLS)
    assert rows.empty and rows.dtypes.astype(str).to_dict() == COMPARISON_COLUMNS
    assert best.empty and best.dtypes.astype(str).to_dict() == BEST_POOL_COLUMNS
    assert list(control_false_discoveries(rows).columns[-2:]) == ["q_value", "is_discovery"]


@pytest.mark.parametrize("n", [1, 2, 7])
def test_a_handful_of_people_show_nothing_significant(resamples, arms, n):
    sample = resamples.sample
    few = replace(sample, actual=sample.actual[:n], fold=sample.fold[:n], design=None)
    scores = score_all(draw_resamples(few, 50, 0), {arm: p[:n] for arm, p in arms.items()})
    rows = control_false_discoveries(compare(scores, ["m"], POOLS))
    assert rows["gain"].notna().any()
    assert not rows[["is_significant", "is_discovery"]].any(axis=None)


def test_false_discoveries_are_controlled_within_each_table():
    rows = pd.DataFrame(
        {"family": list("aabaa"), "p_value": [0.01, np.nan, 0.04, 0.04, 0.9]}, index=[0, 1, 0, 1, 2]
    ).assign(pool_choice="fixed", readout="mode", weighting="none")
    controlled = control_false_discoveries(rows)
    np.testing.assert_allclose(controlled["q_value"], [0.03, np.nan, 0.04, 0.06, 0.9])
    assert controlled["is_discovery"].tolist() == [True, False, True, False, False]
