"""Counts given itemsets in every partition, and adds the counts up."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from assay._runtime.arrays import Int32s, Ints
from assay._runtime.ragged import Codes, Ragged, recoded
from assay.distributed.parts import Parts
from assay.patterns.frequent.tally import Tally
from assay.patterns.levels import Level, Levels


@dataclass(frozen=True)
class PartitionedTally:
    """A `Tally` of all partitions. `group_of_size` gives a basket's group; `sizes` counts each group."""

    parts: Parts[Ragged]
    items: int
    sizes: Ints
    group_of_size: Ints | None = None

    def by_group(self, itemsets: Ragged) -> Int32s:
        """A row for each itemset and a column for each group, in one pass."""
        if len(itemsets.offsets) == 1:
            return np.zeros((0, len(self.sizes)), np.int32)
        work = partial(_count, itemsets, self.items, self.group_of_size, len(self.sizes))
        return self.parts.fold(work, np.add, "counting itemsets")

    def in_all(self, table: Codes) -> Ints:
        """The count of each row of a table of itemsets."""
        itemsets = Levels.of([Level(table, np.zeros(len(table), np.int64))]).ragged()
        return np.asarray(self.by_group(itemsets).sum(axis=1), np.int64)


def only_items_of(itemsets: Ragged, baskets: Ragged, items: int) -> Ragged:
    """The baskets without the items that no itemset has."""
    codes = np.full(items, -1)
    codes[itemsets.cells] = itemsets.cells
    return recoded(baskets, codes)


def _count(itemsets: Ragged, items: int, group_of_size: Ints | None, groups: int, baskets: Ragged) -> Int32s:
    group = None if group_of_size is None else group_of_size[np.diff(baskets.offsets)]
    table = Tally(only_items_of(itemsets, baskets, items), items, group, n_jobs=1).by_group(itemsets)
    return np.pad(table, [(0, 0), (0, groups - table.shape[1])])
