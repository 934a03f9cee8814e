"""Apriori (Agrawal and Srikant, 1994): candidates level by level, kept for a reader to follow.

Candidates are counted by intersecting bitsets, not in a hash tree.
"""

from dataclasses import dataclass

import numpy as np

from assay.patterns.budget import Budget
from assay.patterns.frequent.joining import joined, of_kind, partners, pruned, with_required
from assay.patterns.frequent.scope import AnyScope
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
    scope: AnyScope, kind: str, lengths: Lengths, min_count: int, limit: int, n_jobs: int | None
) -> Passes:
    """The itemsets in `scope` that reach `min_count`. Raises OverBudget past `limit` candidates."""
    tally, budget = scope.tally(n_jobs), Budget(limit)
    present = np.flatnonzero(scope.counts)
    candidates = [Level(np.empty((1, 0), np.uint32), np.array([scope.size]))]
    candidates.append(Level(present.astype(np.uint32)[:, None], scope.counts[present]))
    frequent = [level.where(level.counts >= min_count) for level in candidates]
    # Whether an itemset is closed or maximal shows one level further on.
    most = lengths.most - len(scope.required) + (kind != "all")
    while len(frequent[-1].counts) and frequent[-1].length < most:
        later = partners(frequent[-1].table)
        budget.spend(int(later.sum()))
        table = pruned(joined(frequent[-1].table, later), RowFinder(frequent[-1].table))
        candidates.append(Level(table, tally.in_all(table)))
        frequent.append(candidates[-1].where(candidates[-1].counts >= min_count))
    found = with_required(of_kind(frequent, kind), scope.required)
    return Passes(found.between(*lengths), with_required(candidates[1:], scope.required))
