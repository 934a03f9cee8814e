"""Rows that repeat an earlier row, and whether they are copies of one record."""

import math

import numpy as np
import polars as pl

from assay._runtime.arrays import Floats, Ints
from assay.quality.summary import Summary
from assay.splits.bins import Binning

_FEWEST_RECORDS = 20
_SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)


def repeated_rows(columns: list[pl.Series], summaries: list[Summary]) -> Ints:
    """The positions of rows equal in all these columns to an earlier one."""
    if not columns or any(summary.distinct == len(columns[0]) for summary in summaries):
        return np.arange(0)
    # The most varied columns rule out nearly all rows before whole rows are compared.
    numbered = pl.DataFrame([values.alias(str(position)) for position, values in enumerate(columns)])
    varied = sorted(range(len(summaries)), key=lambda position: -summaries[position].distinct)[:3]
    suspects = numbered.select(map(str, varied)).hash_rows().is_duplicated().arg_true()
    later = ~numbered[suspects].select(pl.struct(pl.all()).is_first_distinct()).to_series()
    return suspects.filter(later).to_numpy().astype(np.int64)


def are_copies(
    repeats: Ints, columns: list[pl.Series], summaries: list[Summary], binnings: list[Binning]
) -> bool:
    """Whether repeated rows are copies of records, rather than separate records that agree.

    Records that agree by chance, however the columns depend on each other, also come near to agreeing:
    for some column, pairs that differ only there are about as common as its variety predicts.
    """
    rows = len(columns[0])
    agreements = [
        _agreement(summary, binning, rows) for summary, binning in zip(summaries, binnings, strict=True)
    ]
    whole = np.zeros(rows, np.uint64)
    for position, values in enumerate(columns):
        whole += values.hash(position).to_numpy()
    twins = _equal_pairs(whole)
    if rows - len(repeats) < _FEWEST_RECORDS or twins < 10 * math.prod(agreements) * rows * rows / 2:
        return False
    records = rows - len(repeats)
    # Columns that share a hidden cause pile rows onto a few patterns; copying spreads over the records.
    piled = 2 * twins / rows**2 > 3 / records
    if piled and max(summary.distinct for summary in summaries) < records / 2:
        return False
    near_twins = (
        _equal_pairs(whole - values.hash(position).to_numpy()) - twins
        for position, values in enumerate(columns)
    )
    return all(
        count * chance <= 0.1 * twins * (1 - chance)
        for count, chance in zip(near_twins, agreements, strict=True)
    )


def _equal_pairs(hashes: np.typing.NDArray[np.uint64]) -> int:
    counts = np.unique(hashes, return_counts=True)[1]
    return int((counts * (counts - 1) // 2).sum())


def _agreement(summary: Summary, binning: Binning, rows: int) -> float:
    """The chance that two rows have the same value in a column."""
    # Two rows agree in a bin of several values only if they also draw the same value there.
    shared = (
        np.isnan(binning.sole)
        if binning.column.continuous
        else np.full(len(binning.sizes), not binning.column.categorical)
    )
    values_each = np.where(shared, (summary.distinct - (~shared).sum()) / max(shared.sum(), 1), 1).clip(1)
    return float(((binning.sizes / rows) ** 2 / values_each).sum() + (summary.missing / rows) ** 2)


def content_order(values: Floats) -> Ints:
    """The rows of `values[column, row]` in the order of a hash of their cells, however they came."""
    keys = np.zeros(values.shape[1], np.uint64)
    for cells in values:
        keys ^= cells.view(np.uint64)
        keys ^= keys >> np.uint64(32)
        keys *= _SCRAMBLE
    return np.argsort(keys)
