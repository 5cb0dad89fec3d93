"""The warehouse as the report reads it: rows, and what the study holds."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import duckdb

Row = dict[str, Any]

FOREST = "random_forest"
BASELINES = (FOREST, "logistic", "marginal", "constant", "random")
# Rows on which predictors are comparable: under `expected`, F1 and V reward overconfidence.
LIKE_FOR_LIKE = """(
    (readout = 'expected' and metric in ('jsd', 'log_loss', 'brier'))
    or (readout = 'mode' and metric in ('f1', 'cramers_v'))
)"""
AS_IN_THE_PAPER = """(
    readout = 'paper' and weighting = 'none' and metric in ('f1', 'jsd', 'cramers_v')
)"""
METRICS = ("jsd", "log_loss", "brier", "f1", "cramers_v")
PAPER_METRICS = ("f1", "jsd", "cramers_v")


def grouped(rows: Iterable[Row], *columns: str) -> dict[Any, list[Row]]:
    """Rows by the value of one column, or by a tuple of several, in order of appearance."""
    groups = defaultdict(list)
    for row in rows:
        key = tuple(row[column] for column in columns)
        groups[key if len(columns) > 1 else key[0]].append(row)
    return dict(groups)


def calibrated(model: str) -> str:
    return f"{model}_calibrated"


class Results:
    def __init__(self, warehouse: duckdb.DuckDBPyConnection) -> None:
        self._warehouse = warehouse

    def rows(self, query: str, *parameters: object) -> list[Row]:
        cursor = self._warehouse.execute(query, parameters)
        columns = [column[0] for column in cursor.description]
        return [dict(zip(columns, row, strict=True)) for row in cursor.fetchall()]

    def values(self, query: str) -> list[Any]:
        return [row[0] for row in self._warehouse.execute(query).fetchall()]

    def in_order(self, rows: Iterable[Row], *columns: str) -> list[Row]:
        """Sorted by topic, pool, predictor and the like as the study lists them, not by name."""
        ranks = [(column, self._ranks[column]) for column in columns]
        return sorted(rows, key=lambda row: [rank.get(row[name], -1) for name, rank in ranks])

    def of_models(self, rows: Iterable[Row]) -> list[Row]:
        return [row for row in rows if row["predictor"] in self.models]

    @cached_property
    def _ranks(self) -> dict[str, dict[str, int]]:
        orders = {
            "topic": self.topics,
            "variable": self.variables,
            "pool": self.pools,
            "predictor": self.predictors,
            "opponent": [*BASELINES, *self.models],
            "metric": METRICS,
        }
        return {name: {key: n for n, key in enumerate(keys)} for name, keys in orders.items()}

    @cached_property
    def provenance(self) -> list[Row]:
        return self.rows("select subject, name, value from provenance order by all")

    def fact(self, subject: str, name: str) -> str | None:
        return self._facts.get((subject, name))

    @cached_property
    def _facts(self) -> dict[tuple[str, str], str]:
        return {(row["subject"], row["name"]): row["value"] for row in self.provenance}

    @property
    def is_synthetic(self) -> bool:
        return self.fact("data", "is_synthetic") == "true"

    @cached_property
    def topics(self) -> list[str]:
        return self.values("select variable from variables where is_topic order by position")

    @cached_property
    def variables(self) -> list[str]:
        return self.values("select variable from variables where not is_topic order by position")

    @cached_property
    def pools(self) -> list[str]:
        """The scored pools, from the fewest groups to the most."""
        return self.values(
            """select pool from (select distinct pool from metrics)
            join (select variable_group, min(position) as start from variables group by all)
                on list_contains(string_split(pool, '+'), variable_group)
            group by pool order by count(*), list(start order by start), pool"""
        )

    @cached_property
    def models(self) -> list[str]:
        """The language models that have been scored."""
        scored = self.values("select distinct predictor from metrics order by all")
        others = {*BASELINES, *map(calibrated, scored)}
        return [name for name in scored if name not in others]

    @cached_property
    def predictors(self) -> list[str]:
        return [*(name for model in self.models for name in (model, calibrated(model))), *BASELINES]

    @cached_property
    def weighting(self) -> str:
        """The weighting in which shares are shown: the survey's, where there is one."""
        weighted = self.values("select 1 from metrics where weighting = 'survey' limit 1")
        return "survey" if weighted else "none"

    @cached_property
    def sample_sizes(self) -> dict[str, int]:
        """How many respondents each scored topic has."""
        rows = self.rows("select topic, max(n) as n from metrics group by topic")
        return {row["topic"]: row["n"] for row in rows}

    def on_shown_pools(self, table: str, columns: str, condition: str) -> list[Row]:
        """Rows for one pool per topic, the largest of those that the most predictors have."""
        rows = self.rows(
            f"""with shown as (
                select topic, pool as shown_pool from metrics where variables = 'all'
                group by topic, pool
                qualify row_number() over (
                    partition by topic
                    order by count(distinct predictor) desc, len(string_split(pool, '+')) desc, pool
                ) = 1
            )
            select topic, shown_pool as pool, predictor, {columns}
            from {table} join shown using (topic)
            where ({condition})
                and (predictor = 'marginal' or (variables = 'all' and pool = shown_pool))
            order by all"""
        )
        return self.in_order(rows, "topic", "predictor")
