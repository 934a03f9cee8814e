"""The order in which Eclat finds itemsets, worked out from their counts.

Ties among itemsets and rules fall in that order, so with it an answer is the one in memory, row for row.
"""

import numpy as np
import polars as pl

from assay._runtime.arrays import Ints
from assay._runtime.ragged import Codes
from assay.patterns.association.lattice import Lattice
from assay.patterns.levels import Level

_ROWS_AT_ONCE = 100_000
_SETTLED = np.iinfo(np.int64).max


def as_found(level: Level, lattice: Lattice, ranks: Ints) -> Level:
    """The level in Eclat's order. `lattice` has its subsets, and `ranks` numbers items from the rarest."""
    if len(level.counts) < 2:
        return level
    blocks = np.array_split(level.table, len(level.counts) // _ROWS_AT_ONCE + 1)
    paths = np.vstack([_paths(block, lattice, ranks) for block in blocks])
    # The itemsets of one node differ in their perfect extensions, which are chosen from the last.
    keys = pl.DataFrame({str(place): key for place, key in enumerate([*paths.T, *level.table.T[::-1]])})
    return level.where(keys.select(pl.arg_sort_by(keys.columns)).to_series().to_numpy())


def _paths(table: Codes, lattice: Lattice, ranks: Ints) -> Ints:
    """The extensions that lead to each itemset, as count << 32 | rank; 0 past the end of a path."""
    paths, items = np.zeros(table.shape, np.int64), np.zeros_like(table)
    left, counts = np.ones(table.shape, np.bool_), np.full(len(table), lattice.size)
    for depth in range(table.shape[1]):
        rows, places = np.nonzero(left)
        tried = np.column_stack([items[rows, :depth], table[rows, places]])
        extended = lattice.levels[depth + 1].counts[lattice.find(tried)]
        left[rows, places] = extended < counts[rows]
        keys = np.full(table.shape, _SETTLED)
        keys[rows, places] = np.where(left[rows, places], extended << 32 | ranks[tried[:, -1]], _SETTLED)
        rows = np.flatnonzero(left.any(axis=1))
        places = keys[rows].argmin(axis=1)
        paths[rows, depth], items[rows, depth] = keys[rows, places], table[rows, places]
        counts[rows], left[rows, places] = paths[rows, depth] >> 32, False
    return paths
