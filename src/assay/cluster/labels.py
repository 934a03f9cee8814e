"""What every clustering shares: how clusters are numbered, and how many there can be."""

from typing import Any

import numpy as np

from assay._runtime.arrays import Ints
from assay._runtime.errors import AssayError
from assay._runtime.kernel import kernel
from assay._runtime.parameters import check_count
from assay._runtime.words import counted
from assay.distance.search import locations
from assay.distance.space import Space

NOISE = -1


def renumbered(labels: Ints) -> Ints:
    """Labels from 0, in order of first appearance. Noise stays noise."""
    return _renumber(np.ascontiguousarray(labels, np.int64), np.zeros(labels.max() + 1, np.int64))


@kernel
def _renumber(labels: Ints, ranks: Ints) -> Ints:
    numbers, seen = np.empty(len(labels), np.int64), 0
    for row, label in enumerate(labels):
        if label != NOISE and not ranks[label]:
            seen += 1
            ranks[label] = seen
        numbers[row] = NOISE if label == NOISE else ranks[label] - 1
    return numbers


def check_clusters(wanted: Any, space: Space) -> int:
    """The number of clusters, if the table has as many distinct rows."""
    count = check_count("the number of clusters", wanted)
    for rows in (min(space.rows, 10 * count), space.rows):
        if (distinct := len(locations(space.take(np.arange(rows)))[2])) >= count:
            return count
    found = "one sample (row)" if space.rows == 1 else counted(distinct, "distinct row")
    raise AssayError(f"cannot make {count:,} clusters from {found}. Ask for {distinct:,} at most.")
