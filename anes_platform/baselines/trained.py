"""Predictors that learn answers from the backstory variables, on one core."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from scipy import sparse
from sklearn import config_context
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import ThreadpoolController

from anes_platform.baselines.crossfit import Mask, out_of_fold
from anes_platform.evaluation.sample import Floats, Ints

N_TREES = 100
FOREST_SEED = 42

_thread_pools = cache(ThreadpoolController)


def random_forest(features: np.ndarray, actual: Ints, fold: Ints, n_options: int) -> Floats:
    """`RandomForestClassifier(100, max_depth=10, min_samples_leaf=2, random_state=42)`, exactly.

    The same trees are grown from the same seeds, without the cloning, validation and dispatch
    that scikit-learn's forest repeats for each of them.
    """
    codes = np.ascontiguousarray(features, dtype=np.float32)
    seeds = np.random.RandomState(FOREST_SEED).randint(np.iinfo(np.int32).max, size=N_TREES)
    rng = np.random.RandomState()
    tree = DecisionTreeClassifier(
        max_depth=10, min_samples_leaf=2, max_features="sqrt", random_state=rng
    )

    def learn(train: Mask, answers: Ints) -> Floats:
        seen, unseen, n = codes[train], codes[~train], len(answers)
        votes = np.zeros((len(unseen), answers.max() + 1))
        for seed in seeds:
            rng.seed(seed)
            copies = np.bincount(rng.randint(0, n, n), minlength=n)
            rng.seed(seed)
            tree.fit(seen, answers, sample_weight=copies, check_input=False)
            votes += tree.predict_proba(unseen, check_input=False)
        return votes / N_TREES

    with config_context(skip_parameter_validation=True, assume_finite=True):
        return out_of_fold(learn, actual, fold, n_options)


def logistic(
    features: np.ndarray, actual: Ints, fold: Ints, n_options: int, numeric: Sequence[bool]
) -> Floats:
    """Multinomial regression with a ridge penalty (C = 1), on one-hot categories and on numeric
    columns standardised by the training folds."""
    is_numeric = np.array(numeric, dtype=bool)
    numbers, categories = features[:, is_numeric], features[:, ~is_numeric]
    one_hot = [OneHotEncoder().fit_transform(categories)] if categories.size else []

    def learn(train: Mask, answers: Ints) -> Floats:
        scaled = [StandardScaler().fit(numbers[train]).transform(numbers)] if numbers.size else []
        columns = sparse.hstack([sparse.csr_array(part) for part in one_hot + scaled], format="csr")
        model = LogisticRegression(solver="newton-cg").fit(columns[train], answers)
        return model.predict_proba(columns[~train])

    with _thread_pools().limit(limits=1):
        return out_of_fold(learn, actual, fold, n_options)
