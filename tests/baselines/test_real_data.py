"""The baselines on real ANES 2020 respondents, against the published figures."""

import numpy as np
import pandas as pd
import pytest

from anes_platform.baselines.calibration import calibrate
from anes_platform.baselines.naive import constant
from anes_platform.evaluation.readouts import mode
from anes_platform.evaluation.resampling import draw_resamples
from anes_platform.evaluation.scoring import score
from benchmarks.bootstrap import paper_rows
from benchmarks.coverage import expected_jsd, load_topics, plant_bias


@pytest.fixture(scope="module")
def topics(shared):
    return load_topics(shared("data/anes2020_extract.csv"))


@pytest.fixture(scope="module")
def published(shared):
    table = pd.read_csv(shared("reference/published_intervals.csv"))
    return table.set_index("metric").fillna("").groupby(["predictor", "topic", "pool"])


def as_in_the_paper(probabilities, sample):
    return paper_rows(score(probabilities, mode(probabilities), draw_resamples(sample, 1000, 0)))


@pytest.mark.parametrize(
    ("topic", "pool"), [("climate_change", "D"), ("gay_marriage", "A+M"), ("gender_role", "D+A+M")]
)
def test_the_forest_reproduces_the_reference(topics, published, shared, topic, pool):
    sample, forest = topics[topic].sample, topics[topic].forest(pool)
    reference = pd.read_csv(shared("reference/random_forest_expected.csv"), index_col=[0, 1])
    expected, found = reference.loc[topic, pool], as_in_the_paper(forest, sample)
    assert len(sample.actual) == expected["n"]
    np.testing.assert_allclose(found["estimate"], expected[found.index], atol=0.003)
    assert expected_jsd(forest, sample) == pytest.approx(
        expected["jsd_expected_readout"], abs=0.002
    )
    theirs = published.get_group(("random_forest", topic, pool)).loc[found.index]
    assert found["estimate"].between(theirs["ci_low"], theirs["ci_high"]).all()
    np.testing.assert_allclose(
        found[["ci_low", "ci_high"]], theirs[["ci_low", "ci_high"]], atol=0.02
    )


def test_the_constant_lies_inside_the_published_intervals(topics, published):
    for name, topic in topics.items():
        sample, theirs = topic.sample, published.get_group(("constant", name, ""))
        found = as_in_the_paper(constant(sample.actual, sample.fold, sample.n_options), sample)
        assert (
            found.loc[theirs.index, "estimate"].between(theirs["ci_low"], theirs["ci_high"]).all()
        )


def test_calibration_removes_a_planted_bias(topics):
    before, after = [], []
    for topic in topics.values():
        sample, biased = topic.sample, plant_bias(topic.informative)
        before.append(expected_jsd(biased, sample))
        after.append(expected_jsd(calibrate(biased, sample.actual, sample.fold), sample))
    assert np.mean(before) > 0.2
    assert np.mean(after) <= 0.03
