"""Apriori (Agrawal and Srikant, 1994): candidates level by level, kept for a reader to follow.

Candidates are counted by intersecting bitsets, not in a hash tree.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from assay._runtime.ragged import Codes, offsets_of
from assay.patterns.budget import Budget
from assay.patterns.frequent.scope import Scope
from assay.patterns.frequent.tally import Tally
from assay.patterns.levels import Level, Levels, RowFinder
from assay.patterns.thresholds import Lengths


@dataclass(frozen=True)
class Passes:
    """The answer, and each level's candidates after joining and pruning."""

    found: Levels
    candidates: Levels

    def __len__(self) -> int:
        return len(self.found)

    def expand(self, n_jobs: int | None) -> Levels:
        return self.found


def apriori(
    scope: Scope, kind: str, lengths: Lengths, min_count: int, limit: int, n_jobs: int | None
) -> Passes:
    """The itemsets in `scope` that reach `min_count`. Raises OverBudget past `limit` candidates."""
    tally, budget = Tally(scope.rows, len(scope.counts), n_jobs=n_jobs), Budget(limit)
    present = np.flatnonzero(scope.counts)
    candidates = [Level(np.empty((1, 0), np.uint32), np.array([scope.size]))]
    candidates.append(Level(present.astype(np.uint32)[:, None], scope.counts[present]))
    frequent = [level.where(level.counts >= min_count) for level in candidates]
    # Whether an itemset is closed or maximal shows one level further on.
    most = lengths.most - len(scope.required) + (kind != "all")
    while len(frequent[-1].counts) and frequent[-1].length < most:
        table = _pruned(_joined(frequent[-1].table, budget), frequent[-1].table)
        candidates.append(Level(table, tally.in_all(table)))
        frequent.append(candidates[-1].where(candidates[-1].counts >= min_count))
    if kind != "all":
        frequent = [_unabsorbed(level, longer, kind) for level, longer in pairwise(frequent)]
    return Passes(_with_required(frequent, scope).between(*lengths), _with_required(candidates[1:], scope))


def _joined(table: Codes, budget: Budget) -> Codes:
    """F(k-1) x F(k-1): merge each two rows of a sorted table that differ only in their last item."""
    starts = np.flatnonzero(np.append(True, (table[1:, :-1] != table[:-1, :-1]).any(axis=1)))
    stops = np.append(starts[1:], len(table))
    partners = np.repeat(stops, stops - starts) - np.arange(len(table)) - 1
    budget.spend(int(partners.sum()))
    left = np.repeat(np.arange(len(table)), partners)
    right = left + 1 + np.arange(len(left)) - offsets_of(partners)[left]
    return np.column_stack([table[left], table[right, -1]])


def _pruned(candidates: Codes, frequent: Codes) -> Codes:
    """The candidates whose subsets are all frequent. The two that were joined need no check."""
    for place in range(candidates.shape[1] - 2):
        candidates = candidates[RowFinder(frequent).find(np.delete(candidates, place, axis=1)) >= 0]
    return candidates


def _unabsorbed(level: Level, longer: Level, kind: str) -> Level:
    """The itemsets with no frequent superset (maximal), or none with the same count (closed)."""
    kept = np.ones(len(level.counts), np.bool_)
    for place in range(longer.length):
        subsets = RowFinder(level.table).find(np.delete(longer.table, place, axis=1))
        kept[subsets if kind == "maximal" else subsets[level.counts[subsets] == longer.counts]] = False
    return level.where(kept)


def _with_required(levels: list[Level], scope: Scope) -> Levels:
    def widened(table: Codes) -> Codes:
        required = np.tile(scope.required.astype(np.uint32), (len(table), 1))
        return np.sort(np.hstack([table, required]), axis=1)

    return Levels.of(Level(widened(level.table), level.counts) for level in levels)
