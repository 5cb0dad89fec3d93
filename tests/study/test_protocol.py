"""The paper's protocol on real respondents, against figures that were computed elsewhere."""

import pandas as pd
import pytest

from anes_platform import api
from tests.harness import anes, configure

PAPER = "from metrics where readout = 'paper' and weighting = 'none'"


@pytest.fixture(scope="module")
def real(shared, tmp_path_factory):
    folder = tmp_path_factory.mktemp("real") / "study"
    anes("init", folder, "--data", shared("data/anes2020_extract.csv"), "--no-model")
    configure(folder, design={"weight": "V200010b", "stratum": "V200010d", "unit": "V200010c"})
    assert "SYNTHETIC" not in anes("run", folder).stderr
    return folder


@pytest.fixture(scope="module")
def expected(shared):
    return pd.read_csv(shared("reference/random_forest_expected.csv")).set_index(["topic", "pool"])


def test_row_counts_are_the_protocols(real, expected):
    steps = api.sql(real, "from sample_attrition").pivot(
        index="topic", columns="step_number", values="respondents"
    )
    assert set(steps[1]) == {8280}
    assert set(steps[2]) == {5441}
    assert steps[4].to_dict() == expected.n.groupby("topic").first().to_dict()


@pytest.mark.parametrize(
    ("readout", "metric", "column", "tolerance"),
    [
        ("paper", "f1", "f1", 0.003),
        ("paper", "jsd", "jsd", 0.003),
        ("paper", "cramers_v", "cramers_v", 0.003),
        ("expected", "jsd", "jsd_expected_readout", 0.002),
    ],
)
def test_the_forest_matches_plain_scikit_learn(real, expected, readout, metric, column, tolerance):
    found = api.sql(
        real,
        """from metrics where predictor = 'random_forest'
        and weighting = 'none' and readout = ? and metric = ?""",
        [readout, metric],
    ).set_index(["topic", "pool"])
    assert len(found) == 70
    assert ((found.estimate - expected[column]).abs() <= tolerance).all()


def test_forest_and_constant_lie_inside_the_published_intervals(real, shared):
    published = pd.read_csv(shared("reference/published_intervals.csv"))
    published = published[published.predictor.isin(["random_forest", "constant"])]
    keys = ["predictor", "variables", "topic", "pool", "metric"]
    both = published.merge(api.sql(real, PAPER)[[*keys, "estimate"]], on=keys)
    assert len(both) == 230
    assert both.estimate.between(both.ci_low, both.ci_high).all()


def test_weighted_shares_match_pandas_on_the_raw_file(real, shared):
    raw = pd.read_csv(shared("data/anes2020_extract.csv"))
    items = raw.loc[:, "V201549x":"V202531"]
    sample = raw[(raw.V200003 != 2) & (items >= 0).all(axis=1) & (raw.V202332 > 0)]
    totals = sample.V200010b.groupby(sample.V202332.map({1: 1, 2: 2, 3: 2, 4: 3, 5: 3})).sum()
    found = api.sql(
        real,
        """select actual_share from answer_shares where predictor = 'marginal'
        and topic = 'climate_change' and weighting = 'survey' order by option""",
    )
    assert found.actual_share.tolist() == pytest.approx((totals / totals.sum()).tolist())


def test_a_regression_on_a_variable_neither_stretches_nor_flattens_its_gaps(real):
    gaps = api.sql(real, "from subgroup_gaps where predictor = 'logistic' and variable = 'party'")
    measured = gaps[gaps.weighting == "none"].exaggeration.dropna()
    assert len(measured) >= 8
    assert measured.between(0.9, 1.2).all()
