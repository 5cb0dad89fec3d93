"""Predictors that learn from the training folds, or from nothing."""
