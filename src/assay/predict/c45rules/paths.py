"""The paths of a tree as lists of tests, and the rows that pass each test."""

from collections.abc import Iterable
from dataclasses import replace
from functools import reduce
from operator import and_
from typing import NamedTuple

import numpy as np

from assay._runtime.arrays import Ints, Words
from assay._runtime.bitsets import pack
from assay._runtime.lazy import lazy
from assay.conditions.rule import Rule
from assay.data import Matrix
from assay.predict.tree import DecisionTree
from assay.predict.tree.branches import Region, regions


class Paths(NamedTuple):
    """The distinct tests; and for each leaf, its class and the positions among them of those on its path."""

    tests: list[Region]
    leaves: list[tuple[int, list[int]]]


def leaf_paths(model: DecisionTree, most: int) -> Paths:
    """The paths to the `most` largest leaves of a tree whose classes are positions."""
    paths, numbers = _tests_by_leaf(model), dict[Region, int]()
    largest = sorted(paths, key=model.rows_.__getitem__, reverse=True)[:most]
    labels = model.classes_[model.probabilities_.argmax(axis=1)].astype(int).tolist()
    leaves = [
        (labels[leaf], [numbers.setdefault(test, len(numbers)) for test in paths[leaf].values()])
        for leaf in sorted(largest)
        if paths[leaf]
    ]
    return Paths(list(numbers), leaves)


def _tests_by_leaf(model: DecisionTree) -> dict[int, dict[tuple[int, int], Region]]:
    """A path keeps one test of a column of categories, and one bound on each side of a number.

    A test takes missing values only where the tree learned to send them that way.
    """
    tree, paths = model.tree_, {0: dict[tuple[int, int], Region]()}
    for node in map(int, tree.ways.nonzero()[0]):
        path, position = paths.pop(node), int(tree.column[node])
        column = model.columns_[position]
        for branch, region in enumerate(regions(tree, node, column)):
            place = (position, 0 if column.categorical else branch)
            test = region & path[place] if place in path else region
            if test.gaps and not model.had_gaps_[node]:
                test = replace(test, gaps=False)
            paths[int(tree.first_child[node]) + branch] = path | {place: test}
    return paths


def as_rule(tests: Iterable[Region]) -> Rule:
    """The rule that a row meets if it passes all the tests."""
    by_column: dict[str, list[Region]] = {}
    for test in tests:
        by_column.setdefault(test.column.name, []).append(test)
    return Rule(
        tuple(one for group in by_column.values() for one in reduce(and_, group).plain().conditions())
    )


class Passes:
    """The rows of a table that pass a test."""

    def __init__(self, matrix: Matrix) -> None:
        self.matrix = matrix

    def __call__(self, test: Region) -> Words:
        name = test.column.name
        if test.column.categorical:
            taken = np.full(len(test.column.levels) + 1, test.open)
            taken[[*test.levels, -1]] = [not test.open] * len(test.levels) + [test.gaps]
            return pack(taken.take(self._codes[name]))
        values = self.matrix[name]
        fails = values > test.high if test.low == -np.inf else values <= test.low
        return pack(~fails) if test.gaps else pack(~fails) & self._present[name]

    @lazy
    def _codes(self) -> dict[str, Ints]:
        labelled = (column for column in self.matrix.columns if column.categorical)
        return {
            one.name: np.fmin(self.matrix[one.name], len(one.levels)).astype(np.int64) for one in labelled
        }

    @lazy
    def _present(self) -> dict[str, Words]:
        return {one.name: pack(~np.isnan(self.matrix[one.name])) for one in self.matrix.columns}
