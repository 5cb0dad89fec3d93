import re

import pytest

from anes_platform.report import page

HEATMAPS = {"heatmap_f1", "heatmap_jsd", "heatmap_cramers_v"}
PAPER = "readout = 'paper' and weighting = 'none'"


def headings(report):
    return [heading.text for heading in report.page("h2")]


def signed(value, digits):
    return f"{value:+z.{digits}f}".replace("-", "\N{MINUS SIGN}")


def test_the_page_is_whole_and_needs_no_other_file(report):
    assert headings(report)[0] == "Findings"
    assert {"Your questions", "Subgroups", "Audit", "Attrition", "Methods"} < set(headings(report))
    assert {f"table_{number}" for number in range(5, 12)} < report.files("csv").keys()
    assert report.files("csv").keys() == report.files("tex").keys()
    assert report.files("svg").keys() > HEATMAPS
    assert len(report.page("svg")) == len(report.files("svg"))
    assert len(report.page("table")) == len(report.files("csv"))
    assert not report.page.select("[src], link, script, [href]:not([href^='#'])")
    assert not re.search(r"url\(|@import", report.html)


def test_synthetic_data_is_named_everywhere_and_only_then(report, variation):
    assert "Synthetic data" in report.page.header.text
    for name in report.files("svg"):
        assert "(synthetic data)" in " ".join(report.figure_texts(name))
    for name, path in report.files("tex").items():
        assert "(synthetic data)" in path.read_text()
        assert {row["is_synthetic"] for row in report.records(name)} == {"True"}
    variation.set_fact("data", "is_synthetic", "false")
    assert "synthetic data" not in variation.report().html.lower()


@pytest.mark.parametrize(
    ("name", "mart", "opponent"),
    [
        ("table_8", "experiment_2", "opponent = predictor"),
        ("table_9", "experiment_2", "opponent = 'random_forest'"),
        ("table_11", "experiment_3", "opponent = 'random_forest'"),
    ],
)
def test_gains_are_those_of_the_experiments(report, variation, name, mart, opponent):
    gain, low, high, is_significant = variation.run(
        f"""select gain, ci_low, ci_high, is_significant from {mart}
        where {opponent} and predictor = 'mock' and topic = 'climate_change' and metric = 'jsd'"""
    ).fetchall()[0]
    header, first, *_ = report.table(name)
    shown = first[header.index("JSD paper's rule")]
    assert first[:2] == ["Climate change", "mock"]
    assert shown.startswith(signed(gain, 3))
    assert shown.endswith(f"[{low:.3f}, {high:.3f}]".replace("-", "\N{MINUS SIGN}"))
    assert ("*" in shown) == is_significant
    assert gain in [float(row["gain"]) for row in report.records(name)]


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("table_6", "predictor = 'mock' and variables = 'all'"),
        ("table_7", "predictor = 'random_forest'"),
        ("table_10", "predictor = 'mock' and variables = 'selected'"),
    ],
)
def test_the_held_out_pool_stands_beside_the_best(variation, name, rows):
    rows += f" and {PAPER} and topic = 'climate_change' and metric = 'f1'"
    variation.run(
        f"update best_pools set estimate = 0.7, held_out_estimate = 0.6, pool = 'D' where {rows}"
    )
    header, first, *_ = variation.report().table(name)
    best = header.index("F1 paper's rule")
    assert re.fullmatch(r"0\.700 \[.*\] D", first[best])
    assert (header[best + 1], first[best + 1][:5]) == ("F1 held out", "0.600")


def test_a_best_pool_from_an_incomplete_grid_says_so(report, variation):
    assert "‡" not in report.html
    for table in "best_pools", "comparisons":
        variation.run(f"update {table} set is_grid_complete = predictor != 'mock'")
    partial = variation.report()
    assert "incomplete for mock:" in partial.caveats
    for name in "table_6", "table_9":
        assert ["‡" in row[2] for row in partial.table(name)[1:]] == [True, False] * 2
        assert "incomplete grid" in partial.files("tex")[name].read_text()


