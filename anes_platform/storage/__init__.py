"""A study's files: cells, the answer cache, dbt builds and the published warehouse."""
