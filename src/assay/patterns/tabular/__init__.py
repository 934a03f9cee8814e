"""Tested rules in tables: the drivers of a target, and associations between columns."""
