"""What every clustering shares: how clusters are numbered, and how many there can be."""

from typing import Any

import numpy as np

from assay._runtime.arrays import Ints
from assay._runtime.errors import AssayError
from assay._runtime.parameters import check_count
from assay._runtime.words import counted
from assay.distance.search import locations
from assay.distance.space import Space

NOISE = -1


def renumbered(labels: Ints) -> Ints:
    """Labels from 0, in order of first appearance. Noise stays noise."""
    rows = len(labels)
    # The last place serves for noise.
    first = np.full(labels.max() + 2, rows)
    first[labels[::-1]] = np.arange(rows - 1, -1, -1)
    used = np.flatnonzero(first[:-1] < rows)
    numbers = np.full(len(first), NOISE)
    numbers[used[np.argsort(first[used])]] = np.arange(len(used))
    return numbers[labels]


def check_clusters(wanted: Any, space: Space) -> int:
    """The number of clusters, if the table has as many distinct rows."""
    count = check_count("the number of clusters", wanted)
    for rows in (min(space.rows, 10 * count), space.rows):
        if (distinct := len(locations(space.take(np.arange(rows)))[2])) >= count:
            return count
    found = "one sample (row)" if space.rows == 1 else counted(distinct, "distinct row")
    raise AssayError(f"cannot make {count:,} clusters from {found}. Ask for {distinct:,} at most.")
