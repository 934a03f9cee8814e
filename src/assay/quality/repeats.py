"""Rows that repeat an earlier row, and whether they are copies of one record."""

import math

import numpy as np
import polars as pl

from assay._runtime.arrays import Ints
from assay.quality.summary import Summary
from assay.splits.bins import Binning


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

    They must be far commoner than independent columns would give. And since columns that depend on each
    other also give repeats, but then give rows that differ in just one column too, those must be rare.
    """
    rows = len(columns[0])
    log_chance = sum(
        math.log(_agreement(summary, binning, rows))
        for summary, binning in zip(summaries, binnings, strict=True)
    )
    if math.log(len(repeats) / 1000) <= log_chance + 2 * math.log(rows):
        return False
    firsts = np.delete(np.arange(rows), repeats)

    def hashes(position: int) -> np.typing.NDArray[np.uint64]:
        return columns[position].gather(firsts).hash(position).to_numpy()

    whole = np.zeros(len(firsts), np.uint64)
    for position in range(len(columns)):
        whole += hashes(position)
    few = [position for position, summary in enumerate(summaries) if 1 < summary.distinct <= len(firsts) / 2]
    near_twins = (len(firsts) - pl.Series(whole - hashes(position)).n_unique() for position in few)
    return all(count <= 0.002 * min(len(repeats), len(firsts)) for count in near_twins)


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
