"""The comparison with the paper's Appendix B."""

import csv
import re
from itertools import chain

import pytest

from anes_platform.report.sections.published import PAPER

TITLE = "Beside the published intervals"


@pytest.fixture
def as_if_real(variation):
    variation.set_fact("data", "is_synthetic", "false")
    return variation


def introduction(report):
    return report.page.find("h2", string=TITLE).find_next("p").text


def test_synthetic_data_never_stands_beside_the_paper(report):
    assert TITLE not in report.html
    assert "Gemma" not in report.html


def test_another_survey_never_stands_beside_the_paper(as_if_real):
    as_if_real.set_fact("data", "codebook", "ANES 2016 Time Series")
    assert TITLE not in as_if_real.report().html


def test_this_run_keeps_its_own_name_and_says_how_it_differs(as_if_real):
    [estimate] = as_if_real.values(
        """select estimate from experiment_2 where predictor = 'mock' and metric = 'jsd'
        and topic = 'climate_change' and opponent = 'random_forest'"""
    )
    report = as_if_real.report()
    _, theirs, ours, *_ = report.table("published_a4")
    assert theirs[:4] == [
        "Climate change",
        "Gemma 3 12B, published",
        "[0.681, 0.709]",
        "[0.131, 0.161]",
    ]
    assert (ours[1], ours[3][:5]) == ("mock, this run", f"{estimate:.3f}")
    assert "not directly comparable" in introduction(report)
    for text in introduction(report), report.files("tex")["published_a4"].read_text():
        assert "scores mock and other-1.5b, not the paper's" in text
        assert "respondents per topic, and the paper 3,865 to 3,867" in text


def test_the_papers_own_settings_raise_no_objection(as_if_real, monkeypatch):
    monkeypatch.setitem(PAPER, "pools", ["D", "D+A+M"])
    as_if_real.delete("predictor", "like 'other%'")
    as_if_real.set_fact("model mock", "model", "google/gemma-3-12b-it")
    as_if_real.run("update metrics set n = if(topic = 'climate_change', 3865, 3867)")
    assert "comparable" not in introduction(as_if_real.report())


def test_the_figures_are_those_of_the_paper(shared):
    text = shared("reference/paper.txt").read_text()
    for name, topics in PAPER["intervals"].items():
        lines = text[text.index(f"\nTable {name}. ") :].splitlines()
        printed = [line.split("\t") for line in lines if "\t[" in line][:10]
        assert {
            topic.lower().replace(" ", "_"): [float(x) for x in re.findall(r"-?[\d.]+", str(cells))]
            for topic, *cells in printed
        } == {topic: [*chain(*metrics.values())] for topic, metrics in topics.items()}
    assert len(PAPER["intervals"]) == 8


def test_the_metrics_are_named_as_in_the_authors_own_results(shared):
    with shared("reference/published_intervals.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["variables"] == "one_per_group"]
    assert len(rows) == 30
    for row in rows:
        ends = [float(row["ci_low"]), float(row["ci_high"])]
        assert PAPER["intervals"]["A1"][row["topic"]][row["metric"]] == pytest.approx(
            ends, abs=0.01
        )


def test_an_edited_codebook_is_not_comparable(as_if_real):
    assert "codebook differs" not in introduction(as_if_real.report())
    as_if_real.set_fact("data", "codebook_fingerprint", "edited")
    assert "codebook differs" in introduction(as_if_real.report())