def test_heatmaps_show_experiment_4_and_leave_gaps_for_missing_cells(variation):
    lacking = "predictor = 'mock' and pool = 'D' and topic = 'gun_regulation'"
    variation.run(f"delete from comparisons where {lacking}")
    gains = variation.values(
        f"""select if({lacking}, null, gain) from experiment_4 where metric = 'jsd'
        order by predictor, pool, topic"""
    )
    texts = variation.report().figure_texts("heatmap_jsd")
    tiles = [text.rstrip("*†") for text in texts if re.fullmatch(r"\W(0\.\d\d\W*)?", text)]
    assert tiles == ["\N{EN DASH}" if gain is None else signed(gain, 2) for gain in gains]


def test_bars_and_diamonds_are_drawn_to_one_scale(report, variation):
    shares = variation.run(
        """select simulated, actual_share from answer_shares
        where predictor = 'mock' and variables = 'all' and topic = 'climate_change'
            and pool = 'D+A+M' and weighting = 'survey' order by option"""
    ).fetchall()
    figure = report.figure("shares_climate_change")
    widths = [float(bar.get("width")) for bar in figure.findall(".//{*}rect[@height='12']")]
    diamonds = [path.get("d") for path in figure.findall(".//{*}path[@fill='#1d2630']")]
    scale = widths[0] / shares[0][0]
    for (simulated, real), width, diamond in zip(shares, widths, diamonds, strict=False):
        assert width == pytest.approx(simulated * scale, abs=0.5)
        assert float(diamond[1:].split()[0]) == pytest.approx(real * scale, abs=0.5)


def test_subgroups_show_size_real_and_simulated_shares(report, variation):
    subgroup, size, real, simulated = variation.run(
        """select
            subgroup, max(n), list(actual_share order by option), list(simulated order by option)
        from subgroup_shares
        where topic = 'gun_regulation' and predictor = 'mock' and weighting = 'survey'
            and variable = 'race'
        group by subgroup order by min(subgroup_position)"""
    ).fetchall()[0]
    written = [" / ".join(f"{100 * x:.0f}" for x in shares) for shares in (real, simulated)]
    assert report.table("subgroups_gun_regulation")[1][:5] == [
        "Race",
        subgroup,
        f"{size}",
        *written,
    ]


def test_tiny_subgroups_give_away_nobodys_answer(report, variation):
    assert variation.values("select min(n) from subgroup_shares") == [1]
    assert min(int(row["n"]) for row in report.records("subgroups_gun_regulation")) == 5
    assert min(int(row[2]) for row in report.table("subgroups_gun_regulation")[1:]) == 5


def test_a_question_without_real_answers_is_called_simulated(report, variation):
    [name] = [name for name in report.files("svg") if name.startswith("question")]
    [note] = variation.values("select distinct note from question_estimates")
    for text in " ".join(report.figure_texts(name)), report.page.find(id=f"table-{name}").text:
        assert "only simulated" in text
        assert note in text


def test_real_answers_put_corrected_shares_beside_the_humans_alone(variation):
    variation.run(
        """update question_estimates set
            estimate = 0.5, ci_low = 0.41, ci_high = 0.59, effective_n = 120, n_answers = 100,
            humans_estimate = 0.52, humans_ci_low = 0.42, humans_ci_high = 0.62,
            humans_effective_n = 100
        where subgroup_position < 2"""
    )
    variation.run("update question_estimates set note = 'Too few.' where estimate is null")
    report = variation.report()
    [name] = [name for name in report.files("csv") if name.startswith("question")]
    _, everyone, *_, last = report.table(name)
    assert everyone[-3:] == [
        "52.0% [42.0%, 62.0%]",
        "50.0% [41.0%, 59.0%]",
        "120 100 without the model",
    ]
    assert last[-3:] == ["\N{EN DASH}"] * 3
    assert ": Too few." in report.html
    assert "only simulated" not in report.html


