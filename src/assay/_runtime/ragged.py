"""Rows of unequal length, laid end to end. Every function takes time linear in the cells."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from assay._runtime.arrays import Ints, Mask
from assay._runtime.steps import kernel_loop, kernel_view

# Unsigned, so that a kernel need not check a code for a negative index.
Codes = NDArray[np.uint32]


class Ragged(NamedTuple):
    """Row `r` is `cells[offsets[r]:offsets[r + 1]]`."""

    offsets: Ints
    cells: Codes


@kernel_view
def row_of(rows: Ragged, row: int) -> Codes:
    """The cells of one row."""
    return rows.cells[rows.offsets[row] : rows.offsets[row + 1]]


def offsets_of(lengths: NDArray[np.integer] | Mask) -> Ints:
    """Where rows of these lengths start, and where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def owners(offsets: Ints) -> Ints:
    """For each cell, its row."""
    return np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))


def grouped(rows: Ints, cells: NDArray[np.integer], size: int) -> Ragged:
    """`size` rows from (row, cell) pairs. Cells keep their order within a row."""
    order = np.argsort(rows, kind="stable")
    return Ragged(offsets_of(np.bincount(rows, minlength=size)), cells[order].astype(np.uint32))


def stacked(parts: list[Ragged]) -> Ragged:
    """The rows of each part in turn."""
    if len(parts) == 1:
        return parts[0]
    lengths = np.concatenate([np.diff(part.offsets) for part in parts])
    return Ragged(offsets_of(lengths), np.concatenate([part.cells for part in parts]))


def taken(rows: Ragged, chosen: NDArray[np.integer]) -> Ragged:
    """The chosen rows, in that order."""
    lengths = np.diff(rows.offsets)[chosen]
    offsets = offsets_of(lengths)
    shifts = np.repeat(rows.offsets[chosen] - offsets[:-1], lengths)
    return Ragged(offsets, rows.cells[shifts + np.arange(offsets[-1])])


def code_counts(rows: Ragged, width: int) -> Ints:
    """How often each code under `width` occurs."""
    counts = np.zeros(width, np.int64)
    _count(rows.cells, counts)
    return counts


def recoded(rows: Ragged, codes: Ints) -> Ragged:
    """Rows with each cell replaced by `codes[cell]`, less negative codes and repeats within a row."""
    offsets, cells = np.zeros_like(rows.offsets), np.empty_like(rows.cells)
    _recode(rows, codes, np.full(codes.max(initial=0) + 2, -1), Ragged(offsets, cells))
    return Ragged(offsets, cells[: offsets[-1]])


def transposed(rows: Ragged, width: int, order: Ints | None = None) -> Ragged:
    """For each code under `width`, the rows that hold it: in order, or in the `order` given."""
    offsets, cells = offsets_of(code_counts(rows, width)), np.empty_like(rows.cells)
    _transpose(rows, np.arange(len(rows.offsets) - 1) if order is None else order, offsets.copy(), cells)
    return Ragged(offsets, cells)


@kernel_loop
def _count(cells: Codes, counts: Ints) -> None:
    for code in cells:
        counts[code] += 1


@kernel_loop
def _recode(rows: Ragged, codes: Ints, last_row: Ints, out: Ragged) -> None:
    used = 0
    for row in range(len(rows.offsets) - 1):
        last_row[0] = row  # Stands for every dropped code, so that the inner loop needs no branch.
        for cell in row_of(rows, row):
            slot = np.uint32(codes[cell] + 1)
            out.cells[used] = codes[cell]
            used += last_row[slot] != row
            last_row[slot] = row
        out.offsets[row + 1] = used


@kernel_loop
def _transpose(rows: Ragged, order: Ints, next_free: Ints, out: Codes) -> None:
    for row in order:
        for code in row_of(rows, row):
            out[next_free[code]] = row
            next_free[code] += 1
