"""Itemsets closed under taking subsets, numbered, with a way from each to its subsets.

An itemset's key is the sum of random keys of its items, so a subset's key is a subtraction. Keys are
checked to be distinct, and only members are ever looked up, so a look-up is never wrong.
"""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from assay._runtime.arrays import Int32s, Words
from assay._runtime.ragged import Codes
from assay._runtime.steps import kernel_loop, kernel_step
from assay.patterns.levels import Level, Levels


class _Index(NamedTuple):
    """An open-addressing table for the itemsets of one length."""

    keys: Words
    slots: Int32s  # A row plus one, or 0.


class Lattice:
    """`levels[k]` holds the itemsets of `k` items, from the empty one on. Each level numbers its rows."""

    def __init__(self, itemsets: Levels, size: int, items: int) -> None:
        self.levels = [Level(np.empty((1, 0), np.uint32), np.array([size])), *itemsets.levels]
        self.size = size
        for seed in count():
            self._item_keys = np.random.default_rng(seed).integers(0, 2**64, items, np.uint64)
            self._indexes = list(self._indexed())
            if len(self._indexes) == len(self.levels):
                break

    def subsets(self, length: int) -> Int32s:
        """For each item of each itemset of this length, the row of the itemset without it."""
        table = self.levels[length].table
        rows = np.empty(table.shape, np.int32)
        _find_subsets(table, self._indexes[length].keys, self._item_keys, self._indexes[length - 1], rows)
        return rows

    def find(self, table: Codes) -> Int32s:
        """The row of each of these itemsets, which must be members."""
        rows = np.empty(len(table), np.int32)
        _find_all(self._keys(table), self._indexes[table.shape[1]], rows)
        return rows

    def _keys(self, table: Codes) -> Words:
        keys = np.empty(len(table), np.uint64)
        _sum_keys(np.ascontiguousarray(table), self._item_keys, keys)
        return keys

    def _indexed(self) -> Iterator[_Index]:
        for level in self.levels:
            index = _Index(self._keys(level.table), np.zeros(2 << len(level.counts).bit_length(), np.int32))
            if _insert_all(index):
                yield index


@kernel_step
def _slot(index: _Index, key: np.uint64) -> np.uint64:
    """The slot that holds `key`, or the free one where it belongs."""
    last = np.uint64(len(index.slots) - 1)
    slot = key & last
    while index.slots[slot] and index.keys[np.uint32(index.slots[slot] - 1)] != key:
        slot = slot + np.uint64(1) & last
    return slot


@kernel_loop
def _sum_keys(table: Codes, item_keys: Words, keys: Words) -> None:
    for row in range(len(table)):
        key = np.uint64(0)
        for item in table[row]:
            key += item_keys[item]
        keys[row] = key


@kernel_loop
def _insert_all(index: _Index) -> bool:
    """Fill the slots, and return whether the keys are distinct."""
    for row in range(len(index.keys)):
        slot = _slot(index, index.keys[row])
        if index.slots[slot]:
            return False
        index.slots[slot] = row + 1
    return True


@kernel_loop
def _find_all(keys: Words, index: _Index, rows: Int32s) -> None:
    for place in range(len(keys)):
        rows[place] = index.slots[_slot(index, keys[place])] - 1


@kernel_loop
def _find_subsets(table: Codes, keys: Words, item_keys: Words, shorter: _Index, rows: Int32s) -> None:
    for row in range(len(table)):
        for place in range(table.shape[1]):
            rows[row, place] = shorter.slots[_slot(shorter, keys[row] - item_keys[table[row, place]])] - 1
