import numpy as np
import pytest
from ppi_py import ppi_mean_pointestimate
from scipy.stats import binomtest

from anes_platform.evaluation.corrected import corrected_shares
from anes_platform.evaluation.sample import SurveyDesign, TooFewRespondents
from anes_platform.evaluation.shares import error_margin, margin_coverage
from benchmarks.coverage import simulate_corrected

pytestmark = pytest.mark.filterwarnings("error")


def first(sample, n):
    return np.where(np.arange(len(sample.actual)) < n, sample.actual, -1)


@pytest.mark.parametrize(("n_options", "power"), [(2, 1), (3, 0.3), (5, 3)])
def test_without_a_design_estimates_equal_ppi_python(survey, n_options, power):
    sample, probabilities = survey(1500, n_options)
    probabilities = probabilities**power / (probabilities**power).sum(axis=1, keepdims=True)
    table = corrected_shares(probabilities, first(sample, 200), None)
    given = np.eye(n_options)[sample.actual[:200]]
    expected = ppi_mean_pointestimate(given, probabilities[:200], probabilities[200:])
    np.testing.assert_allclose(table["estimate"], expected, atol=1e-12)
    assert not np.allclose(table["estimate"], table["humans_estimate"])


def test_unweighted_humans_get_the_clopper_pearson_interval(survey):
    sample, probabilities = survey(2000)
    table = corrected_shares(probabilities, first(sample, 80), None)
    for row, hits in zip(table.itertuples(), np.bincount(sample.actual[:80]), strict=True):
        exact = binomtest(hits, 80).proportion_ci()
        assert (row.humans_ci_low, row.humans_ci_high) == pytest.approx(exact, abs=1e-4)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("is_informative", [False, True])
def test_intervals_cover_and_a_useless_model_does_no_harm(survey, weighted, is_informative):
    sample, probabilities = survey(2000)
    if not is_informative:
        probabilities = np.random.default_rng(0).permutation(probabilities)
    design = sample.design if weighted else None
    result = simulate_corrected(sample.actual, probabilities, design, 100, repeats=400, seed=0)
    assert result["coverage"] >= 0.93
    assert result["error_ratio"] < (0.92 if is_informative else 1.05)
    assert result["reported_gain"] == pytest.approx(result["measured_gain"], abs=0.1)


@pytest.mark.parametrize("case", ["everyone asked", "constant model"])
def test_a_model_with_nothing_to_add_leaves_the_humans_estimate(survey, case):
    sample, probabilities = survey(200)
    if case == "constant model":
        probabilities = np.tile([0.7, 0.2, 0.1], (200, 1))
    answers = first(sample, 200 if case == "everyone asked" else 50)
    table = corrected_shares(probabilities, answers, sample.design)
    for column in "estimate", "ci_low", "ci_high", "effective_n":
        np.testing.assert_allclose(table[column], table[f"humans_{column}"])


@pytest.mark.parametrize("seed", range(20))
def test_few_answers_on_many_options_still_give_shares_inside_their_intervals(survey, seed):
    sample, probabilities = survey(300, 12, seed)
    answers = first(sample, 12) if seed else np.minimum(first(sample, 12), 0)
    table = corrected_shares(probabilities, answers, sample.design)
    assert table["estimate"].sum() == pytest.approx(1)
    assert table["estimate"].between(table["ci_low"], table["ci_high"]).all()
    assert (table["ci_high"] - table["ci_low"] > 0.1).all()


def test_too_few_answers_or_units_give_the_reason(survey):
    sample, probabilities = survey(100)
    with pytest.raises(TooFewRespondents, match="there are 9"):
        corrected_shares(probabilities, first(sample, 9), None)
    one_unit = SurveyDesign(np.ones(100), np.zeros(100, dtype=int), np.zeros(2, dtype=int))
    with pytest.raises(TooFewRespondents, match="sampling unit"):
        corrected_shares(probabilities, first(sample, 50), one_unit)


def test_the_error_margin_is_the_largest_error_on_a_few_topics():
    real = [np.array([0.5, 0.5]), np.array([0.2, 0.3, 0.5])]
    simulated = [np.array([0.6, 0.4]), np.array([0.3, 0.45, 0.25])]
    assert error_margin(real, simulated) == pytest.approx(0.25)
    assert error_margin([], []) is None


@pytest.mark.parametrize("n_topics", [2, 10, 40])
def test_the_error_margin_holds_as_often_as_it_says(n_topics):
    rng = np.random.default_rng(0)
    held = [
        np.abs(real[0] - simulated[0]).max() <= error_margin(real[1:], simulated[1:])
        for real, simulated in rng.dirichlet(np.ones(3), (2000, 2, n_topics + 1))
    ]
    assert np.mean(held) == pytest.approx(margin_coverage(n_topics), abs=0.025)
