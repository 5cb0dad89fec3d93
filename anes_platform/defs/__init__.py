"""Dagster definitions. No other package imports Dagster."""

import warnings

import dagster as dg

# Dagster's version is capped, so its notices about features that may change concern no user.
warnings.filterwarnings("ignore", category=dg.BetaWarning)
