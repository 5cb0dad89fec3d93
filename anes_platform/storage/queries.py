"""Users' SQL on the published results. It imports little, so that it answers at once."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import duckdb

from anes_platform.errors import UserError
from anes_platform.storage.warehouse import Warehouse


@contextmanager
def query(
    study: Path, statement: str, parameters: Sequence[object] = ()
) -> Iterator[duckdb.DuckDBPyConnection]:
    with Warehouse(study.expanduser().resolve()).connect() as connection:
        try:
            if not connection.extract_statements(statement):
                raise UserError("The query is empty. Try `show tables`.")
            yield connection.execute(statement, parameters or None)
        except duckdb.Error as error:
            raise UserError(str(error)) from None


def is_synthetic(study: Path) -> bool:
    fact = "select value::boolean from provenance where subject = 'data' and name = 'is_synthetic'"
    with query(study, fact) as result:
        return result.fetchall() == [(True,)]
