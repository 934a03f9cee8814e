"""A column in order, reduced to the places where the class changes."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from assay._runtime.arrays import Floats, Int32s, Ints
from assay._runtime.kernel import kernel
from assay.splits.edges import midpoints

_FEW_CLASSES = 6


class Runs(NamedTuple):
    """The sorted `values`, with neighbours of one class joined.

    A cut after run k would lie below `values[places[k]]`. The place is 0 where no cut may lie.
    """

    values: Floats
    labels: Ints
    weights: Floats
    places: Ints

    @classmethod
    def of(cls, values: Floats, classes: Floats, weights: Floats | None = None) -> "Runs":
        """The runs of the rows that have a value, a class and a weight."""
        known = np.isfinite(values) & (classes >= 0) & (True if weights is None else weights > 0)
        if not known.all():
            return cls.of(values[known], classes[known], None if weights is None else weights[known])
        count = int(classes.max(initial=0)) + 1
        if weights is None and count <= _FEW_CLASSES:
            ordered, labels = _sorted_by_merging(values, classes, count)
        else:
            order = np.argsort(values)
            ordered, labels = values[order].astype(np.float64), classes.astype(np.int32)[order]
            weights = None if weights is None else weights[order]
        return cls(
            ordered, *_join(ordered, labels, np.empty(0) if weights is None else weights.astype(np.float64))
        )

    def cut(self, at: int) -> float:
        """The value midway between a run and the next."""
        place = self.places[at]
        return float(midpoints(self.values[place - 1], self.values[place]))

    def halves(self, at: int) -> tuple["Runs", "Runs"]:
        """The runs on each side of a cut."""
        return (
            Runs(self.values, self.labels[: at + 1], self.weights[: at + 1], self.places[:at]),
            Runs(self.values, self.labels[at + 1 :], self.weights[at + 1 :], self.places[at + 1 :]),
        )


def _sorted_by_merging(values: Floats, classes: Floats, count: int) -> tuple[Floats, Int32s]:
    """Sorting values is several times quicker than finding their order, so each class is sorted alone."""
    values, classes = (np.require(one, np.float64, ["C", "W"]) for one in (values, classes))
    grouped, starts = _by_class(values, classes, count)
    for start, end in pairwise(starts):
        grouped[start:end].sort()
    return _merge(grouped, starts)


@kernel
def _by_class(values: Floats, classes: Floats, count: int) -> tuple[Floats, Ints]:
    """The values class by class, and where each class starts. An infinity closes each one."""
    starts = np.zeros(count + 1, np.int64)
    for label in classes:
        starts[int(label) + 1] += 1
    grouped, places = np.empty(len(values) + count), np.empty(count, np.int64)
    for label in range(count):
        starts[label + 1] += starts[label] + 1
        places[label], grouped[starts[label + 1] - 1] = starts[label], np.inf
    for row in range(len(values)):
        label = int(classes[row])
        grouped[places[label]] = values[row]
        places[label] += 1
    return grouped, starts


@kernel
def _merge(grouped: Floats, starts: Ints) -> tuple[Floats, Int32s]:
    count, places = len(starts) - 1, starts.copy()
    values, labels = np.empty(len(grouped) - count), np.empty(len(grouped) - count, np.int32)
    for row in range(len(values)):
        least, lowest = 0, grouped[places[0]]
        for label in range(1, count):
            head = grouped[places[label]]
            least += (label - least) * (head < lowest)
            lowest = min(lowest, head)
        values[row], labels[row] = lowest, least
        places[least] += 1
    return values, labels


@kernel
def _join(values: Floats, labels: Int32s, weights: Floats) -> tuple[Ints, Floats, Ints]:
    """The best cut lies neither inside a tie nor between two values that have one and the same class."""
    rows = len(values)
    run_labels, sizes, places = np.empty(rows, np.int64), np.empty(rows), np.empty(rows, np.int64)
    run, size, was_mixed, start = 0, 0.0, False, 0
    while start < rows:
        end, is_mixed = start + 1, False
        while end < rows and values[end] == values[start]:
            is_mixed |= labels[end] != labels[start]
            end += 1
        for row in range(start, end):
            # Written for every row, and kept only if the run ends: a branch would be mispredicted.
            before = max(row - 1, 0)
            places[run] = row * (row == start)
            is_over = (labels[row] != labels[before]) | ((row == start) & (is_mixed | was_mixed) & (row > 0))
            run += is_over
            size = size * (not is_over) + (weights[row] if len(weights) else 1.0)
            run_labels[run], sizes[run] = labels[row], size
        start, was_mixed = end, is_mixed
    return run_labels[: run + (rows > 0)], sizes[: run + (rows > 0)], places[:run]
