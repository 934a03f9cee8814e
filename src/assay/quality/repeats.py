"""Rows that repeat an earlier row exactly."""

import math

import numpy as np
import polars as pl

from assay._runtime.arrays import Ints
from assay.quality.summary import Summary
from assay.splits.bins import Bins


def repeated_rows(frame: pl.DataFrame, summaries: list[Summary]) -> Ints:
    """The positions of rows equal in every column to an earlier one."""
    if frame.is_empty() or any(summary.distinct == frame.height for summary in summaries):
        return np.arange(0)
    # The most varied columns rule out nearly all rows before whole rows are compared.
    numbered = pl.DataFrame([values.alias(str(position)) for position, values in enumerate(frame)])
    varied = sorted(range(len(summaries)), key=lambda position: -summaries[position].distinct)[:3]
    suspects = numbered.select(map(str, varied)).hash_rows().is_duplicated().arg_true()
    later = ~numbered[suspects].select(pl.struct(pl.all()).is_first_distinct()).to_series()
    return suspects.filter(later).to_numpy().astype(np.int64)


def are_copies(repeats: int, summaries: list[Summary], bins: Bins) -> bool:
    """Whether repeated rows are copies of one record, being far more than chance would give."""
    rows = bins.codes.shape[1]
    log_chance = 0.0
    for summary, binning in zip(summaries, bins.binnings, strict=True):
        # Two rows agree in a bin of several values only if they also draw the same value there.
        shared = (
            np.isnan(binning.sole)
            if binning.column.continuous
            else np.full(len(binning.sizes), not binning.column.categorical)
        )
        values_each = np.where(shared, (summary.distinct - (~shared).sum()) / max(shared.sum(), 1), 1).clip(1)
        log_chance += math.log(
            ((binning.sizes / rows) ** 2 / values_each).sum() + (summary.missing / rows) ** 2
        )
    return math.log(repeats / 1000) > log_chance + 2 * math.log(rows)
