"""Scores of models, from rows that they never saw."""
