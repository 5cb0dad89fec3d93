"""Writing report.html from the warehouse."""

from pathlib import Path

import duckdb
from jinja2 import Template

from anes_platform.storage.files import write_text

_PAGE = """<!doctype html>
<meta charset="utf-8">
<title>Report</title>
<h1>Mean Jensen-Shannon distance, probabilities averaged{{ ": synthetic data" if synthetic }}</h1>
<table>{% for row in rows %}<tr>{% for cell in row %}<td>{{ cell }}{% endfor %}{% endfor %}</table>
"""


def write_report(warehouse: duckdb.DuckDBPyConnection, folder: Path) -> None:
    rows = warehouse.sql(
        """select predictor, variables, round(avg(estimate), 3) from metrics
        where readout = 'expected' and weighting = 'none' and metric = 'jsd'
        group by all order by all"""
    ).fetchall()
    synthetic = warehouse.sql(
        "from provenance where name = 'is_synthetic' and lower(value) = 'true'"
    ).fetchall()
    page = Template(_PAGE, autoescape=True).render(rows=rows, synthetic=synthetic)
    write_text(folder / "report.html", page)
