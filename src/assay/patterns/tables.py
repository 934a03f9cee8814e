"""Baskets from a source with columns, whether it fits in memory or not."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from assay._runtime.words import quoted
from assay.data.column import Kind
from assay.data.table import Table
from assay.distributed.driver import Driver
from assay.io.baskets_long import as_written, long_baskets
from assay.io.opening import open_table
from assay.io.options import ReadOptions
from assay.io.partitioned import PartitionedTable
from assay.patterns.frequent.scope import AnyBaskets
from assay.patterns.partitioned.logs import from_log
from assay.patterns.partitioned.tables import SAMPLE_ROWS, from_table
from assay.patterns.table_items import column_of_lists, table_baskets


def read_log_baskets(
    source: Any, basket: str | None, item: str, options: ReadOptions, driver: Driver
) -> AnyBaskets:
    """Baskets from a column that names the basket and one that names the item, or from a column of lists."""
    # Text has no levels, so the schema need not hold the name of every basket.
    labels = as_written([item] if basket is None else [basket, item], options, Kind.TEXT)
    return _from_log(open_table(source, labels, driver), basket, item)


def read_table_baskets(
    source: Any, layout: str, ignore: str | Sequence[str], options: ReadOptions, driver: Driver
) -> AnyBaskets:
    """A basket for each row of a table."""
    table = open_table(source, options, driver)
    sample = table if isinstance(table, Table) else table.sample(SAMPLE_ROWS)
    if layout == "auto" and (lists := column_of_lists(sample)):
        baskets = _from_log(table, None, lists)
        return replace(
            baskets, notes=(*baskets.notes, f"Read each cell of {quoted(lists)} as a list of items.")
        )
    if isinstance(table, Table):
        return table_baskets(table, layout, ignore)
    return from_table(table, sample, layout, ignore)


def _from_log(table: Table | PartitionedTable, basket: str | None, item: str) -> AnyBaskets:
    return long_baskets(table, basket, item) if isinstance(table, Table) else from_log(table, basket, item)
