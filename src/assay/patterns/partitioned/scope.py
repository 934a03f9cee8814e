"""The search for itemsets over partitions."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from assay._runtime.arrays import Ints
from assay._runtime.ragged import Ragged, recoded
from assay.distributed.parts import Parts
from assay.patterns.association.lattice import Lattice
from assay.patterns.budget import Budget, OverBudget
from assay.patterns.frequent.joining import of_kind, with_required
from assay.patterns.levels import Level, Levels
from assay.patterns.partitioned.levelwise import level_by_level
from assay.patterns.partitioned.order import as_found
from assay.patterns.partitioned.son import too_many_in_one, two_passes
from assay.patterns.partitioned.tally import PartitionedTally
from assay.patterns.thresholds import Lengths


class _Counted(NamedTuple):
    """Every itemset of up to `longest` items that reaches `min_count`."""

    min_count: int
    longest: int
    levels: Levels


@dataclass(frozen=True)
class Unordered:
    """A search's complete answer, not yet put in order."""

    levels: list[Level]
    frequent: Levels
    scope: "PartitionedScope"

    def __len__(self) -> int:
        return sum(len(level.counts) for level in self.levels)

    def expand(self, n_jobs: int | None) -> Levels:
        """Every itemset, in the order that a search in memory gives."""
        lattice = Lattice(self.frequent, self.scope.size, len(self.scope.counts))
        ranks = np.argsort(np.argsort(self.scope.counts, kind="stable"))
        return with_required([as_found(level, lattice, ranks) for level in self.levels], self.scope.required)


@dataclass(frozen=True)
class PartitionedScope:
    """A `Scope` whose `size` baskets are in partitions. It keeps its last count, since trials repeat."""

    parts: Parts[Ragged]
    counts: Ints
    required: Ints
    size: int
    _last: list[_Counted] = field(default_factory=list)

    def tally(self, n_jobs: int | None = None) -> PartitionedTally:
        """What counts given itemsets in these baskets."""
        return PartitionedTally(self.parts, len(self.counts), np.array([self.size]))

    def search(self, kind: str, lengths: Lengths, min_count: int, limit: int) -> Unordered:
        """The itemsets that reach `min_count`. Raises OverBudget if over `limit` of any kind do."""
        least, most = (length - len(self.required) for length in lengths)
        # Whether an itemset is closed or maximal shows one level further on.
        frequent = self._frequent(min_count, most + (kind != "all"), limit)
        empty = Level(np.empty((1, 0), np.uint32), np.array([self.size]))
        levels = [empty.where(empty.counts >= min_count), *frequent.levels]
        beyond = Level(np.empty((0, len(levels)), np.uint32), np.empty(0, np.int64))
        wanted = [level for level in of_kind([*levels, beyond], kind) if least <= level.length <= most]
        return Unordered(wanted, frequent, self)

    def _frequent(self, min_count: int, longest: int, limit: int) -> Levels:
        if not any(last.min_count <= min_count and last.longest >= longest for last in self._last):
            self._last[:] = [_Counted(min_count, longest, self._count(min_count, longest, limit))]
        known = self._last[0].levels.between(1, longest)
        found = Levels.of(level.where(level.counts >= min_count) for level in known.levels)
        Budget(limit).spend(len(found))
        return found

    def _count(self, min_count: int, longest: int, limit: int) -> Levels:
        items = np.flatnonzero(self.counts >= min_count)
        items = items[np.argsort(self.counts[items], kind="stable")].astype(np.uint32)
        levels = [Level(np.arange(len(items))[:, None].astype(np.uint32), self.counts[items])]
        if longest > 1 and len(items) > 1:
            ranks = np.full(len(self.counts), -1)
            ranks[items] = np.arange(len(items))
            tally = replace(
                self.tally(), parts=self.parts.map(partial(recoded, codes=ranks)), items=len(items)
            )
            levels += _past_singles(tally, levels[0].counts, longest, min_count, limit)
        return Levels.of(Level(np.sort(items[level.table], axis=1), level.counts) for level in levels)


def _past_singles(
    tally: PartitionedTally, counts: Ints, longest: int, min_count: int, limit: int
) -> list[Level]:
    """By two passes where the partitions allow it, and otherwise by a pass for each length."""
    if (levels := two_passes(tally, longest, min_count, limit)) is not None:
        return levels
    if too_many_in_one(tally.parts, tally.items, longest, min_count, limit):
        raise OverBudget
    return level_by_level(tally, counts, longest, min_count, Budget(limit))
