"""Baskets from partitions of purchases, or of a column of lists."""

import operator
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from assay.data.table import Table
from assay.distributed.parts import Parts
from assay.io.baskets_long import LogTally, baskets_of, log_names, log_rows
from assay.io.partitioned import PartitionedTable
from assay.patterns.partitioned.baskets import PartitionedBaskets


def from_log(table: PartitionedTable, basket: str | None, item: str) -> PartitionedBaskets:
    """Baskets from a column of lists, or from a row for each purchase, wherever a basket's rows lie."""
    names = log_names(table, [item] if basket is None else [basket, item])
    read = table.parts().map(partial(_read_log, names)).kept("reading purchases")
    notes = read.fold(operator.itemgetter(1), operator.add, "reading purchases").notes(table, names)
    rows: Parts[pl.DataFrame] = read.map(operator.itemgetter(0))
    if basket is not None:
        rows = rows.regrouped(_dealt, "regrouping baskets").map(partial(_together, names))
    return replace(
        PartitionedBaskets.merged(rows.map(baskets_of).kept("reading baskets")), notes=tuple(notes)
    )


def _read_log(names: list[str], table: Table) -> tuple[pl.DataFrame, LogTally]:
    return log_rows(table, names).cast(pl.String), LogTally.of(table, names)


def _dealt(count: int, rows: pl.DataFrame) -> dict[int, pl.DataFrame]:
    """The rows in up to `count` pieces, by a hash of their basket."""
    numbers = rows.to_series().hash().to_numpy() % np.uint64(count)
    order = np.argsort(numbers.astype(np.min_scalar_type(count)), kind="stable")
    used, starts = np.unique(numbers[order], return_index=True)
    return {
        int(number): rows[places] for number, places in zip(used, np.split(order, starts[1:]), strict=False)
    }


def _together(names: list[str], pieces: list[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat([pl.DataFrame(schema=dict.fromkeys(names, pl.String)), *pieces])
