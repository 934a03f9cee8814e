"""One column, examined: its repairs, its encoded values, its summary, its bins and its problems."""

import numpy as np
import polars as pl

from assay._runtime.arrays import Floats, Ints
from assay.data.column import Column
from assay.data.notes import Change, Problem
from assay.data.places import Places
from assay.quality.appraisal import Appraisal
from assay.quality.summary import Summary
from assay.splits.bins import Binning
from assay.splits.tally import Tally


class Examination:
    """Examines a column in memory on construction, writing its encoded values into `out`.

    With `repair`, clear placeholders become missing and variants in case or spacing become one level.
    """

    def __init__(
        self, column: Column, cells: pl.Series, out: Floats, row_numbers: Ints, *, repair: bool
    ) -> None:
        self.column = column
        self.changes: list[Change] = []
        self.problems: list[Problem] = []
        # A problem lists only its first rows; these are all of them, by position.
        self.flagged: list[tuple[str, Ints]] = []
        out[:] = column.encode(cells)
        if not (column.categorical or column.continuous):
            self.summary = Summary(column, cells.null_count(), cells.drop_nulls().n_unique())
            self.binning = Binning.of(column, Tally(np.zeros(1), np.array([cells.count()])))
            return
        found = Appraisal(column, tally_of(column, out), len(out), repair=repair)
        self.column, self.changes = found.column, found.changes
        self.summary, self.binning = found.summary, found.binning
        if found.column.spellings != column.spellings:
            out[:] = found.column.encode(cells)
        for flag in found.flags:
            self.flagged.append((flag.kind, rows := np.flatnonzero(flag.marks(cells, out))))
            self.problems.append(flag.problem(Places.of(row_numbers[rows])))
        self.problems += found.problems
        if found.column.placeholders != column.placeholders:
            out[:] = found.column.encode(cells)


def tally_of(column: Column, values: Floats) -> Tally:
    """The tally of a column's encoded values."""
    return Tally.of_codes(values) if column.categorical else Tally.of(values)
