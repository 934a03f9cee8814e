"""Counts given itemsets within groups of baskets, such as the baskets of each size.

Itemsets are taken together by their rarest item, and intersected as bitsets over that item's baskets.
Each group starts on a new word, so its count is a sum of whole words.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from assay._runtime.arrays import Int32s, Ints, Words
from assay._runtime.bitsets import popcount, word_count
from assay._runtime.blocks import thread_count
from assay._runtime.effort import run_sized
from assay._runtime.prefetch import fetch_ahead
from assay._runtime.ragged import Codes, Ragged, row_of, transposed
from assay._runtime.steps import kernel_loop, kernel_step, widened
from assay.patterns.frequent.columns import set_bit

_SETS_PER_BLOCK = 20_000


class _Index(NamedTuple):
    baskets: Ragged
    holders: Ragged  # In order of group.
    group: Ints


class _Room(NamedTuple):
    store: Words
    start: Ints  # 0, a scratch column, for the items that are not wanted.
    group_of_word: Ints
    cover: Words


class Tally:
    """Counts itemsets in `baskets`. `group` numbers each basket's group from 0; by default there is one."""

    def __init__(
        self, baskets: Ragged, items: int, group: Ints | None = None, n_jobs: int | None = None
    ) -> None:
        group = np.zeros(len(baskets.offsets) - 1, np.int64) if group is None else group
        self.sizes = np.bincount(group, minlength=1)
        order = np.argsort(group.astype(np.min_scalar_type(len(self.sizes))), kind="stable")
        self._index = _Index(baskets, transposed(baskets, items, order), group)
        self._counts = np.diff(self._index.holders.offsets)
        self._threads = thread_count(n_jobs)

    def by_group(self, itemsets: Ragged) -> Int32s:
        """A row for each itemset and a column for each group."""
        roots = np.empty(len(itemsets.offsets) - 1, np.int64)
        _find_rarest(itemsets, self._counts, roots)
        order = np.argsort(roots)
        table = np.zeros((len(roots), len(self.sizes)), np.int32)
        table[roots < 0] = self.sizes
        order = order[np.count_nonzero(roots < 0) :]
        cuts = np.linspace(0, len(order), len(order) // _SETS_PER_BLOCK + 2 * self._threads + 1).astype(int)
        blocks = [order[start:stop] for start, stop in pairwise(cuts) if stop > start]
        run_sized(
            lambda block: _tally(self._index, itemsets, block, roots, self._make_room(), table),
            blocks,
            2 * len(self._index.baskets.cells) + table.size,
            self._threads,
        )
        return table

    def in_all(self, table: Codes) -> Ints:
        """The count of each row of a table of itemsets."""
        itemsets = Ragged(np.arange(len(table) + 1) * table.shape[1], table.ravel())
        return np.asarray(self.by_group(itemsets).sum(axis=1), np.int64)

    def _make_room(self) -> _Room:
        # No wanted item is rarer than the root, so their bits are no more than their purchases.
        items, padding = len(self._counts), len(self.sizes) + 1
        words = word_count(len(self._index.group)) + padding
        store = np.empty(word_count(len(self._index.baskets.cells)) + items * padding + words, np.uint64)
        return _Room(store, np.zeros(items, np.int64), np.empty(words, np.int64), np.empty(words, np.uint64))


@kernel_loop
def _find_rarest(itemsets: Ragged, counts: Ints, roots: Ints) -> None:
    for itemset in range(len(roots)):
        root = -1
        for item in row_of(itemsets, itemset):
            root = widened(item) if root < 0 or counts[item] < counts[root] else root
        roots[itemset] = root


@kernel_loop
def _tally(index: _Index, itemsets: Ragged, block: Ints, roots: Ints, room: _Room, table: Int32s) -> None:
    start = 0
    while start < len(block):
        root, stop = roots[block[start]], start
        while stop < len(block) and roots[block[stop]] == root:
            stop += 1
        holders = row_of(index.holders, root)
        words = len(holders) // 64 + min(len(holders), table.shape[1]) + 1
        columns = _place_columns(itemsets, block[start:stop], words, room)
        words = _fill_columns(index, holders, room.start[root], columns > 1, room)
        for itemset in block[start:stop]:
            _count(row_of(itemsets, itemset), words, room, table[itemset])
        for itemset in block[start:stop]:
            for item in row_of(itemsets, itemset):
                room.start[item] = 0
        start = stop


@kernel_step
def _place_columns(itemsets: Ragged, chosen: Ints, words: int, room: _Room) -> int:
    """Give each item of the chosen itemsets an empty column, and return their number."""
    columns = 0
    for itemset in chosen:
        for item in row_of(itemsets, itemset):
            if not room.start[item]:
                columns += 1
                room.start[item] = columns * words
    for word in range((columns + 1) * words):
        room.store[word] = 0
    return columns


@kernel_step
def _fill_columns(index: _Index, holders: Codes, root_start: int, others: bool, room: _Room) -> int:
    """Write the root's baskets into the columns, and return the words that they take."""
    row, group = 0, -1
    for visit, basket in enumerate(holders):
        if index.group[basket] != group:
            row, group = (row + 63) // 64 * 64, index.group[basket]
        room.group_of_word[row >> 6] = group
        set_bit(room.store, root_start, row)
        if others:
            fetch_ahead(index.baskets, holders, visit)
            for item in row_of(index.baskets, basket):
                set_bit(room.store, room.start[item], row)
        row += 1
    return (row + 63) // 64


@kernel_step
def _count(itemset: Codes, words: int, room: _Room, counts: Int32s) -> None:
    cover = room.cover[:words]
    for word in range(words):
        cover[word] = ~np.uint64(0)
    for item in itemset:
        column = room.store[room.start[item] :]
        for word in range(words):
            cover[word] &= column[word]
    for word in range(words):
        counts[room.group_of_word[word]] += popcount(cover[word])
