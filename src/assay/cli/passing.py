"""What one command passes to the next: a run's stored files, and rows for a file or a pipe."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from assay._runtime.words import counted
from assay.cli.terminal import lines, note

if TYPE_CHECKING:
    import polars as pl

Run = Annotated[Path, Argument(metavar="RUN", help="The folder that assay mine wrote, or its findings.json.")]
RowsOutput = Annotated[
    Path | None,
    Option("--output", "-o", metavar="FILE", help="The table to write. By default, CSV on standard output."),
]


def stored_path(path: Path, name: str) -> Path:
    """`path`, or the file called `name` in it if it is a run's folder."""
    return path / name if path.is_dir() else path


def deliver_rows(rows: "pl.DataFrame", output: Path | None) -> None:
    """Write rows to a file, or as CSV to standard output."""
    from assay.io.write import csv_text, write

    if output:
        write(rows, output)
        note(f"{output}, {counted(rows.height, 'row')}", "wrote")
    elif sys.stdout.isatty():
        lines(csv_text(rows).rstrip("\n").split("\n"))
    else:
        print(csv_text(rows), end="")
