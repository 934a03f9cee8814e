"""Thins a ranked list of rules until each adds to those above it.

A listed rule accounts for its purchases: its items, in the baskets that hold them all. A later rule is
hidden if, in most of its baskets, all of its purchases are accounted for by rules at least as long.
So a range of products that sell together is tied together once, not in every pair.
"""

from typing import NamedTuple

import numpy as np

from assay._runtime.arrays import Ints, Mask, Words
from assay._runtime.bitsets import popcount
from assay._runtime.blocks import run_blocks, spans
from assay._runtime.ragged import Codes, Ragged, owners, row_of, transposed
from assay._runtime.steps import kernel_loop, kernel_step


class _Purchases(NamedTuple):
    """For each item, the words of its bitset that are not zero: their numbers, and their bits.

    `accounted[n]` has the bits that a listed rule of `n` or more items accounts for.
    """

    words: Ragged
    bits: Words
    accounted: Words


def margins(itemsets: Ragged, baskets: Ragged, items: int, listed: Mask | None = None) -> Ints:
    """For each ranked itemset, its baskets less twice those accounted for. It adds unless that is negative.

    The itemsets that account for purchases are those `listed`; by default, those that add.
    """
    out, longest = (
        np.zeros(len(itemsets.offsets) - 1, np.int64),
        int(np.diff(itemsets.offsets).max(initial=0)),
    )
    if not len(out) or not len(baskets.cells):
        return out
    purchases = _packed(transposed(baskets, items), longest)
    listed = np.empty(0, np.bool_) if listed is None else listed
    words = np.diff(purchases.words.offsets)
    rarest_first = np.lexsort([words[itemsets.cells], owners(itemsets.offsets)])
    itemsets, shared = (
        Ragged(itemsets.offsets, itemsets.cells[rarest_first]),
        np.empty((words.max(), longest), np.int64),
    )
    blocks = spans(len(out), 8 * words[itemsets.cells].sum() / len(out))
    run_blocks(
        lambda block: _thin(itemsets, purchases, *block, shared, listed, out),
        blocks,
        n_jobs=1,
        label="thinning rules",
    )
    return out


def _packed(holders: Ragged, longest: int) -> _Purchases:
    words = holders.cells >> np.uint32(6)
    opens = np.append(True, words[1:] != words[:-1])
    opens[holders.offsets[holders.offsets < len(opens)]] = True
    starts = np.flatnonzero(opens)
    bits = np.bitwise_or.reduceat(np.uint64(1) << (holders.cells & 63), starts)
    accounted = np.zeros((longest + 1, len(bits)), np.uint64)
    return _Purchases(Ragged(np.searchsorted(starts, holders.offsets), words[starts]), bits, accounted)


@kernel_loop
def _thin(
    itemsets: Ragged, purchases: _Purchases, start: int, stop: int, shared: Ints, listed: Mask, out: Ints
) -> None:
    for rank in range(start, stop):
        items = row_of(itemsets, rank)
        words, baskets, known = _find_shared_words(items, purchases.words, shared), 0, 0
        for places in shared[:words, : len(items)]:
            baskets += popcount(_in_all(purchases.bits, places))
            known += popcount(_in_all(purchases.accounted[len(items)], places))
        out[rank] = baskets - 2 * known
        accounts = listed[rank] if len(listed) else out[rank] >= 0
        for places in shared[: words if accounts else 0, : len(items)]:
            for length in range(len(items) + 1):
                for place in places:
                    purchases.accounted[length, place] |= _in_all(purchases.bits, places)


@kernel_step
def _in_all(bits: Words, places: Ints) -> np.uint64:
    common = ~np.uint64(0)
    for place in places:
        common &= bits[place]
    return common


@kernel_step
def _find_shared_words(items: Codes, words: Ragged, shared: Ints) -> int:
    """Write a row for each word that all the items have, with its place among each one's words."""
    rows = words.offsets[items[0] + 1] - words.offsets[items[0]]
    for row in range(rows):
        shared[row, 0] = words.offsets[items[0]] + row
    for column in range(1, len(items)):
        place, last, kept = words.offsets[items[column]], words.offsets[items[column] + 1] - 1, 0
        for row in range(rows):
            word = words.cells[shared[row, 0]]
            while place < last and words.cells[place] < word:
                place += 1
            for earlier in range(column):
                shared[kept, earlier] = shared[row, earlier]
            shared[kept, column] = place
            kept += words.cells[place] == word
        rows = kept
    return int(rows)
