"""Dividing work of unequal costs."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from assay._runtime.arrays import Ints
from assay._runtime.ragged import offsets_of


def bands(costs: Ints, most: int) -> Iterator[tuple[int, int]]:
    """Runs of places that cost about `most` each."""
    starts = np.flatnonzero(np.diff(offsets_of(costs)[:-1] // most, prepend=-1))
    return pairwise([*starts.tolist(), len(costs)])
