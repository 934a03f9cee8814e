"""The two-pass partition method, SON (Savasere, Omiecinski and Navathe, 1995).

An itemset that falls short of its share of the count in every partition is not frequent. So each partition
proposes what is frequent in it, and a second pass counts the proposals everywhere.

A small share lets chance propose, and a partition of a sorted file is unlike the whole. Either could make
proposals without end, so they have a cap, past which the method declines.
"""

from functools import partial
from itertools import zip_longest

import numpy as np

from assay._runtime.ragged import Codes, Ragged, code_counts
from assay.distributed.parts import Parts
from assay.patterns.budget import attempt
from assay.patterns.frequent.scope import Scope
from assay.patterns.frequent.search import search
from assay.patterns.levels import Level, Levels, RowFinder
from assay.patterns.partitioned.tally import PartitionedTally
from assay.patterns.selection import Answer
from assay.patterns.thresholds import Lengths

_FEW_PROPOSALS, _MOST_PROPOSALS = 10_000, 1_000_000
_LEAST_COUNT = 4


def two_passes(tally: PartitionedTally, longest: int, min_count: int, limit: int) -> list[Level] | None:
    """The frequent itemsets of 2 to `longest` items; None if the partitions would propose too many."""
    parts = tally.parts
    if min_count <= 2 * _LEAST_COUNT * len(parts):
        return None
    count_for = partial(local_count, min_count, int(tally.sizes.sum()), len(parts))
    most, tables = min(max(2 * limit, _FEW_PROPOSALS), _MOST_PROPOSALS), list[Codes]()
    for more in parts.each(partial(_propose, tally.items, longest, count_for, most), "finding itemsets"):
        if more is None or sum(map(len, tables := _union(tables, more))) > most:
            return None
    uncounted = Levels.of(Level(table, np.zeros(len(table), np.int64)) for table in tables)
    counts = tally.by_group(uncounted.ragged()).sum(axis=1, dtype=np.int64)
    levels = map(Level, tables, np.split(counts, np.cumsum([len(table) for table in tables])))
    return [level.where(level.counts >= min_count) for level in levels]


def local_count(min_count: int, size: int, partitions: int, baskets: int) -> int:
    """The count asked of a partition of `baskets`. One less than each adds up to under `min_count`.

    Part of the count is shared equally, so that a tiny partition does not propose all that it holds.
    """
    equal = max(_LEAST_COUNT, min(32, min_count // (8 * partitions)))
    return 1 + equal + (min_count - 1 - equal * partitions) * baskets // size


def too_many_in_one(parts: Parts[Ragged], items: int, longest: int, min_count: int, limit: int) -> bool:
    """Whether one partition alone holds more than `limit` itemsets that reach the whole count."""
    return any(parts.each(partial(_too_many, items, longest, min_count, limit), "finding itemsets"))


def _search(baskets: Ragged, items: int, longest: int, min_count: int, limit: int) -> Answer | None:
    scope = Scope(baskets, code_counts(baskets, items), np.empty(0, np.int64))
    return attempt(partial(search, scope, "all", Lengths(1, longest), n_jobs=1), min_count, limit)


def _too_many(items: int, longest: int, min_count: int, limit: int, baskets: Ragged) -> bool:
    return _search(baskets, items, longest, min_count, limit) is None


def _propose(
    items: int, longest: int, count_for: partial[int], most: int, baskets: Ragged
) -> list[Codes] | None:
    found = _search(baskets, items, longest, count_for(len(baskets.offsets) - 1), most)
    return None if found is None else [level.table for level in found.expand(1).levels[1:]]


def _union(first: list[Codes], second: list[Codes]) -> list[Codes]:
    longer, shorter = sorted([first, second], key=len, reverse=True)
    return [
        table if more is None else np.vstack([table, more[RowFinder(table).find(more) < 0]])
        for table, more in zip_longest(longer, shorter)
    ]