def test_with_no_model_the_heatmaps_compare_baselines_and_say_so(variation):
    variation.drop_models()
    report = variation.report()
    assert "No language model" in report.caveats
    assert "logistic regression" in report.findings["Answer shares"][0]
    assert "table_7" in report.files("csv")
    assert "table_6" not in report.files("csv")
    for name in HEATMAPS:
        assert "not a language model" in report.figure_texts(name)[0]
        assert "logistic regression" in report.figure_texts(name)


def test_a_study_with_only_a_question_has_a_report(variation):
    for table in {*variation.having("predictor")} - {"question_estimates"}:
        variation.run(f"delete from {table}")
    report = variation.report()
    assert headings(report) == ["Findings", "Your questions", "Attrition", "Methods"]
    assert not report.findings
    assert "No predictor has been scored" in report.caveats


UNDEFINED = {
    "intervals": ["ci_low", "ci_high", "held_out_ci_low", "worth_people", "exaggeration"],
    "estimates": ["estimate", "gain", "ci_low", "ci_high", "held_out_estimate", "noise_floor"],
}


@pytest.mark.parametrize("columns", UNDEFINED.values(), ids=UNDEFINED)
def test_what_is_undefined_is_left_blank(variation, columns):
    for column in columns:
        for table in variation.having(column):
            variation.run(f"update {table} set {column} = null")
    variation.replace(["subgroup"], "None", "No children")
    variation.run("delete from provenance where subject = 'wording'")  # "None" is an ANES label.
    assert not re.search(r"\b(None|nan)\b", variation.report().html)


@pytest.mark.parametrize(
    ("column", "condition"),
    [
        ("topic", "= 'gun_regulation'"),
        ("predictor", "like '%calibrated'"),
        ("predictor", "in ('random_forest', 'logistic')"),
        ("pool", "= 'D+A+M'"),
    ],
)
def test_a_partial_study_reports_what_it_has(variation, column, condition):
    variation.delete(column, condition)
    report = variation.report()
    assert "mock" in report.findings["Worth in people"][0]
    assert "mock" in report.figure_texts("shares_climate_change")


def test_twenty_long_options_stay_inside_their_figures(variation):
    for table in {*variation.having("option_label")}:
        variation.run(
            f"""create or replace table {table} as
            select * exclude (k)
                replace (k as option, k || repeat(' long words', 9) as option_label)
            from {table}, range(1, 21) as numbers(k) where option = 1"""
        )
    report = variation.report()
    [question] = [name for name in report.files("svg") if name.startswith("question")]
    for name in "shares_climate_change", question:
        figure = report.figure(name)
        assert float(figure.get("width")) < 1000
        assert "20 long words" in " ".join(report.figure_texts(name))
        assert len(figure.findall(".//{*}rect[@height='12']")) % 20 == 0


def test_outdated_exports_go_and_a_users_files_stay(variation):
    before = variation.report()
    own = [before.folder / "report" / name for name in ("tables/mine.csv", "figures/shares_x.svg")]
    for path in own:
        path.write_text("mine")
    assert "table_6" in before.files("tex")
    variation.drop_models()
    after = variation.report()
    assert "table_6" not in after.files("tex")
    assert "like_for_like_gain_jsd" not in after.files("svg")
    assert [path.read_text() for path in own] == ["mine", "mine"]


def test_a_failed_export_leaves_the_last_page(variation, monkeypatch):
    def full_disk(*_):
        raise OSError("No space left on device")

    before = variation.report()
    variation.drop_models()
    monkeypatch.setattr(page, "replace_exports", full_disk)
    with pytest.raises(OSError, match="No space"):
        variation.report()
    assert (before.folder / "report.html").read_text() == before.html


def test_the_same_tables_in_another_order_give_the_same_page(report, variation):
    for table in variation.tables:
        variation.run(f"create or replace table {table} as from {table} order by hash(rowid)")
    assert variation.report().html == report.html
