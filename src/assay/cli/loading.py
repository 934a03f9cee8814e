"""Reading a command's input while the compiled code loads."""

from typing import TYPE_CHECKING

from assay._runtime.blocks import meanwhile
from assay.cli.options import Reading

if TYPE_CHECKING:
    from assay.data.table import Table


def read_table(files: list[str], reading: Reading, *, keep_cells: bool = False) -> "Table":
    """The table, read while Numba starts: that is pure Python, and parsing mostly leaves the GIL free."""
    from assay.io.options import ReadOptions
    from assay.io.reader import load_table

    with meanwhile(_start_numba):
        return load_table(files, ReadOptions(**reading), keep_cells=keep_cells)


def _start_numba() -> None:
    from assay._runtime.kernel import start

    start()
