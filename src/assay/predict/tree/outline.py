"""A tree in words."""

from dataclasses import replace
from typing import NamedTuple

from assay._runtime.arrays import Ints, Mask
from assay._runtime.words import printable, rounded
from assay.conditions.condition import Condition
from assay.conditions.ruleset import Decision
from assay.data import Column, Kind
from assay.predict.tree.branches import Region, regions
from assay.predict.tree.nodes import Tree

DEFAULT_BRANCH = "A value that no branch names, missing ones included, follows the branch with the most rows."
_FEW_LEVELS = 2


class Line(NamedTuple):
    """A node: the `test` that leads to it from its parent, and what it would decide as a leaf."""

    node: int
    parent: int
    depth: int
    test: Condition | None
    decision: Decision
    leaf: bool


def branch_tests(
    tree: Tree, columns: tuple[Column, ...], largest: Ints, had_gaps: Mask
) -> dict[int, Condition]:
    """The test that leads to each node but the root, less what `DEFAULT_BRANCH` says."""
    tests: dict[int, Condition] = {}
    for node in map(int, tree.ways.nonzero()[0]):
        column = columns[tree.column[node]]
        seen, exact = (regions(tree, node, column, exact=exact) for exact in (False, True))
        for branch, child in enumerate(tree.children(node)):
            region = _shorter(seen[branch], exact[branch], branch == largest[node])
            (test,) = replace(region, gaps=region.gaps and bool(had_gaps[node])).conditions()
            tests[child] = _as_ranks(test, branch) if column.kind == Kind.ORDINAL else test
    return tests


def _shorter(seen: Region, exact: Region, largest: bool) -> Region:
    """A list of the levels, or of the other branches' where that is needed or much shorter."""
    if not (exact.open and exact.column.categorical):
        return seen
    long = seen.column.kind != Kind.ORDINAL and len(seen.levels) > max(_FEW_LEVELS, len(exact.levels))
    return exact if long or not largest else seen


def _as_ranks(test: Condition, branch: int) -> Condition:
    if test.operator != "in" or len(test.values) <= 2:
        return test
    last_below = len(test.column.levels) - len(test.values) - 1 if branch else len(test.values) - 1
    return replace(test, operator=">" if branch else "<=", values=(test.column.levels[last_below],))


def indented(lines: list[Line]) -> list[str]:
    """The tree as text, with a line for each branch."""
    if len(lines) == 1:
        return [printable(f"Every row: {lines[0].decision.outcome} ({lines[0].decision.record})")]
    last_child = {line.parent: line.node for line in lines}
    margins, text = {0: ""}, []
    for line in lines[1:]:
        last, decision = last_child[line.parent] == line.node, line.decision
        margins[line.node] = margins[line.parent] + ("   " if last else "│  ")
        ending = f": {decision.outcome} ({decision.record})" if line.leaf else f" ({_size(decision.rows)})"
        text.append(printable(f"{margins[line.parent]}{'└─ ' if last else '├─ '}{line.test}{ending}"))
    return [*text, DEFAULT_BRANCH]


def _size(rows: float) -> str:
    return f"{rounded(rows)} rows"
