"""Patterns as a search writes them, and their expansion into tables.

A record is a count, a length, and that many entries `code << 1 | optional`. It stands for every
pattern that has all its other codes and any of the optional ones, so a search can tell that its
answer is too large long before it has spelled it out.
"""

from typing import NamedTuple

import numpy as np

from assay._runtime.arrays import Floats, Int32s, Ints
from assay._runtime.effort import run_sized
from assay._runtime.ragged import Codes, offsets_of
from assay._runtime.steps import kernel_loop, kernel_step, widened
from assay.patterns.levels import Level, Levels
from assay.patterns.thresholds import Lengths

RECORD_CELLS = 1 << 17


class Batch(NamedTuple):
    """Records, and how many patterns of each length they stand for."""

    records: Int32s
    sizes: Floats


class _Tables(NamedTuple):
    """The output of all batches, and where this one writes its next pattern of each length."""

    cells: Codes
    counts: Ints
    next_cell: Ints
    next_row: Ints


def batch_of(records: Int32s, lengths: Lengths, longest: int) -> Batch:
    """Size up records that have at most `longest` entries."""
    sizes = np.zeros(longest + 1)
    _count_patterns(records, lengths, sizes)
    return Batch(records, sizes)


class Records:
    """A search's complete answer, not yet spelled out.

    With `codes`, each code is replaced by `codes[code]` and each pattern is sorted, as suits a set.
    """

    def __init__(self, batches: list[Batch], lengths: Lengths, codes: Ints | None = None) -> None:
        self._batches = [batch for batch in batches if batch.sizes.any()]
        self._lengths = lengths
        self._codes = np.empty(0, np.int64) if codes is None else codes

    def __len__(self) -> int:
        return int(sum(batch.sizes.sum() for batch in self._batches))

    def expand(self, n_jobs: int | None) -> Levels:
        """Every pattern, in the order found within each length."""
        if not self._batches:
            return Levels(())
        sizes = np.array([batch.sizes for batch in self._batches], np.int64)
        widths, before, totals = np.arange(sizes.shape[1]), sizes.cumsum(axis=0) - sizes, sizes.sum(axis=0)
        first_row, first_cell = offsets_of(totals), offsets_of(totals * widths)
        cells, counts = np.empty(first_cell[-1], np.uint32), np.empty(first_row[-1], np.int64)

        def fill(n: int) -> None:
            tables = _Tables(cells, counts, first_cell[:-1] + before[n] * widths, first_row[:-1] + before[n])
            _expand(
                self._batches[n].records,
                self._codes,
                self._lengths,
                tables,
                np.empty((2, len(widths)), np.int64),
            )

        run_sized(fill, range(len(sizes)), len(cells), n_jobs)
        return Levels.of(
            Level(
                cells[first_cell[n] : first_cell[n + 1]].reshape(-1, n),
                counts[first_row[n] : first_row[n + 1]],
            )
            for n in np.flatnonzero(totals)
        )


@kernel_step
def _count_optional(entries: Int32s) -> int:
    optional = 0
    for entry in entries:
        optional += entry & 1
    return optional


@kernel_loop
def _count_patterns(records: Int32s, lengths: Lengths, sizes: Floats) -> None:
    at = 0
    while at < len(records):
        length = records[at + 1]
        optional = _count_optional(records[at + 2 : at + 2 + length])
        ways = 1.0
        for chosen in range(optional + 1):
            if lengths.least <= length - optional + chosen <= lengths.most:
                sizes[length - optional + chosen] += ways
            ways = ways * (optional - chosen) / (chosen + 1)
        at += 2 + length


@kernel_loop
def _expand(records: Int32s, codes: Ints, lengths: Lengths, tables: _Tables, scratch: Ints) -> None:
    at = 0
    while at < len(records):
        stored = records[at + 2 : at + 2 + records[at + 1]]
        entries, optional = scratch[0, : len(stored)], _count_optional(stored)
        _arrange(stored, codes, entries)
        for chosen in range(optional + 1):
            length = len(entries) - optional + chosen
            if lengths.least <= length <= lengths.most:
                _write_choices(entries, scratch[1, : optional + 1], chosen, records[at], tables)
        at += 2 + len(stored)


@kernel_step
def _arrange(stored: Int32s, codes: Ints, entries: Ints) -> None:
    """Copy the entries; given codes, translate and sort them."""
    for done in range(len(stored)):
        entry = widened(stored[done])
        if len(codes):
            entry = codes[entry >> 1] << 1 | entry & 1
            for place in range(done):  # An insertion with no branch to mispredict.
                entries[place], entry = min(entries[place], entry), max(entries[place], entry)
        entries[done] = entry


@kernel_step
def _write_choices(entries: Ints, taken: Ints, chosen: int, count: int, tables: _Tables) -> None:
    """Write a pattern for each way to take `chosen` of the optional entries."""
    length = len(entries) - len(taken) + 1 + chosen
    for place in range(len(taken)):
        taken[place] = place < chosen
    while True:
        row = tables.next_row[length]
        _write_choice(entries, taken, tables.cells[tables.next_cell[length] :], length)
        tables.counts[row], tables.next_row[length] = count, row + 1
        tables.next_cell[length] += length
        if not _next_choice(taken[:-1]):
            return


@kernel_step
def _write_choice(entries: Ints, taken: Ints, out: Codes, length: int) -> None:
    """Every entry is written; one that is left out is then overwritten. `taken` has a spare last cell."""
    written = optional = np.uint64(0)
    for entry in entries:
        out[written] = entry >> 1
        written += np.uint64(taken[optional] | ~entry & 1)
        optional += np.uint64(entry & 1)
        if written == length:
            return


@kernel_step
def _next_choice(taken: Ints) -> bool:
    """Step to the next arrangement of the ones: move the first that can move, and reset those before."""
    ones = 0
    for place in range(len(taken) - 1):
        if taken[place] and not taken[place + 1]:
            taken[place + 1] = 1
            for earlier in range(place + 1):
                taken[earlier] = earlier < ones
            return True
        ones += taken[place]
    return False
