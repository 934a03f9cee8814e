"""Reading a command's input while the compiled code loads."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from assay._runtime.blocks import meanwhile
from assay.cli.options import Reading

if TYPE_CHECKING:
    from assay.data.table import Table
    from assay.io.partitioned import PartitionedTable


def read_table(files: list[str], reading: Reading, *, keep_cells: bool = False) -> "Table":
    """The table, read while Numba starts: that is pure Python, and parsing mostly leaves the GIL free."""
    from assay.io.options import ReadOptions
    from assay.io.reader import load_table

    with meanwhile(_start_numba):
        return load_table(files, ReadOptions(**reading), keep_cells=keep_cells)


@contextmanager
def opened_table(
    files: list[str], reading: Reading, memory: str | None, scheduler: str | None, *, keep_cells: bool = False
) -> Iterator["Table | PartitionedTable"]:
    """The table, whole if it fits in `memory` and there is no `scheduler`; otherwise in partitions."""
    from assay.distributed.driver import driving
    from assay.io.opening import open_table
    from assay.io.options import ReadOptions

    with driving(memory, scheduler, reading["n_jobs"]) as driver:
        with meanwhile(_start_numba):
            table = open_table(files, ReadOptions(**reading), driver, keep_cells=keep_cells)
        yield table


def _start_numba() -> None:
    from assay._runtime.kernel import start

    start()
