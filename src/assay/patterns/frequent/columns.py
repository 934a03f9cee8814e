"""Which baskets hold each item, in the form that the search intersects.

Dense data has one bitset for each item, over all baskets. In sparse data those would be mostly zeros,
so each item of the first level gets columns of its own, over only the baskets that hold it: LCM's
occurrence deliver (Uno, Kiyomi and Arimura, 2004). Either way memory follows the purchases.
"""

from typing import NamedTuple

import numpy as np

from assay._runtime.arrays import Int32s, Ints, Words
from assay._runtime.bitsets import popcount, word_count
from assay._runtime.prefetch import fetch_ahead
from assay._runtime.ragged import Codes, Ragged, row_of
from assay._runtime.steps import kernel_loop, kernel_step, widened

ONE = np.uint64(1)


class Columns(NamedTuple):
    """An item's column starts at `store[start[item]]`: a bitset, or else a list of `listed[item]` rows.

    Items without a column start at 0, a scratch bitset that spares delivery a branch.
    """

    store: Words
    start: Ints
    listed: Int32s


def dense_columns(baskets: Ragged, items: int) -> Columns:
    """A bitset over all baskets for each item."""
    words = word_count(len(baskets.offsets) - 1)
    columns = Columns(np.zeros(items * words, np.uint64), np.arange(items) * words, np.zeros(items, np.int32))
    _fill(baskets, columns)
    return columns


def blank_columns(baskets: Ragged, items: int) -> Columns:
    """Room for the columns of any one item's baskets: no column is longer than its purchases and a word."""
    room = len(baskets.cells) + items + word_count(len(baskets.offsets))
    return Columns(np.empty(room, np.uint64), np.zeros(items, np.int64), np.zeros(items, np.int32))


@kernel_step
def set_bit(store: Words, start: int, row: int) -> None:
    store[np.uint64(start + (row >> 6))] |= ONE << np.uint64(row & 63)


@kernel_loop
def _fill(baskets: Ragged, columns: Columns) -> None:
    for row in range(len(baskets.offsets) - 1):
        for item in row_of(baskets, row):
            set_bit(columns.store, columns.start[item], row)


@kernel_step
def count_company(baskets: Ragged, holders: Codes, min_count: int, tally: Int32s, frequent: Codes) -> int:
    """Count the items of these baskets into `tally`; list the frequent ones and return how many they are."""
    found = 0
    for row in range(len(holders)):
        fetch_ahead(baskets, holders, row)
        for item in row_of(baskets, holders[row]):
            tally[item] += 1
            if tally[item] == min_count:
                frequent[found] = item
                found += 1
    return found


@kernel_step
def deliver(baskets: Ragged, holders: Codes, columns: Columns, tally: Int32s) -> None:
    """Write each of these baskets into the columns of its items, and bring `tally` back to zero."""
    for row in range(len(holders)):
        fetch_ahead(baskets, holders, row)
        for item in row_of(baskets, holders[row]):
            tally[item] -= 1
            if columns.listed[item]:
                columns.store[columns.start[item] + tally[item]] = row
            else:
                set_bit(columns.store, columns.start[item], row)


@kernel_step
def count_within(cover: Words, columns: Columns, item: int) -> int:
    """How many of the covered baskets hold `item`."""
    start, count = columns.start[item], 0
    if columns.listed[item]:
        for row in columns.store[start : start + columns.listed[item]]:
            count += widened(cover[row >> np.uint64(6)] >> (row & np.uint64(63)) & ONE)
        return count
    for word in range(len(cover)):
        count += popcount(cover[word] & columns.store[np.uint64(start + word)])
    return count


@kernel_step
def narrow(cover: Words, columns: Columns, item: int, out: Words) -> int:
    """Write the covered baskets that hold `item`, whose column is a bitset, and return their number."""
    start, count = columns.start[item], 0
    for word in range(len(cover)):
        out[word] = cover[word] & columns.store[np.uint64(start + word)]
        count += popcount(out[word])
    return count
