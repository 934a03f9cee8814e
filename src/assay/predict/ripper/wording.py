"""From tests on codes to conditions that a person can read."""

import numpy as np

from assay._runtime.arrays import Floats, Int32s
from assay.conditions.condition import Condition, Operator
from assay.conditions.contains import in_own_terms
from assay.conditions.rule import Rule
from assay.data import Column
from assay.predict.ripper import scan
from assay.predict.ripper.cover import Tests
from assay.predict.ripper.grid import Grid, Test
from assay.splits.thresholds import short_threshold

_WIDE = 0.02
_OPERATORS: dict[int, Operator] = {
    scan.AT_MOST: "<=",
    scan.OVER: ">",
    scan.IS: "in",
    scan.IS_NOT: "not in",
    scan.MISSING: "missing",
    scan.PRESENT: "present",
}


def tidied(grid: Grid, tests: Tests, rows: Int32s) -> Tests:
    """Tests that pass the same `rows`, with none idle and each threshold a short number inside its gap."""
    for at in reversed(range(len(tests))):
        test, others = tests[at], tests[:at] + tests[at + 1 :]
        judged = grid.meeting(others, rows)
        if others and len(grid.meeting((test,), judged)) == len(judged):
            tests = others
        elif test.operator <= scan.OVER and grid.columns[test.column].continuous:
            cut = _central(grid.columns[test.column], grid.values[test.column, judged], test.value)
            tests = (*tests[:at], test._replace(value=cut), *tests[at + 1 :])
    return tests


def rule_of(columns: tuple[Column, ...], tests: Tests) -> Rule:
    """The rule of some tests. The levels that it allows or excludes in one column make one condition."""
    groups: dict[tuple[int, int], list[Test]] = {}
    for test in tests:
        groups.setdefault((test.column, test.operator), []).append(test)
    return Rule(
        tuple(_condition(columns[column], operator, group) for (column, operator), group in groups.items())
    )


def _condition(column: Column, operator: int, tests: list[Test]) -> Condition:
    values = (
        () if operator >= scan.MISSING else tuple(column.to_value(test.value) for test in sorted(set(tests)))
    )
    return in_own_terms(Condition(column, _OPERATORS[operator], values))


def _central(column: Column, values: Floats, cut: float) -> float:
    """A short threshold in the gap around `cut`; in its middle half, if it is wide enough to matter."""
    low = float(np.max(values, where=values <= cut, initial=-np.inf))
    high = float(np.min(values, where=values > cut, initial=np.inf))
    if np.isinf([low, high]).any():
        return cut
    inner = low + (high - low) / 4, high - (high - low) / 4
    wide = high - low > _WIDE * (np.nanmax(values) - np.nanmin(values)) and inner[0] < inner[1]
    return short_threshold(column, *inner if wide else (low, high))
