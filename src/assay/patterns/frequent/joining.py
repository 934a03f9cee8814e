"""The steps between levels of itemsets (Agrawal and Srikant, 1994), for whatever counts level by level."""

from itertools import pairwise

import numpy as np

from assay._runtime.arrays import Ints
from assay._runtime.ragged import Codes, offsets_of
from assay.patterns.levels import Level, Levels, RowFinder


def partners(table: Codes) -> Ints:
    """For each row of a sorted table, how many later rows differ from it only in their last item."""
    starts = np.flatnonzero(np.append(True, (table[1:, :-1] != table[:-1, :-1]).any(axis=1)))
    stops = np.append(starts[1:], len(table))
    return np.asarray(np.repeat(stops, stops - starts) - np.arange(len(table)) - 1)


def joined(table: Codes, later: Ints) -> Codes:
    """F(k-1) x F(k-1): merge each of the first rows with as many of the next as `later` gives for it."""
    left = np.repeat(np.arange(len(later)), later)
    right = left + 1 + np.arange(len(left)) - offsets_of(later)[left]
    return np.column_stack([table[left], table[right, -1]])


def pruned(candidates: Codes, frequent: RowFinder) -> Codes:
    """The candidates whose subsets are all frequent. The two that were joined need no check."""
    for place in range(candidates.shape[1] - 2):
        candidates = candidates[frequent.find(np.delete(candidates, place, axis=1)) >= 0]
    return candidates


def of_kind(frequent: list[Level], kind: str) -> list[Level]:
    """The closed or maximal itemsets of each level but the last, which only tells them; or else all."""
    if kind == "all":
        return frequent
    return [_unabsorbed(level, longer, kind) for level, longer in pairwise(frequent)]


def with_required(levels: list[Level], required: Ints) -> Levels:
    """The itemsets with the required items added to each."""

    def widened(table: Codes) -> Codes:
        return np.sort(np.hstack([table, np.tile(required.astype(np.uint32), (len(table), 1))]), axis=1)

    return Levels.of(Level(widened(level.table), level.counts) for level in levels)


def _unabsorbed(level: Level, longer: Level, kind: str) -> Level:
    """The itemsets with no frequent superset (maximal), or none with the same count (closed)."""
    kept, finder = np.ones(len(level.counts), np.bool_), RowFinder(level.table)
    for place in range(longer.length):
        subsets = finder.find(np.delete(longer.table, place, axis=1))
        kept[subsets if kind == "maximal" else subsets[level.counts[subsets] == longer.counts]] = False
    return level.where(kept)
