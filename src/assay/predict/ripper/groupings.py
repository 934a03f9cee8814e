"""Groups of levels, for columns with so many that no one level can pay for a rule.

A tree of the column alone finds them, as it already prices a grouping against chance. The rules then
see one more column, which holds each row's group.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from assay._estimator.dense import MOST_LEVELS
from assay._estimator.supervised import Training
from assay._runtime.arrays import Floats
from assay.data import Kind, Matrix
from assay.predict.ripper import scan
from assay.predict.ripper.cover import Tests
from assay.predict.ripper.grid import Test
from assay.predict.tree.classifier import MOST_CLASSES, DecisionTree


class Grouping(NamedTuple):
    """The position of a column, and the group of each of its levels; NaN for one that no row has."""

    column: int
    groups: Floats


def level_groupings(training: Training) -> list[Grouping]:
    """A grouping of each column of many levels that tells the classes apart."""
    if training.target.max() >= MOST_CLASSES:
        return []
    found = (
        _grouping(position, training)
        for position, column in enumerate(training.matrix.columns)
        if column.kind == Kind.NOMINAL and len(column.levels) > MOST_LEVELS
    )
    return [one for one in found if (one.groups > 0).any()]


def with_groups(matrix: Matrix, groupings: list[Grouping]) -> Matrix:
    """The table with one more column for each grouping."""
    if not groupings:
        return matrix
    columns = (
        replace(matrix.columns[column], levels=tuple(range(1 + int(np.nanmax(groups)))))
        for column, groups in groupings
    )
    values = [
        np.append(groups, np.nan)[np.fmax(matrix.values[column], -1).astype(np.int64)]
        for column, groups in groupings
    ]
    return Matrix((*matrix.columns, *columns), np.vstack([matrix.values, *values]))


def ungrouped(tests: Tests, groupings: list[Grouping], width: int) -> Tests:
    """The tests on the table's own `width` columns, with a test for each level of a group."""
    return tuple(
        own
        for test in tests
        for own in ([test] if test.column < width else _members(test, groupings[test.column - width]))
    )


def _grouping(position: int, training: Training) -> Grouping:
    matrix, target, weights = training
    alone = Matrix((matrix.columns[position],), matrix.values[position : position + 1])
    leaves = DecisionTree().fit(alone, target, weights).apply(alone)
    known, groups = alone.values[0] >= 0, np.full(len(alone.columns[0].levels), np.nan)
    groups[alone.values[0, known].astype(np.int64)] = np.unique(leaves[known], return_inverse=True)[1]
    return Grouping(position, groups)


def _members(test: Test, grouping: Grouping) -> list[Test]:
    levels = [0] if test.operator >= scan.MISSING else np.flatnonzero(grouping.groups == test.value).tolist()
    return [Test(grouping.column, test.operator, float(level)) for level in levels]
