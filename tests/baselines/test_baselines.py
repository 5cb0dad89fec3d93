import numpy as np
import pytest
from scipy.special import softmax
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from anes_platform.baselines import naive
from anes_platform.baselines.calibration import calibrate
from anes_platform.baselines.trained import logistic, random_forest
from anes_platform.evaluation.folds import assign_folds
from anes_platform.evaluation.sample import TooFewRespondents

pytestmark = pytest.mark.filterwarnings("error")

N = 450
RNG = np.random.default_rng(0)
FEATURES = np.column_stack([RNG.integers(1, 6, (N, 4)), RNG.uniform(18, 80, N)])
NUMERIC = [False] * 4 + [True]
TRUTH = softmax(np.column_stack([FEATURES[:, 0], FEATURES[:, 4] / 15, np.full(N, 3)]), axis=1)
ACTUAL = RNG.multinomial(1, TRUTH).argmax(axis=1)
FOLD = assign_folds(N)

LEARNERS = {
    "random_forest": lambda y, fold, k: random_forest(FEATURES[: len(y)], y, fold, k),
    "logistic": lambda y, fold, k: logistic(FEATURES[: len(y)], y, fold, k, NUMERIC),
    "marginal": naive.marginal,
    "constant": naive.constant,
}


def scikit_learns(estimator):
    folds = KFold(3, shuffle=True, random_state=42)
    return cross_val_predict(estimator, FEATURES, ACTUAL, cv=folds, method="predict_proba")


@pytest.mark.parametrize("n", [3, 4, 5, 100, 3865])
def test_the_folds_are_scikit_learns(n):
    splits = KFold(3, shuffle=True, random_state=42).split(range(n))
    for number, (_, rows) in enumerate(splits):
        assert np.array_equal(np.flatnonzero(assign_folds(n) == number), rows)


def test_the_forest_is_scikit_learns_to_the_last_bit():
    forest = RandomForestClassifier(100, max_depth=10, min_samples_leaf=2, random_state=42)
    assert np.array_equal(random_forest(FEATURES, ACTUAL, FOLD, 3), scikit_learns(forest))


def test_logistic_equals_a_scikit_learn_pipeline():
    columns = make_column_transformer((StandardScaler(), [4]), remainder=OneHotEncoder())
    expected = scikit_learns(make_pipeline(columns, LogisticRegression(tol=1e-8, max_iter=1000)))
    np.testing.assert_allclose(logistic(FEATURES, ACTUAL, FOLD, 3, NUMERIC), expected, atol=0.005)


@pytest.mark.parametrize(
    ("predict", "strategy"),
    [(naive.marginal, "prior"), (naive.constant, "most_frequent"), (naive.uniform, "uniform")],
)
def test_naive_predictors_equal_scikit_learns_dummies(predict, strategy):
    expected = scikit_learns(DummyClassifier(strategy=strategy))
    np.testing.assert_allclose(predict(ACTUAL, FOLD, 3), expected)


@pytest.mark.parametrize("name", [*LEARNERS, "calibrated"])
def test_a_folds_answers_reach_only_the_other_folds(name):
    predict = LEARNERS.get(name, lambda y, fold, _: calibrate(TRUTH, y, fold))
    before = predict(ACTUAL, FOLD, 3)
    after = predict(np.where(FOLD == 1, np.bincount(ACTUAL).argmin(), ACTUAL), FOLD, 3)
    assert np.array_equal(before[FOLD == 1], after[FOLD == 1])
    assert not np.allclose(before[FOLD != 1], after[FOLD != 1])


@pytest.mark.parametrize("name", LEARNERS)
@pytest.mark.parametrize("answers", [[4, 4, 4], [1, 4, 1, 4, 4, 3], list(range(20)) * 2])
def test_a_tiny_sample_puts_probability_only_on_answers_seen(name, answers):
    actual, fold = np.array(answers), np.arange(len(answers)) % 3
    probabilities = LEARNERS[name](actual, fold, 20)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    for row, own in zip(probabilities, fold, strict=True):
        assert set(np.flatnonzero(row)) <= set(actual[fold != own])


def test_calibration_recovers_the_true_probabilities():
    distorted = softmax(3 * np.log(TRUTH) + [4, 0, -2], axis=1)
    assert np.abs(distorted - TRUTH).mean() > 0.2
    assert np.abs(calibrate(distorted, ACTUAL, FOLD) - TRUTH).mean() < 0.05


def test_a_model_that_says_the_same_of_everyone_calibrates_to_the_training_shares():
    calibrated = calibrate(np.tile([0.9, 0.1, 0.0], (N, 1)), ACTUAL, FOLD)
    np.testing.assert_allclose(calibrated, naive.marginal(ACTUAL, FOLD, 3), atol=1e-3)


@pytest.mark.parametrize("fold", [FOLD[:0], FOLD[:30], np.zeros(200, dtype=int)])
def test_calibration_on_too_few_gives_the_reason(fold):
    with pytest.raises(TooFewRespondents, match="needs 30 scored respondents"):
        calibrate(TRUTH[: len(fold)], ACTUAL[: len(fold)], fold)
