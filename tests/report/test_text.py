"""Users' text stays text in every format."""

import shutil
import subprocess

import pytest

from anes_platform.report.charts import text_width, wrap
from anes_platform.report.exports import file_stem

MARKUP = '=<i>"a"</i> {b} $5 & 9% #_~^\\'


def rename(variation, text):
    variation.replace(["predictor", "opponent"], "mock", text)
    variation.replace(["topic", "variable"], "gun_regulation", f"[{text}")
    variation.replace(["option_label"], "A lot", text)
    variation.replace(["subgroup"], "Male", text)
    variation.replace(["question"], "four-day", text)
    variation.set_fact("data", "codebook", text)
    return variation.report()


@pytest.mark.parametrize("text", [MARKUP, "=賛成 موافق {{ 7 * 7 }}"])
def test_markup_stays_text(variation, text):
    report = rename(variation, text)
    assert not report.page.select("i, b")
    assert text in report.findings["Answer shares"][0]
    assert report.table("audit")[1][0] == text
    assert text in report.figure_texts("shares_climate_change")
    assert all(not report.figure(name).findall(".//{*}i") for name in report.files("svg"))
    assert report.records("audit")[0]["predictor"] == f"'{text}"
    cells = {
        v for name in report.files("csv") for row in report.records(name) for v in row.values()
    }
    assert not [cell for cell in cells if cell.startswith("=")]


def test_control_characters_break_no_figure(variation):
    variation.replace(["option_label"], "A lot", "A\x08lot")
    assert "A lot" in variation.report().figure_texts("shares_climate_change")


def test_latex_escapes_every_special_character(variation):
    expected = (
        r'=\textless{}i\textgreater{}"a"\textless{}/i\textgreater{} \{b\} \$5 \& 9\% \#\_'
        r"\textasciitilde{}\textasciicircum{}\textbackslash{} & Climate change"
    )
    assert expected in rename(variation, MARKUP).files("tex")["audit"].read_text()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_every_table_compiles(variation, tmp_path):
    tables = [rf"\input{{{path}}}" for path in rename(variation, MARKUP).files("tex").values()]
    preamble = r"\documentclass{article}\usepackage{booktabs,longtable}\begin{document}"
    (tmp_path / "all.tex").write_text("\n".join([preamble, *tables, r"\end{document}"]))
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "all.tex"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert result.returncode == 0, result.stdout[-2000:]


def test_names_give_distinct_plain_file_names():
    names = ["guns", "Guns", "a/b", "a b", "a_b", "銃", "税", "x" * 300, "x" * 301]
    stems = [file_stem(name) for name in names]
    assert len({stem.lower() for stem in stems}) == len(names)
    assert all(stem.replace("_", "").isalnum() and len(stem) < 50 for stem in stems)
    assert stems[0] == "guns"


@pytest.mark.parametrize("text", ["Should be allowed to form civil unions " * 3, "賛成" * 40])
def test_long_labels_wrap_and_lose_nothing(text):
    lines = wrap(text, 200)
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")
    assert max(map(text_width, lines)) <= 200
