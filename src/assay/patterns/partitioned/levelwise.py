"""Count distribution (Agrawal and Shafer, 1996): a pass for each length of itemset.

Candidates come from merged counts alone, so neither the order of the baskets nor the size of a partition
adds to them. Items are numbered from the rarest, which keeps the joins small.
"""

import math
import operator
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from assay._runtime.arrays import Ints
from assay._runtime.ragged import Ragged, offsets_of
from assay.patterns.budget import Budget, OverBudget
from assay.patterns.frequent.joining import joined, partners, pruned
from assay.patterns.levels import Level, RowFinder
from assay.patterns.partitioned.bands import bands
from assay.patterns.partitioned.tally import PartitionedTally

_PAIRS_PER_PASS, _CELLS_PER_PASS = 8_000_000, 8_000_000
_LOOK_AHEAD_FROM, _LONGEST_LOOK = 20_000, 64


def level_by_level(
    tally: PartitionedTally, counts: Ints, longest: int, min_count: int, budget: Budget
) -> list[Level]:
    """The frequent itemsets of 2 to `longest` items, given each item's count."""
    levels = [_frequent(_pairs(tally, counts, min_count), min_count, budget)]
    while len(levels[-1].counts) and levels[-1].length < longest:
        later = partners(levels[-1].table)
        if later.sum() > _LOOK_AHEAD_FROM:
            _look_ahead(tally, levels[-1], later, longest, min_count, budget.limit)
        levels.append(_frequent(_longer(tally, levels[-1], later), min_count, budget))
    return levels


def _frequent(pieces: Iterator[Level], min_count: int, budget: Budget) -> Level:
    kept = []
    for piece in pieces:
        kept.append(piece.where(piece.counts >= min_count))
        budget.spend(len(kept[-1].counts), kept[-1].table.size)
    return Level(*map(np.concatenate, zip(*kept, strict=True)))


def _pairs(tally: PartitionedTally, counts: Ints, min_count: int) -> Iterator[Level]:
    """The frequent pairs, in order. Only those that occur are counted, a band of first items at a time."""
    company = np.minimum(counts * math.ceil(2 * counts.sum() / tally.sizes.sum()), len(counts))
    for start, stop in bands(company, _PAIRS_PER_PASS):
        together = partial(_together, len(counts), start, stop)
        table = tally.parts.fold(together, operator.add, "counting pairs")
        table.data[table.data < min_count] = 0
        table.eliminate_zeros()
        table = table.sorted_indices().tocoo()
        pairs = np.column_stack([table.row, table.col]).astype(np.uint32) + np.uint32(start)
        yield Level(pairs, table.data.astype(np.int64)).where(table.row < table.col)


def _together(items: int, start: int, stop: int, baskets: Ragged) -> Any:
    """A sparse table of how often each item of the band is with each item from `start` on."""
    from scipy.sparse import csr_array

    ones = np.ones(len(baskets.cells), np.int32)
    cells, offsets = baskets.cells.astype(np.int32), baskets.offsets.astype(np.int32)
    held = csr_array((ones, cells, offsets), (len(offsets) - 1, items))[:, start:]
    return held[:, : stop - start].T.tocsr() @ held


def _longer(tally: PartitionedTally, level: Level, later: Ints) -> Iterator[Level]:
    """The candidates that are one item longer, in order, with their counts."""
    finder = RowFinder(level.table)
    for start, stop in bands(later, _CELLS_PER_PASS // (level.length + 1)):
        table = pruned(joined(level.table[start:], later[start:stop]), finder)
        yield Level(table, tally.in_all(table))


def _look_ahead(
    tally: PartitionedTally, level: Level, later: Ints, longest: int, min_count: int, limit: int
) -> None:
    """Raise OverBudget if one long itemset is frequent whose subsets alone are past `limit`.

    As in Max-Miner (Bayardo, 1998), it is sought among the last items of itemsets that begin alike.
    """
    first = int(later.argmax())
    rows = first + np.argsort(-level.counts[first : first + later[first] + 1], kind="stable")
    items = np.append(level.table[first, :-1], level.table[rows[:_LONGEST_LOOK], -1])
    lengths = np.arange(1, len(items) + 1)
    beginnings = Ragged(offsets_of(lengths), np.concatenate([items[:length] for length in lengths]))
    length = int((tally.by_group(beginnings) >= min_count).sum())
    if sum(math.comb(length, size) for size in range(1, min(length, longest) + 1)) > limit:
        raise OverBudget
