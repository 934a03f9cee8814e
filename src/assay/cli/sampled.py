"""The input and output of a command that works on a sample where the table is in partitions."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from assay.cli.loading import opened_table
from assay.cli.options import Reading
from assay.cli.outputs import OTHERS, beside, save_all, write_other

if TYPE_CHECKING:
    import polars as pl

    from assay.data.table import Table
    from assay.discover.all_rows import SampledSegmentation
    from assay.io.partitioned import PartitionedTable
    from assay.io.row_writer import Piece


@contextmanager
def sampled_table(
    files: list[str], reading: Reading, memory: str | None, scheduler: str | None, seed: int
) -> Iterator[tuple["Table", "PartitionedTable | None"]]:
    """The table and None; or a uniform sample, and the partitions that it is drawn from."""
    with opened_table(files, reading, memory, scheduler) as opened:
        from assay.data.table import Table
        from assay.io.opening import gathered

        if isinstance(table := gathered(opened), Table):
            yield table, None
        else:
            yield replace(table.sample(table.sample_size, seed), problems=table.problems), table


def save_clusters(
    outputs: Sequence[Path],
    result: "SampledSegmentation",
    table: "PartitionedTable",
    page: Callable[[], str],
    chart: Callable[[], Any],
) -> None:
    """Write every output or none, as `outputs.save` does, with the rows a partition at a time."""
    from assay.io.row_writer import writing_rows

    def write_one(output: Path, scratch: Path) -> None:
        if output.suffix.lower() in OTHERS:
            write_other(output, scratch, result, page, chart)
            return
        with writing_rows(scratch, output) as writer:
            for piece in table.map(partial(_piece, result.numberer(), output), label="writing rows"):
                writer.add(piece)

    save_all(outputs, write_one)


def _piece(numbers_of: Callable[["Table"], "pl.DataFrame"], output: Path, table: "Table") -> "Piece":
    from assay.io.row_writer import Piece

    return Piece.of(beside(table.with_unread_cells(), numbers_of(table), tell=lambda _: None), output)
