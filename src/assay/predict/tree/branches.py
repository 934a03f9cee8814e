"""The branches of a tree as conditions."""

import math
from dataclasses import dataclass, replace

from assay._runtime.arrays import Mask
from assay.conditions.condition import Condition, Operator
from assay.conditions.contains import in_own_terms
from assay.conditions.rule import Rule
from assay.data import Column, Kind
from assay.predict.tree.nodes import Tree


@dataclass(frozen=True)
class Region:
    """Some of a column's values: those over `low` and at most `high`, and the missing ones if `gaps`.

    Of categories it holds the codes in `levels`; or, if it is `open`, all but those, unseen ones too.
    """

    column: Column
    gaps: bool = True
    low: float = -math.inf
    high: float = math.inf
    levels: frozenset[int] = frozenset()
    open: bool = True

    def __hash__(self) -> int:
        # A column is slow to hash, and its name tells it from the table's others.
        return hash((self.column.name, self.gaps, self.low, self.high, self.levels))

    def __and__(self, other: "Region") -> "Region":
        if self.open == other.open:
            levels = self.levels | other.levels if self.open else self.levels & other.levels
        else:
            levels = other.levels - self.levels if self.open else self.levels - other.levels
        low, high = max(self.low, other.low), min(self.high, other.high)
        return Region(self.column, self.gaps and other.gaps, low, high, levels, self.open and other.open)

    def plain(self) -> "Region":
        """The same known values, listed, if that is no longer than listing the others."""
        if not (self.open and 0 < len(self.column.levels) <= 2 * len(self.levels)):
            return self
        return replace(self, levels=frozenset(range(len(self.column.levels))) - self.levels, open=False)

    def conditions(self) -> tuple[Condition, ...]:
        """The fewest conditions that select exactly these values."""
        column = self.column
        if self.low >= self.high or not (self.open or self.levels):
            return (Condition(column, "missing"),)
        tests: list[tuple[Operator, list[float]]] = [
            (">", [self.low] if self.low > -math.inf else []),
            ("<=", [self.high] if self.high < math.inf else []),
            ("not in" if self.open else "in", sorted(self.levels)),
        ]
        found = tuple(
            in_own_terms(Condition(column, operator, tuple(map(column.to_value, codes)), self.gaps))
            for operator, codes in tests
            if codes
        )
        return found or (() if self.gaps else (Condition(column, "present"),))


def regions(tree: Tree, node: int, column: Column, *, exact: bool = True) -> list[Region]:
    """The values that take each branch of a node. Unless `exact`, unseen levels take none."""
    gaps = [branch == int(tree.gap_branch[node]) for branch in range(tree.ways[node])]
    threshold = float(tree.threshold[node])
    if not column.categorical:
        return [Region(column, gaps[0], high=threshold), Region(column, gaps[1], low=threshold)]
    groups: list[set[int]] = [set() for _ in gaps]
    if column.kind == Kind.ORDINAL:
        for code in range(len(column.levels)):
            groups[code > threshold].add(code)
    listing = slice(tree.level_start[node], tree.level_stop[node])
    for code, branch in zip(
        tree.levels[listing].tolist(), tree.level_branches[listing].tolist(), strict=True
    ):
        groups[branch].add(code)
    found = [
        Region(column, gap, levels=frozenset(group), open=False)
        for gap, group in zip(gaps, groups, strict=True)
    ]
    if exact:
        other = int(tree.other_branch[node])
        found[other] = Region(column, gaps[other], levels=frozenset().union(*groups) - groups[other])
    return found


def leaf_rules(tree: Tree, columns: tuple[Column, ...], had_gaps: Mask | None = None) -> dict[int, Rule]:
    """The rule of each leaf, in the order of printing, with its tests of one column merged.

    Given the nodes that `had_gaps` in training, the rules are plainer, and hold only for rows like those.
    """
    paths: dict[int, dict[int, tuple[Region, tuple[Condition, ...]]]] = {0: {}}
    rules = {}
    for node, _ in tree.walk():
        path, position = paths.pop(node), int(tree.column[node])
        if not tree.ways[node]:
            rules[node] = Rule(
                tuple(condition for _, conditions in path.values() for condition in conditions)
            )
            continue
        for child, region in zip(tree.children(node), regions(tree, node, columns[position]), strict=True):
            merged = path[position][0] & region if position in path else region
            if had_gaps is not None:
                merged = replace(merged.plain(), gaps=merged.gaps and bool(had_gaps[node]))
            paths[child] = path | {position: (merged, merged.conditions())}
    return rules
