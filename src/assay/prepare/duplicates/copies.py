"""Exact copies in a table that has no name or key, where rows may also agree by chance."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from assay._runtime.arrays import Ints
from assay.data.column import Kind
from assay.data.schema import Schema
from assay.data.table import Table
from assay.prepare.duplicates.roles import Census

# With a date and no more columns than this, a row is more likely an event than a record.
_WIDEST_LOG = 6
# With fewer records, near misses are too rare to show whether the columns depend on each other.
_FEW_RECORDS = 20
# How many times commoner than chance repeats must be. Related columns make chance look smaller than it is.
_ODDS_IF_FEW, _ODDS = 20, 1000


class Copies(NamedTuple):
    """`roots` has the first row that each row equals in `columns`. `odds` are against chance, in bits."""

    columns: list[Census]
    roots: Ints
    odds: float


def find_copies(table: Table, columns: Sequence[Census], n_jobs: int | None) -> Copies | None:
    """The rows that are equal in all columns, or in all but ids, if chance and events do not explain it."""
    described = [one for one in columns if one.column.kind != Kind.IDENTIFIER]
    if len(described) <= _WIDEST_LOG and any(one.column.kind == Kind.DATETIME for one in described):
        return None
    for compared in (list(columns), described):
        if not compared or any(one.distinct == len(one.cells) for one in compared):
            continue
        frame = pl.DataFrame([one.cells.alias(str(at)) for at, one in enumerate(compared)])
        roots = _first_equal_rows(frame)
        records = frame.filter(roots == np.arange(len(roots)))
        if records.height == frame.height:
            continue
        odds = math.log2(frame.height - records.height) - _chance_repeats(records)
        if records.height < _FEW_RECORDS:
            return Copies(compared, roots, odds) if odds > math.log2(_ODDS_IF_FEW) else None
        if odds > math.log2(_ODDS) and _profile_agrees(table, columns, n_jobs):
            return Copies(compared, roots, odds)
    return None


def _first_equal_rows(frame: pl.DataFrame) -> Ints:
    """A row of gaps is a copy of nothing."""
    row, blank = pl.col("row"), pl.all_horizontal(pl.col(frame.columns).is_null())
    first = pl.when(blank).then(row).otherwise(row.min().over(frame.columns))
    return frame.with_row_index("row").select(first).to_series().to_numpy().astype(np.int64)


def _chance_repeats(records: pl.DataFrame) -> float:
    """log2 of the number of pairs that would agree throughout if the columns were independent."""
    ordered_pairs = max(records.height * (records.height - 1), 1)
    tallies = (cells.unique_counts().to_numpy().astype(float) for cells in records)
    agreements = (max((counts * (counts - 1)).sum(), 1) / ordered_pairs for counts in tallies)
    return math.log2(ordered_pairs / 2) + sum(map(math.log2, agreements))


def _profile_agrees(table: Table, columns: Sequence[Census], n_jobs: int | None) -> bool:
    """The profile also counts near misses, which records that merely agree have and copies lack."""
    from assay.quality.profile import Profile

    names = [one.column.name for one in columns]
    part = replace(
        table, frame=table.frame[names], schema=Schema(tuple(table.schema[name] for name in names))
    )
    return len(Profile.of(part, n_jobs=n_jobs).copied_rows) > 0
