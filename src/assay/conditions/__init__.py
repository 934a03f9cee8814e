"""Conditions, rules and findings: the one representation of "these rows"."""

from assay.conditions.condition import Condition
from assay.conditions.finding import Finding, Findings
from assay.conditions.rule import Rule

__all__ = ["Condition", "Finding", "Findings", "Rule"]
