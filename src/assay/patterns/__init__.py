"""Patterns: the subgroups of a table."""

from assay.patterns.tabular.drivers import subgroups

__all__ = ["subgroups"]
