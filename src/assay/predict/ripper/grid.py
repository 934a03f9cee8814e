"""The tests that a rule may use, and the search for the best."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from assay._estimator.dense import common_levels, level_places
from assay._runtime.arrays import Floats, Int32s, Ints
from assay.data import Column, Kind, Matrix
from assay.predict.ripper import scan
from assay.splits.tally import Tally

_MOST_BINS, _MOST_LEVELS = 128, 1_000
_ONE_ORDERED = np.array([scan.ORDERED])


class Test(NamedTuple):
    """A condition on a column by position, with one of the operators in `scan`."""

    column: int
    operator: int
    value: float


class _Slots(NamedTuple):
    """One column's slot for each row, each slot's highest value, and its number of distinct values."""

    kind: int
    slots: Int32s
    tops: Floats
    distinct: int


@dataclass(frozen=True, eq=False)
class Grid:
    """`slots[row, column]` places each cell in one table of counts.

    A slot is a column's gaps, a level, or a run of values up to `tops[slot]`. In a `coarse` column a run
    holds several values, so the best cut between runs is then moved to the best between values.
    `possible` counts the tests that a rule could choose from.
    """

    columns: tuple[Column, ...]
    values: Floats
    slots: Int32s
    starts: Ints
    kinds: Ints
    tops: Floats
    coarse: list[bool]
    possible: float

    @classmethod
    def of(cls, matrix: Matrix, weights: Floats) -> "Grid":
        """The grid of a matrix, in one sort for each column of numbers."""
        parts = [_slots(*pair, weights) for pair in zip(matrix.columns, matrix.values, strict=True)]
        starts = np.cumsum([0, *(len(part.tops) for part in parts)])
        slots = np.array([part.slots for part in parts]).T.copy()
        slots += starts[:-1].astype(np.int32)
        return cls(
            matrix.columns,
            np.require(matrix.values, requirements=["C", "W"]),
            slots,
            starts,
            np.array([part.kind for part in parts]),
            np.concatenate([part.tops for part in parts]),
            [part.distinct >= len(part.tops) for part in parts],
            float(sum(part.distinct * (2 if part.kind == scan.ORDERED else 1) for part in parts)),
        )

    def meeting(self, tests: tuple[Test, ...], rows: Int32s) -> Int32s:
        """Those of `rows` that pass every test."""
        for column, operator, value in tests:
            rows = scan.meeting(self.values[column], rows, operator, value)
        return rows

    def narrowing(self, tests: tuple[Test, ...], rows: Int32s) -> Iterator[Int32s]:
        """Those of `rows` that are left after each test in turn."""
        for test in tests:
            yield (rows := self.meeting((test,), rows))

    def best_test(self, rows: Int32s, signed: Floats, fewest: float) -> Test | None:
        """The test with the highest FOIL gain on some rows, if any gains."""
        counts = np.empty((2, len(self.tops)))
        scan.tally(self.slots, rows, signed, counts)
        column, operator, slot = scan.best_test(counts, self.starts, self.kinds, fewest)
        if column < 0:
            return None
        if operator <= scan.OVER and self.coarse[column]:
            return self._refined(column, slot, counts, rows, signed, fewest)
        return Test(column, operator, 0.0 if operator >= scan.MISSING else float(self.tops[slot]))

    def _refined(
        self, column: int, slot: int, counts: Floats, rows: Int32s, signed: Floats, fewest: float
    ) -> Test:
        """The best cut among the values of a slot and the next, with the other slots lumped."""
        gaps, stop = self.starts[column : column + 2]
        last = slot + 1
        near = self.meeting(
            (Test(column, scan.OVER, self.tops[slot - 1]), Test(column, scan.AT_MOST, self.tops[last])), rows
        )
        values, places = np.unique(self.values[column, near], return_inverse=True)
        fine = np.zeros((2, len(values) + 3))
        np.add.at(fine, ((signed[near] > 0).astype(np.intp), places + 2), np.abs(signed[near]))
        fine[:, 0], fine[:, 1] = counts[:, gaps], counts[:, gaps + 1 : slot].sum(axis=1)
        fine[:, -1] = counts[:, last + 1 : stop].sum(axis=1)
        _, operator, at = scan.best_test(fine, np.array([0, fine.shape[1]]), _ONE_ORDERED, fewest)
        return Test(column, operator, float([0.0, self.tops[slot - 1], *values][at]))


def _slots(column: Column, values: Floats, weights: Floats) -> _Slots:
    if column.kind in (Kind.NOMINAL, Kind.BINARY):
        levels = common_levels(values, weights, _MOST_LEVELS)
        places = level_places(column, levels, values)
        # The levels too rare for a slot share the last one, whose top is no level.
        slots = np.where(np.isnan(values), 0, np.where(places < 0, len(levels), places) + 1)
        kind = scan.UNORDERED if len(levels) > 2 else scan.TWO_LEVELS
        return _Slots(kind, slots.astype(np.int32), np.array([np.nan, *levels, np.nan]), len(levels))
    tally = Tally.of(values)
    tops = tally.values
    if len(tally) > _MOST_BINS:
        tops = tops[np.unique(np.linspace(0, len(tally) - 1, _MOST_BINS).astype(np.int64))]
    slots = np.where(np.isnan(values), 0, np.searchsorted(tops, values) + 1)
    return _Slots(scan.ORDERED, slots.astype(np.int32), np.array([-np.inf, *tops]), len(tally))
