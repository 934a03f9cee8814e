"""Conditions, rules and findings: the one representation of "these rows"."""

from assay.conditions.condition import Condition
from assay.conditions.finding import Finding, Findings
from assay.conditions.rule import Rule
from assay.conditions.ruleset import Decision, RuleSet

__all__ = ["Condition", "Decision", "Finding", "Findings", "Rule", "RuleSet"]
