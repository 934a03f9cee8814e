"""Small trees on binned columns, which take a column of many levels whole and split only on real gains."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from assay._runtime.arrays import Bytes, Floats, Ints, Mask
from assay._runtime.kernel import kernel
from assay._runtime.steps import kernel_loop, kernel_step

Codes = NDArray[np.uint16]
STAY, LEFT, RIGHT = range(3)
_NUMBER_BINS, _MOST_LEVELS = 128, 4000
# A split must explain this many variances more than chance would. The best of 5,000 cuts seldom does.
_REAL_GAIN = 20.0


@dataclass(frozen=True, eq=False)
class Grid:
    """Each column's `marks`: the cuts between its bins if it is `ordered`, and otherwise its levels.

    Bins count from 1. A gap, or a level that has no mark, gets 0.
    """

    marks: tuple[Floats, ...]
    ordered: Mask

    @classmethod
    def of(cls, values: Floats, ordered: Mask) -> "Grid":
        """The grid of `values[column, row]`."""
        known = (column[~np.isnan(column)] for column in values)
        marks = [_cuts(one) if cut else commonest(one) for one, cut in zip(known, ordered, strict=True)]
        return cls(tuple(marks), ordered)

    @property
    def widths(self) -> Ints:
        """How many codes each column has."""
        return np.add([len(marks) + 1 for marks in self.marks], self.ordered, dtype=np.int64)

    def __call__(self, values: Floats, columns: Iterable[int]) -> Codes:
        """The bin of each cell in `columns`, and 0 in the others."""
        codes = np.zeros(values.shape, np.uint16)
        for column in columns:
            cells, marks = values[column], self.marks[column]
            if self.ordered[column]:
                codes[column] = (np.searchsorted(marks, cells) + 1) * ~np.isnan(cells)
            else:
                codes[column] = places_among(marks, cells)
        return codes

    def check_stored(self) -> None:
        """Raise ValueError unless `widths` can be trusted."""
        if self.ordered.dtype != np.bool_ or self.ordered.shape != (len(self.marks),):
            raise ValueError("the grid does not say which columns are ordered")

    def nudged(self, codes: Codes, direction: int) -> Codes:
        """The codes with each finely measured number moved by about 3% of the rows."""
        widths = self.widths[:, None]
        moved = np.clip(codes + direction * (widths // 32) * self.ordered[:, None], 1, widths - 1)
        return np.where(codes > 0, moved, 0).astype(np.uint16)


def commonest(codes: Floats, most: int = _MOST_LEVELS) -> Floats:
    """The `most` commonest levels, sorted."""
    levels, counts = np.unique(codes, return_counts=True)
    return np.sort(levels[np.argsort(-counts, kind="stable")[:most]])


def places_among(levels: Floats, codes: Floats) -> Ints:
    """Each code's place among sorted `levels`, from 1; 0 for a gap or any other level."""
    lookup = np.zeros(int(levels.max(initial=0)) + 3, np.int64)
    lookup[levels.astype(np.int64) + 1] = np.arange(1, len(levels) + 1)
    return np.take(lookup, np.fmax(codes + 1, 0).astype(np.int64), mode="clip")


