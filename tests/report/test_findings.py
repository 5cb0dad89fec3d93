import pytest

JSD = "metric = 'jsd' and readout = 'expected' and weighting = 'none'"
AGAINST_FOREST = f"{JSD} and family = 'like_for_like' and opponent = 'random_forest'"
ONE_CELL = "(topic = 'climate_change' and pool = 'D')"


@pytest.fixture
def one_model(variation):
    variation.delete("predictor", "like 'other%'")
    return variation


@pytest.mark.parametrize(
    ("gain", "is_discovery", "floor", "verdict"),
    [
        ("0.1", "true", 0.02, "mock beat the random forest in every cell"),
        ("-0.1", "true", 0.02, "the random forest beat mock in every cell"),
        ("0.1", f"not {ONE_CELL}", 0.02, "mock beat the random forest in most cells"),
        ("0.1", "pool = 'D'", 0.02, "mock beat the random forest in some cells"),
        (f"if({ONE_CELL}, -1, 1)", "true", 0.02, "in some cells and lost in others"),
        ("0.1", "false", 0.02, "this sample cannot tell mock from the random forest"),
        ("0.1", "false", 0.19, "the sample is too small to tell mock from the random forest"),
    ],
)
def test_only_discoveries_make_a_winner(one_model, gain, is_discovery, floor, verdict):
    one_model.run(
        f"""update comparisons set gain = {gain}, is_discovery = {is_discovery},
        is_significant = true where {AGAINST_FOREST}"""
    )
    one_model.run(f"update metrics set noise_floor = {floor} where metric = 'jsd'")
    findings = one_model.report().findings
    assert verdict in findings["Answer shares"][0]
    assert (next(iter(findings)) == "Precision") == (floor > 0.05)
    assert f"{floor:.3f}" in findings["Precision"][0]


def test_a_comparison_without_intervals_is_not_called_a_tie(one_model):
    one_model.run(f"update comparisons set q_value = null, is_discovery = false where {JSD}")
    headline, evidence = one_model.report().findings["Answer shares"]
    assert "too small to test mock against the random forest" in headline
    assert "not tested in 4 cells" in evidence[0]


def test_models_with_different_outcomes_get_a_clause_each(variation):
    variation.run(
        "update comparisons set gain = if(predictor = 'mock', 1, -1), is_discovery = true"
    )
    headline, evidence = variation.report().findings["Answer shares"]
    assert headline.endswith(
        "mock beat the random forest in every cell; "
        "the random forest beat other-1.5b in every cell."
    )
    assert "better in 4 of 4 cells" in evidence[0]
    assert "worse in 4 of 4 cells" in evidence[1]


def test_a_win_under_the_papers_scoring_is_no_win(one_model):
    one_model.run("update comparisons set gain = 0.1, is_discovery = readout = 'paper'")
    findings = one_model.report().findings
    assert not [headline for headline, _ in findings.values() if " beat " in headline]


@pytest.mark.parametrize(
    ("subject", "metric", "readout"),
    [
        ("Answer shares", "jsd", "expected"),
        ("Each person's probabilities", "log_loss", "expected"),
        ("Each person's likeliest answer", "f1", "mode"),
    ],
)
def test_means_cover_only_the_cells_that_both_sides_have(one_model, subject, metric, readout):
    for table in "metrics", "comparisons":
        one_model.run(f"delete from {table} where predictor = 'mock' and pool = 'D'")
    own, forest = one_model.values(
        f"""select avg(estimate) from metrics
        where predictor in ('mock', 'random_forest') and variables = 'all' and pool = 'D+A+M'
            and metric = '{metric}' and readout = '{readout}' and weighting = 'none'
        group by predictor order by predictor"""
    )
    evidence = one_model.report().findings[subject][1][0]
    assert " 2 cells." in evidence
    assert evidence.endswith(f"{own:.3f} against {forest:.3f}.")


@pytest.mark.parametrize(
    ("low", "worth", "high", "verdict"),
    [
        (12, 20, 41, "are worth 12 to 41 people"),
        (0, 2, 9, "are worth at most 9 people"),
        (0, 0, 0, "are worth no more than one person"),
        (30, "n", "n", "are worth at least 30 people"),
        (0, 20, "n", "too small to tell"),
    ],
)
def test_worth_in_people_follows_its_interval(one_model, low, worth, high, verdict):
    one_model.run(
        f"""update metrics set worth_low = {low}, worth_people = {worth}, worth_high = {high}
        where {JSD} and predictor = 'mock'"""
    )
    assert verdict in one_model.report().findings["Worth in people"][0]


def test_weighted_shares_are_said_to_describe_complete_cases(variation):
    complete, included = variation.values(
        """select distinct respondents from sample_attrition
        where step in ('complete backstory', 'not excluded') order by 1"""
    )
    report = variation.report()
    assert "complete cases" in report.caveats
    assert f"{complete / included:.0%} of the sample" in report.caveats
    assert "With survey weights" in report.findings


def test_without_weights_it_says_so(variation):
    variation.delete("weighting", "= 'survey'")
    report = variation.report()
    assert "Nothing here is weighted" in report.caveats
    assert "survey-weighted" not in report.html
    assert "With survey weights" not in report.findings


def test_omissions_are_shown_once_per_reason(variation):
    variation.run(
        """insert into omissions (predictor, topic, reason) values
        ('mock', 'climate_change', 'Too few to calibrate.'),
        ('mock', 'gun_regulation', 'Too few to calibrate.'), (null, null, 'No design.')"""
    )
    caveats = variation.report().caveats
    assert "Too few to calibrate (mock; Climate change and Gun regulation)." in caveats
    assert "No design." in caveats
