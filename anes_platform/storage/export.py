"""Copying dbt's public tables, with their descriptions, into a file that any DuckDB can open."""

from pathlib import Path

import duckdb

from anes_platform.storage.dbt import manifest

# DuckDB 1.x can't open the format that 2.0 writes by default.
STORAGE_VERSION = "v1.2.0"
SYNTHETIC = "SYNTHETIC DATA: nobody here is a real respondent."


def quoted(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def export(built: Path, target: Path, is_synthetic: bool) -> None:
    nodes = manifest()["nodes"].values()
    public = [n for n in nodes if n["resource_type"] == "model" and n["schema"] == "main"]
    with duckdb.connect() as connection:
        connection.execute(f"attach {quoted(built)} as built (read_only)")
        options = f"type duckdb, storage_version {quoted(STORAGE_VERSION)}"
        connection.execute(f"attach {quoted(target)} as published ({options})")
        connection.begin()
        for model in public:
            table, description = f'published."{model["name"]}"', model["description"]
            comments = {name: column["description"] for name, column in model["columns"].items()}
            columns = "*"
            if is_synthetic:
                columns, description = "*, true as is_synthetic", f"{SYNTHETIC} {description}"
                comments["is_synthetic"] = SYNTHETIC
            connection.execute(
                f'create table {table} as select {columns} from built."{model["name"]}"'
            )
            connection.execute(f"comment on table {table} is {quoted(description)}")
            for name, comment in comments.items():
                connection.execute(f'comment on column {table}."{name}" is {quoted(comment)}')
        connection.commit()
        connection.execute("checkpoint published")
