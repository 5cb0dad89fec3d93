from dataclasses import replace

import numpy as np
import polars as pl
import pytest
import svy

from anes_platform.evaluation.corrected import corrected_shares
from anes_platform.evaluation.design import variance_of_totals, variance_strata
from anes_platform.evaluation.folds import assign_folds
from anes_platform.evaluation.resampling import draw_resamples
from anes_platform.evaluation.sample import SurveyDesign, TooFewRespondents
from benchmarks.coverage import load_topics


@pytest.fixture(params=["clustered", "domain", "weights only", "real"])
def sample_and_reference(request, survey, shared):
    """A sample, and svy's weighted shares for it. A domain is a few people of a larger survey."""
    if request.param == "real":
        sample = load_topics(shared("data/anes2020_extract.csv"))["gun_regulation"].sample
    else:
        sample, _ = survey(900)
    n, design = len(sample.actual), sample.design
    if request.param == "weights only":
        design = SurveyDesign(design.weight, np.arange(n), np.zeros(n, dtype=int))
    rows = np.arange(120 if request.param == "domain" else n)
    # One outsider per unit shows svy the units that none of these people is in.
    outsiders = np.ones(len(design.unit_stratum), dtype=int)
    unit = np.concatenate([design.unit, np.arange(len(outsiders))])
    columns = {
        "answer": np.concatenate([sample.actual, outsiders]),
        "weight": np.concatenate([design.weight, outsiders]),
        "unit": unit,
        "stratum": design.unit_stratum[unit],
        "inside": np.arange(len(unit)) < len(rows),
    }
    whole = svy.Sample(
        pl.DataFrame(columns), svy.Design(stratum="stratum", psu="unit", wgt="weight")
    )
    shares = whole.estimation.prop("answer", where=pl.col("inside"), ci_method="korn-graubard")
    part = replace(
        sample,
        actual=sample.actual[rows],
        fold=sample.fold[rows],
        design=SurveyDesign(design.weight[rows], design.unit[rows], design.unit_stratum),
    )
    return part, sorted(shares.estimates, key=lambda share: share.y_level)


def test_rao_wu_standard_errors_agree_with_svy(sample_and_reference):
    sample, reference = sample_and_reference
    resamples = draw_resamples(sample, 4000, 0)
    given = np.eye(sample.n_options)[sample.actual[resamples.order]]
    totals = resamples.weightings["survey"].totals(given, np.array([0, len(given)]))[0]
    shares = totals / totals.sum(axis=0)
    assert shares[:, 0] == pytest.approx([share.est for share in reference], abs=1e-12)
    assert shares[:, 1:].std(axis=1) == pytest.approx([share.se for share in reference], rel=0.04)


def test_linearised_standard_errors_and_intervals_agree_with_svy(sample_and_reference):
    sample, reference = sample_and_reference
    given, weight = np.eye(sample.n_options)[sample.actual], sample.design.weight
    table = corrected_shares(given, sample.actual, sample.design)
    influence = (given - table["humans_estimate"].to_numpy()) * weight[:, None] / weight.sum()
    errors = np.sqrt(variance_of_totals(influence, sample.design))
    assert errors == pytest.approx([share.se for share in reference], rel=1e-9)
    # Ours may be wider, as it never takes the effective size to be above Kish's.
    for row, share in zip(table.itertuples(), reference, strict=True):
        assert (row.humans_ci_low, row.humans_ci_high) == pytest.approx(
            (share.lci, share.uci), abs=0.2 * (share.uci - share.lci)
        )


@pytest.mark.parametrize(
    ("strata", "merged"),
    [
        ([5, 5, 9, 9], [0, 0, 1, 1]),
        ([1, 2, 2, 3, 4], [0, 1, 1, 0, 0]),
        ([1, 1, 2, 2, 3], [0, 0, 1, 1, 1]),
        ([1, 2, 2, 3, 3], [0, 0, 0, 1, 1]),
        ([7], [0]),
    ],
)
def test_strata_with_one_unit_are_merged(strata, merged):
    design = SurveyDesign(np.ones(len(strata)), np.arange(len(strata)), np.array(strata))
    assert variance_strata(design).tolist() == merged


def test_resamples_keep_each_folds_size_and_follow_the_seed(survey):
    sample, _ = survey(100)
    first, again, other = (draw_resamples(sample, 50, seed) for seed in (1, 1, 2))
    in_fold = sample.fold[first.order, None] == np.arange(3)
    assert (first.weightings["none"].replicates @ in_fold == np.bincount(sample.fold)).all()
    for name, weighting in first.weightings.items():
        assert np.array_equal(weighting.replicates, again.weightings[name].replicates)
        assert not np.array_equal(weighting.replicates, other.weightings[name].replicates)


def test_a_design_does_not_change_the_unweighted_resamples(survey):
    sample, _ = survey(100)
    weighted, plain = (draw_resamples(s, 20, 0) for s in (sample, replace(sample, design=None)))
    assert list(plain.weightings) == ["none"]
    assert np.array_equal(
        weighted.weightings["none"].replicates, plain.weightings["none"].replicates
    )


def test_omissions_name_what_is_left_out(survey):
    assert draw_resamples(survey(300)[0], 10, 0).omissions == []
    sample, _ = survey(24)
    empty_fold, weighted = draw_resamples(replace(sample, fold=sample.fold % 2), 10, 0).omissions
    assert "1 of the 3 folds" in empty_fold
    assert weighted.startswith("No weighted intervals")


def test_two_people_make_no_folds():
    with pytest.raises(TooFewRespondents, match="there are 2"):
        assign_folds(2)
