"""Dagster definitions. No other package imports Dagster."""
