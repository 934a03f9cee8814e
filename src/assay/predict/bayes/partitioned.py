"""The passes that fit naive Bayes to a table in partitions: a census, a draw of rows, and the sums."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from typing import NamedTuple

import numpy as np
import polars as pl

from assay._estimator.all_rows import matrices
from assay._estimator.labels import class_codes
from assay._runtime.arrays import Ints, Mask
from assay._runtime.ragged import offsets_of
from assay.data import Column, Matrix
from assay.data.table import Table
from assay.distance.encoding import encode
from assay.io.partitioned import PartitionedTable
from assay.predict.bayes.choice import Summariser, drawn_rows, is_zero_or_one
from assay.predict.bayes.likelihoods import Labelled
from assay.predict.bayes.sums import Sums

# Gives the class of each row of a frame, or null.
Labeller = Callable[[pl.DataFrame], pl.Series]


class _Census(NamedTuple):
    """A partition's first row number, its rows with a class, their classes, and its columns of 0 and 1."""

    first: int
    rows: int
    classes: pl.Series
    zero_or_one: Mask


@dataclass(frozen=True)
class _Reader:
    """The work on one partition."""

    columns: tuple[Column, ...]
    labeller: Labeller

    def census(self, table: Table) -> _Census | None:
        frame, labels = self._labelled(table)
        flags = [list(map(is_zero_or_one, matrix.values)) for _, matrix in matrices(frame, self.columns)]
        if not flags:
            return None
        return _Census(int(table.row_numbers[0]), len(labels), labels.unique(), np.all(flags, axis=0))

    def draw(self, wanted: dict[int, Ints], table: Table) -> tuple[Matrix, pl.Series] | None:
        frame, labels = self._labelled(table)
        if not len(labels) or not len(places := wanted[int(table.row_numbers[0])]):
            return None
        return encode(frame[places], self.columns), labels[places]

    def sums(self, summarisers: Sequence[Summariser], classes: pl.Series, table: Table) -> Sums | None:
        frame, labels = self._labelled(table)
        parts = (
            Sums.of(summarisers, matrix, _coded(labels[block], classes), n_jobs=1)
            for block, matrix in matrices(frame, self.columns)
        )
        return reduce(operator.add, parts) if len(labels) else None

    def _labelled(self, table: Table) -> tuple[pl.DataFrame, pl.Series]:
        labels = self.labeller(table.frame)
        labels = labels.fill_nan(None) if labels.dtype.is_float() else labels
        return table.frame.filter(labels.is_not_null()), labels.drop_nulls()


class LabelledParts:
    """The rows of a partitioned table that have a class, in a model's `columns`."""

    def __init__(self, table: PartitionedTable, columns: tuple[Column, ...], labeller: Labeller) -> None:
        self._table, self._reader = table, _Reader(columns, labeller)
        self._found = list(filter(None, table.map(self._reader.census, label="counting classes")))
        labels = pl.concat([part.classes for part in self._found]).unique()
        self.classes, codes = class_codes(labels)
        self._labels = labels[np.argsort(codes)]
        self.rows = sum(part.rows for part in self._found)
        self.zero_or_one: Mask = np.all([part.zero_or_one for part in self._found], axis=0)

    def draw(self, most: int) -> tuple[Matrix, Labelled]:
        """The rows that a fit in memory would draw from these, in the same order."""
        drawn = drawn_rows(self.rows, most)
        places, starts = np.sort(drawn), offsets_of(np.array([part.rows for part in self._found]))
        pieces = np.split(places, np.searchsorted(places, starts[1:-1]))
        wanted = {
            part.first: piece - start for part, piece, start in zip(self._found, pieces, starts, strict=False)
        }
        found = list(filter(None, self._table.map(partial(self._reader.draw, wanted), label="drawing rows")))
        matrix = Matrix(self._reader.columns, np.hstack([matrix.values for matrix, _ in found]))
        order = np.searchsorted(places, drawn)
        return matrix.take(order), _coded(pl.concat([labels for _, labels in found])[order], self._labels)

    def sums(self, summarisers: Sequence[Summariser]) -> Sums:
        """The sums of all rows."""
        work = partial(self._reader.sums, summarisers, self._labels)
        return reduce(operator.add, filter(None, self._table.map(work, label="fitting")))


def _coded(labels: pl.Series, classes: pl.Series) -> Labelled:
    codes = labels.replace_strict(classes, pl.int_range(len(classes), eager=True), return_dtype=pl.Int64)
    return Labelled(codes.to_numpy(writable=True), np.ones(len(labels)), len(classes))
