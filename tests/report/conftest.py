import csv
from xml.etree import ElementTree

import duckdb
import pytest
from bs4 import BeautifulSoup

from anes_platform.report.page import write_report
from anes_platform.storage.warehouse import Warehouse

LARGE_TABLES = {"predictions", "responses", "folds"}


class Report:
    """A written report, read back with parsers of other people's making."""

    def __init__(self, folder):
        self.folder = folder
        self.html = (folder / "report.html").read_text("utf-8")
        self.page = BeautifulSoup(self.html, "html.parser")
        self.caveats = self.page.aside.get_text(" ")
        self.findings = {
            article.h3.text: (article.p.text, [line.text for line in article("li")])
            for article in self.page("article")
        }

    def files(self, suffix):
        return {path.stem: path for path in self.folder.glob(f"report/*/*.{suffix}")}

    def records(self, name):
        with self.files("csv")[name].open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))

    def table(self, name):
        rows = self.page.find(id=f"table-{name}")("tr")
        return [[cell.text for cell in row(["th", "td"])] for row in rows]

    def figure(self, name):
        return ElementTree.parse(self.files("svg")[name]).getroot()

    def figure_texts(self, name):
        return [element.text for element in self.figure(name).findall(".//{*}text")]


class Variation:
    """A finished study's tables in memory, to be changed by SQL."""

    def __init__(self, source, folder):
        self.folder = folder
        self.database = duckdb.connect()
        self.database.execute(f"attach '{source}' as source (read_only)")
        names = self.values("select table_name from duckdb_tables() where database_name = 'source'")
        self.tables = sorted(set(names) - LARGE_TABLES)
        for table in self.tables:
            self.run(f"create table {table} as from source.{table}")
        self.run("detach source")

    def run(self, statement, *parameters):
        return self.database.execute(statement, parameters)

    def values(self, query):
        return [row[0] for row in self.run(query).fetchall()]

    def having(self, column):
        return self.values(
            f"""select table_name from duckdb_columns()
            where database_name = 'memory' and column_name = '{column}'"""
        )

    def delete(self, column, condition):
        for table in self.having(column):
            self.run(f"delete from {table} where {column} {condition}")

    def replace(self, columns, old, new):
        for column in columns:
            for table in self.having(column):
                self.run(f"update {table} set {column} = replace({column}, ?, ?)", old, new)

    def set_fact(self, subject, name, value):
        self.run("delete from provenance where subject = ? and name = ?", subject, name)
        self.run(
            "insert into provenance (subject, name, value) values (?, ?, ?)", subject, name, value
        )

    def drop_models(self):
        self.delete("predictor", "similar to '(mock|other).*'")

    def report(self):
        write_report(self.database, self.folder)
        return Report(self.folder)


@pytest.fixture
def variation(finished_study, tmp_path):
    return Variation(Warehouse(finished_study).latest().pristine, tmp_path)


@pytest.fixture(scope="session")
def report(finished_study, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    with Warehouse(finished_study).connect() as warehouse:
        write_report(warehouse, folder)
    return Report(folder)
