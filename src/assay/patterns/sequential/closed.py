"""Closed sequential patterns: those that no longer frequent pattern contains with the same count."""

from typing import NamedTuple

import numpy as np

from assay._runtime.arrays import Ints, Mask, Words
from assay._runtime.blocks import run_blocks, spans
from assay._runtime.ragged import Codes, Ragged, row_of
from assay._runtime.steps import kernel_loop, kernel_step
from assay.patterns.levels import Level, Levels, RowFinder


class _Rivals(NamedTuple):
    """Patterns by count and then length; for each, the run of longer ones that have its count."""

    order: Ints
    first: Ints
    last: Ints
    signatures: Words


def closed(patterns: Levels, gaps_limited: bool, n_jobs: int | None) -> Levels:
    """The closed ones among all frequent patterns.

    Without a limit on gaps, a pattern that is not closed has a rival just one item longer. With one, the
    patterns in between may be rarer than both, so the survivors are also compared with each other.
    """
    levels = patterns.levels
    kept = Levels.of([*map(_without_next_longer, levels, levels[1:]), *levels[-1:]])
    return kept.at(np.flatnonzero(~_contained(kept, n_jobs))) if gaps_limited and len(kept) else kept


def _without_next_longer(level: Level, longer: Level) -> Level:
    kept = np.ones(len(level.counts), np.bool_)
    finder = RowFinder(level.table)
    for place in range(longer.length):
        shorter = np.delete(longer.table, place, axis=1)
        if place < level.length:  # If the deleted item opened its event, the next one does now.
            shorter[:, place] &= longer.table[:, place] | ~np.uint32(1)
        rows = finder.find(shorter)
        kept[rows[(rows >= 0) & (level.counts[rows] == longer.counts)]] = False
    return level.where(kept)


def _contained(patterns: Levels, n_jobs: int | None) -> Mask:
    rows, counts = patterns.ragged(), patterns.counts()
    keys = counts << 31 | np.diff(rows.offsets)
    order = np.argsort(keys)
    keys, bits = keys[order], np.uint64(1) << (rows.cells >> 1 & 63).astype(np.uint64)
    first, last = np.searchsorted(keys, keys, "right"), np.searchsorted(keys, counts[order] + 1 << 31)
    rivals = _Rivals(order, first, last, np.bitwise_or.reduceat(bits, rows.offsets[:-1])[order])
    contained = np.zeros(len(counts), np.bool_)
    blocks = spans(len(counts), 4 * (last - first).max())
    run_blocks(
        lambda block: _mark(rows, rivals, *block, contained),
        blocks,
        n_jobs=n_jobs,
        label="comparing patterns",
    )
    return contained


@kernel_loop
def _mark(patterns: Ragged, rivals: _Rivals, start: int, stop: int, contained: Mask) -> None:
    for place in range(start, stop):
        pattern = row_of(patterns, rivals.order[place])
        for rival in range(rivals.first[place], rivals.last[place]):
            has_items = not rivals.signatures[place] & ~rivals.signatures[rival]
            if has_items and _contains(row_of(patterns, rivals.order[rival]), pattern):
                contained[rivals.order[place]] = True
                break


@kernel_step
def _contains(longer: Codes, pattern: Codes) -> bool:
    """Match each event of `pattern` to the first remaining event of `longer` that holds it."""
    event = place = 0
    whole = False
    for code in longer:
        if not code & 1:
            event, place, whole = place if whole else event, place if whole else event, False
        if not whole and code >> 1 == pattern[place] >> 1:
            place += 1
            if place == len(pattern):
                return True
            whole = not pattern[place] & 1
    return False