def _cuts(known: Floats) -> Floats:
    if len(values := np.unique(known)) <= _NUMBER_BINS:
        return np.asarray(values[:-1] + np.diff(values) / 2)
    return np.unique(np.sort(known)[len(known) * np.arange(1, _NUMBER_BINS) // _NUMBER_BINS])


class Candidates(NamedTuple):
    """The `columns` of `codes` that a tree may split on, with the `widths` and order of their grid."""

    codes: Codes
    columns: Ints
    widths: Ints
    ordered: Mask


class Limits(NamedTuple):
    """The most levels of a tree, the fewest rows of a leaf, and the least fall in squared error."""

    depth: float
    leaf: int
    gain: float


@dataclass(frozen=True, eq=False)
class Tree:
    """A node reads one of `columns`, or is a leaf with -1. Its left child is in `children`, the right next.

    `sides[starts[node] + code]` sends a row on. A gap, or a level that the node never saw, stays there.
    """

    columns: Ints
    children: Ints
    starts: Ints
    sides: Bytes

    @classmethod
    def grow(
        cls, among: Candidates, rows: Ints, goal: Callable[[Ints], Floats], limits: Limits
    ) -> tuple["Tree", list[Ints]]:
        """The tree, and the rows that reach each node. `goal` gives what to predict for a node's rows."""
        reached, depths, nodes, tables, start = [rows], [0], [], [np.empty(0, np.uint8)], 0
        room = np.empty((2, among.widths.max())), np.empty((2, among.widths.max()), np.uint8)
        for own, depth in zip(reached, depths, strict=True):  # Both grow as children are added.
            ripe = depth < limits.depth and len(own) >= 2 * limits.leaf
            column = _best_split(among, own, goal(own), limits.leaf, limits.gain, *room) if ripe else -1
            nodes.append((column, len(reached), start))
            if column >= 0:
                tables.append(room[1][0, : among.widths[column]].copy())
                sides, start = tables[-1][among.codes[column][own]], start + len(tables[-1])
                reached += [own[sides == LEFT], own[sides == RIGHT]]
                depths += [depth + 1] * 2
        columns, children, starts = np.array(nodes, np.int64).T.copy()
        return cls(columns, children, starts, np.concatenate(tables)), reached

    @property
    def used(self) -> Ints:
        """The columns that it reads."""
        return np.unique(self.columns[self.columns >= 0])

    def __call__(self, codes: Codes) -> Ints:
        """The node at which each row ends."""
        ends = np.zeros(codes.shape[1], np.int64)
        _descend(self.columns, self.children, self.starts, self.sides, codes, ends)
        return ends

    def check(self, widths: Ints) -> None:
        """Raise ValueError unless every path stays in bounds, and ends, on a grid of these `widths`."""
        inner, size = np.flatnonzero(self.columns >= 0), len(self.columns)
        if not (
            0 < size == len(self.children) == len(self.starts)
            and self.columns.max() < len(widths)
            and ((inner < self.children[inner]) & (self.children[inner] < size - 1)).all()
            and (self.starts[inner] >= 0).all()
            and (self.starts[inner] <= len(self.sides) - widths[self.columns[inner]]).all()
            and np.isin(self.sides, (STAY, LEFT, RIGHT)).all()
        ):
            raise ValueError("a tree points outside itself")


@kernel_loop
def _descend(columns: Ints, children: Ints, starts: Ints, sides: Bytes, codes: Codes, ends: Ints) -> None:
    for row in range(len(ends)):
        node = np.uint64(0)
        while columns[node] >= 0:
            side = sides[np.uint64(starts[node] + codes[np.uint64(columns[node]), row])]
            if side == STAY:
                break
            node = np.uint64(children[node] + side - LEFT)
        ends[row] = node


@kernel_loop
def _best_split(
    among: Candidates, rows: Ints, goal: Floats, leaf: int, least: float, tally: Floats, sides: Bytes
) -> int:
    """The column whose split most lowers the squared error, with its sides in `sides[0]`; or -1."""
    total = squares = 0.0
    for at in range(len(rows)):
        total, squares = total + goal[at], squares + goal[at] * goal[at]
    variance = squares / len(rows) - (total / len(rows)) ** 2
    chosen, best = -1, max(_REAL_GAIN * variance, least)
    for place in range(len(among.columns) if variance > 0 else 0):
        column = among.columns[place]
        width, rows_known, total = among.widths[column], 0.0, 0.0
        for code in range(width):
            tally[0, code] = tally[1, code] = 0.0
        for at in range(len(rows)):
            bin_ = among.codes[np.uint64(column), np.uint64(rows[at])]
            tally[0, bin_] += 1
            tally[1, bin_] += goal[at]
        for code in range(1, width):
            rows_known, total = rows_known + tally[0, code], total + tally[1, code]
        if among.ordered[column]:
            gain = _cut(tally, width, rows_known, total, leaf, sides)
        else:
            gain = _group(tally, width, rows_known, total, leaf, variance, sides)
        if gain > best:
            chosen, best, sides[0, 0] = column, gain, STAY
            for code in range(1, width):
                sides[0, code] = sides[1, code]
    return chosen


@kernel_step
def _cut(tally: Floats, width: int, rows: float, total: float, leaf: int, sides: Bytes) -> float:
    """The gain of the best cut between ordered bins, which is put midway across any empty ones."""
    best, first, last, size, part = 0.0, 0, 0, 0.0, 0.0
    for code in range(1, width):
        size, part = size + tally[0, code], part + tally[1, code]
        gain = _gain(size, part, rows, total, leaf)
        if gain > best:
            best, first, last = gain, code, code
        elif tally[0, code] == 0 and last == code - 1:
            last = code
    for code in range(1, width):
        sides[1, code] = LEFT if 2 * code <= first + last else RIGHT
    return best


@kernel_step
def _group(
    tally: Floats, width: int, rows: float, total: float, leaf: int, variance: float, sides: Bytes
) -> float:
    """The gain of parting the levels above the mean from the others, less what so many gain by chance."""
    size = part = levels = 0.0
    for code in range(1, width):
        above = tally[1, code] * rows > total * tally[0, code]
        sides[1, code] = RIGHT if above else LEFT if tally[0, code] else STAY
        size, part = size + above * tally[0, code], part + above * tally[1, code]
        levels += tally[0, code] > 0
    spare = max(levels - 2, 0.0)
    return _gain(size, part, rows, total, leaf) - variance * (0.7 * spare + 3 * math.sqrt(spare))


@kernel
def _gain(size: float, part: float, rows: float, total: float, leaf: int) -> float:
    if size < leaf or rows - size < leaf:
        return 0.0
    excess = part - total * size / rows
    return excess * excess * rows / (size * (rows - size))
