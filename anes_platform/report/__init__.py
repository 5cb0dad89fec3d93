"""The report page, its figures and its exported tables."""
