import numpy as np
import pytest
from scipy.special import softmax

from anes_platform.evaluation.sample import Sample, SurveyDesign


@pytest.fixture(scope="session")
def survey():
    """Make a clustered, weighted sample, and the true probabilities of each person's answer."""

    def make(n, n_options=3, seed=0, n_units=100):
        rng = np.random.default_rng(seed)
        unit = rng.integers(n_units, size=n)
        leanings = (
            rng.normal(size=(n, n_options)) + 0.3 * rng.normal(size=(n_units, n_options))[unit]
        )
        probabilities = softmax(leanings + np.linspace(1, 0, n_options), axis=1)
        actual = rng.multinomial(1, probabilities).argmax(axis=1)
        design = SurveyDesign(rng.lognormal(0, 0.6, n), unit, np.arange(n_units) // 2)
        fold = rng.permutation(n) % 3
        ids = [str(i) for i in range(n)]
        return Sample("topic", ids, actual, fold, n_options, design), probabilities

    return make
