"""Small, seeded versions of the simulations in benchmarks/coverage.py."""

import pytest

from benchmarks.coverage import simulate_intervals


@pytest.mark.parametrize(
    ("n", "n_options", "weighted"), [(30, 3, False), (60, 7, False), (400, 3, True)]
)
def test_the_new_intervals_cover(survey, n, n_options, weighted):
    population, probabilities = survey(3000, n_options)
    results = simulate_intervals(
        population, probabilities, n, weighted, repeats=30, seed=0, size=200
    )
    new = results[results["kind"] != "percentile"]
    coverage = new.groupby(["kind", "metric"])["covered"].mean()
    assert len(coverage) == 12
    assert (coverage.drop(["jsd", "cramers_v"], level="metric") >= 0.9).all()
    assert (coverage.loc[:, ["jsd", "cramers_v"]] >= 0.93).all()


def test_on_a_full_sample_they_are_narrow_and_cover_a_zero_that_percentiles_miss(survey):
    population, probabilities = survey(3800)
    results = simulate_intervals(
        population, probabilities, 3800, False, repeats=15, seed=0, size=200
    )
    jsd = results[results["metric"] == "jsd"].groupby(["kind", "case"])[["covered", "width"]].mean()
    assert jsd.at[("percentile", "drawn 0.0"), "covered"] == 0
    assert jsd.at[("level", "drawn 0.0"), "covered"] == 1
    assert jsd.at[("gain", "0.0 v 0.0"), "covered"] == 1
    assert jsd.loc["level", "width"].max() < 0.06
