"""The switch between reading a table whole and in partitions. The first loads nothing of the second."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from assay.data.frames import declared_order
from assay.data.names import as_names
from assay.data.table import Table
from assay.distributed.driver import Driver, is_dask
from assay.io.cells import Cells, read_cells
from assay.io.options import ReadOptions
from assay.io.reader import load_table
from assay.io.splitting import is_large

if TYPE_CHECKING:
    from assay.io.partitioned import PartitionedTable
    from assay.io.partitions import Partitions

_UNKNOWN_LEVELS = ["__UNKNOWN_CATEGORIES__"]


def open_table(
    source: Any, options: ReadOptions, driver: Driver, *, keep_cells: bool = False
) -> "Table | PartitionedTable":
    """The table, in partitions if it needs more memory than the `driver` has, or the work is remote."""
    if isinstance(source, Table) or hasattr(type(source), "sample_and_sum"):
        return source  # type: ignore[no-any-return]
    if not is_large(source, options, driver):
        return load_table(source, options, keep_cells=keep_cells)
    from assay.io.partitioned import PartitionedTable
    from assay.io.partitions import Partitions

    declared, hints = declared_order(source._meta if is_dask(source) else source), options.hints()
    known = {name: levels for name, levels in declared.items() if levels != _UNKNOWN_LEVELS}
    cells, hints = Partitions.open(source, options, driver), replace(hints, order={**known, **hints.order})
    return PartitionedTable(cells, hints, options.where, as_names(options.columns), keep_cells=keep_cells)


def open_cells(
    files: Sequence[str], options: ReadOptions, driver: Driver, mixed: Collection[str] | None
) -> "Cells | Partitions":
    """The unparsed cells, as `read_cells` gives them unless they are more than a sample would hold."""
    if not is_large(files, options, driver):
        return read_cells(files, options, mixed)
    from assay.io.partitioned import sample_size
    from assay.io.partitions import Partitions

    cells = Partitions.open(files, options, driver)
    if cells.rows > sample_size(driver, cells.raw.frame.width):
        return cells
    if len(cells.paths) > 1:
        return read_cells(files, options, mixed)
    written = cells.sample(cells.rows)[0]
    return Cells(replace(cells.raw, frame=written), written, cells.paths)


def gathered(table: "Table | PartitionedTable") -> "Table | PartitionedTable":
    """The table in one piece if a sample would hold all of it anyway."""
    return table if isinstance(table, Table) or table.rows > table.sample_size else table.sample(table.rows)
