"""Columns and rules."""

TYPES = {
    "Column": "data.column:Column",
    "Kind": "data.column:Kind",
    "Parsing": "data.parsing:Parsing",
    "Schema": "data.schema:Schema",
    "Matrix": "data.matrix:Matrix",
    "Condition": "conditions.condition:Condition",
    "Rule": "conditions.rule:Rule",
    "Decision": "conditions.ruleset:Decision",
    "RuleSet": "conditions.ruleset:RuleSet",
}
