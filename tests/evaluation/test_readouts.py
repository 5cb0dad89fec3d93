import numpy as np
import pytest
from scipy.stats import chi2_contingency, chisquare

from anes_platform.evaluation.readouts import draw, mode

N = 20_000
IDS = [str(i) for i in range(N)]
SHARES = np.array([0.2, 0.0, 0.3, 0.5, 0.0])
ALIKE = np.tile(SHARES, (N, 1))


@pytest.mark.parametrize("temperature", [0.3, 1, 2])
def test_draws_follow_the_tempered_probabilities(temperature):
    counts = np.bincount(draw(ALIKE, IDS, "q", 1, temperature), minlength=5)
    odds = SHARES[SHARES > 0] ** (1 / temperature)
    assert not counts[SHARES == 0].any()
    assert chisquare(counts[SHARES > 0], N * odds / odds.sum()).pvalue > 0.001


def test_a_draw_does_not_depend_on_order_or_company():
    rng = np.random.default_rng(0)
    probabilities, rows = rng.dirichlet(np.ones(4), N), rng.permutation(N)[:500]
    some = draw(probabilities[rows], [IDS[row] for row in rows], "q", 1, 0.3)
    assert (some == draw(probabilities, IDS, "q", 1, 0.3)[rows]).all()


@pytest.mark.parametrize(("question", "seed"), [("other", 1), ("q", 2)])
def test_another_question_or_seed_draws_independently(question, seed):
    halves = np.full((N, 2), 0.5)
    pairs = 2 * draw(halves, IDS, "q", 1, 1) + draw(halves, IDS, question, seed, 1)
    assert chi2_contingency(np.bincount(pairs).reshape(2, 2)).pvalue > 0.001


@pytest.mark.parametrize("temperature", [0, 1e-6])
def test_a_cold_draw_is_the_mode(temperature):
    assert (draw(ALIKE, IDS, "q", 1, temperature) == 3).all()
    assert (mode(ALIKE) == 3).all()
