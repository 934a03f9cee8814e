"""Writing the rows that a command makes of each partition of a table."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

import polars as pl

from assay.cli.passing import deliver_pieces, destination
from assay.cli.terminal import notes
from assay.data.notes import Change
from assay.data.table import Table
from assay.io.later import Misfits, open_problems
from assay.io.partitioned import PartitionedTable
from assay.io.row_writer import Piece

Work = Callable[[Table], tuple[pl.DataFrame, list[Change]]]


def deliver_partitions(
    table: PartitionedTable, work: Work, output: Path | None, settled: Iterable[str]
) -> None:
    """Write the rows that `work` gives, in order, with its notes. It settles how some columns are read."""
    if (glimpse := table.glimpse()).frame.height:
        # A partition is not refused for what most of its cells are, so rows from all over go first.
        work(glimpse)

    def pieces() -> Iterator[Piece | None]:
        misfits = Misfits()
        for piece, own in table.map(partial(_encoded, work, destination(output)), label="writing rows"):
            misfits = Misfits((misfits + own).of_table(table.cells.rows))
            yield piece
        notes([*table.changes, *misfits.of_table(table.rows)], open_problems(table, settled))

    deliver_pieces(pieces(), output)


def _encoded(work: Work, path: Path, table: Table) -> tuple[Piece | None, Misfits]:
    if table.frame.is_empty():
        return None, Misfits()
    rows, changes = work(table)
    return Piece.of(rows, path), Misfits(changes)
