"""Measure how well a language model stands in for survey respondents."""
