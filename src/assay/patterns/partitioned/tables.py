"""The rows of a partitioned table as baskets, with items that are decided on all of them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from assay._runtime.words import listed, quoted
from assay.data.column import Column
from assay.data.table import Table
from assay.io.partitioned import PartitionedTable
from assay.patterns.partitioned.baskets import PartitionedBaskets
from assay.patterns.table_items import Itemizer, is_mark, offered_columns, value_tally
from assay.splits.tally import Tally

SAMPLE_ROWS = _MOST_VALUES = 200_000


class _Survey(NamedTuple):
    """The columns that hold only marks, and the tally of each number or date that has few enough values."""

    marks: set[str]
    tallies: dict[str, Tally]

    @classmethod
    def of(cls, columns: list[Column], table: Table) -> "_Survey":
        marks = {column.name for column in columns if is_mark(table.frame[column.name])}
        return cls(marks, _small({c.name: value_tally(table, c) for c in columns if c.continuous}))

    def plus(self, other: "_Survey") -> "_Survey":
        both = self.tallies.keys() & other.tallies.keys()
        tallies = {name: _added(self.tallies[name], other.tallies[name]) for name in both}
        return _Survey(self.marks & other.marks, _small(tallies))


def from_table(
    table: PartitionedTable, sample: Table, layout: str, ignore: str | Sequence[str]
) -> PartitionedBaskets:
    """A basket for each row. A number with very many values is cut where those of `sample` are."""
    parts, offered = table.parts(), offered_columns(sample, ignore)
    marks, tallies = parts.fold(partial(_Survey.of, offered), _Survey.plus, "looking at columns")
    sampled = []

    def tally_of(column: Column) -> Tally:
        if column.name not in tallies:
            sampled.append(quoted(column.name))
        return value_tally(sample, column) if column.name not in tallies else tallies[column.name]

    whole = replace(sample, changes=table.changes, problems=table.problems)
    itemizer = Itemizer.of(whole, layout, offered, marks, tally_of)
    notes = itemizer.notes
    if sampled and sample.frame.height < table.rows:
        size = f"{sample.frame.height:,} of {table.rows:,} rows"
        notes += (f"Chose where to cut {listed(sampled)} on a uniform sample of {size}. Counts are of all.",)
    baskets = PartitionedBaskets.merged(parts.map(itemizer.baskets).kept("reading baskets"))
    return replace(baskets, columns=itemizer.baskets(sample).columns, notes=notes)


def _small(tallies: dict[str, Tally]) -> dict[str, Tally]:
    return {name: tally for name, tally in tallies.items() if len(tally) <= _MOST_VALUES}


def _added(first: Tally, second: Tally) -> Tally:
    values, places = np.unique(np.append(first.values, second.values), return_inverse=True)
    return Tally(values, np.bincount(places, np.append(first.counts, second.counts)).astype(np.int64))
