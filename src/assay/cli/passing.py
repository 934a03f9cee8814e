"""What one command passes to the next: a run's stored files, and rows for a file or a pipe."""

import shutil
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from assay._runtime.errors import AssayError
from assay._runtime.words import counted
from assay.cli.terminal import lines, note

if TYPE_CHECKING:
    import polars as pl

    from assay.cli.working import Work
    from assay.io.row_writer import Piece

Run = Annotated[Path, Argument(metavar="RUN", help="The folder that assay mine wrote, or its findings.json.")]
RowsOutput = Annotated[
    Path | None,
    Option("--output", "-o", metavar="FILE", help="The table to write. By default, CSV on standard output."),
]


def stored_path(path: Path, name: str) -> Path:
    """`path`, or the file called `name` in it if it is a run's folder."""
    return path / name if path.is_dir() else path


def deliver_pieces(pieces: Iterable["Piece | None"], output: Path | None) -> None:
    """`deliver_rows` for partitions, each encoded for `destination(output)`. It delivers all or nothing."""
    from tempfile import TemporaryDirectory

    from assay.io.row_writer import writing_rows
    from assay.io.write import whole_file

    with TemporaryDirectory(prefix="assay-") as folder:
        path = output or Path(folder, destination(None))
        with whole_file(path) as scratch, writing_rows(scratch, path) as writer:
            for piece in filter(None, pieces):
                writer.add(piece)
        if output:
            note(f"{output}, {counted(writer.rows, 'row')}", "wrote")
            return
        with path.open(encoding="utf-8", newline="") as stream:
            if sys.stdout.isatty():
                lines(line.rstrip("\n") for line in stream)
            else:
                shutil.copyfileobj(stream, sys.stdout)


def refuse_working(work: "Work") -> None:
    """Stop if the working is wanted of a table that is read in partitions."""
    if work.wanted:
        raise AssayError(
            "the working is shown only for a table in memory. Give a smaller file, and no --scheduler."
        )


def destination(output: Path | None) -> Path:
    """The name that tells the format of a command's rows."""
    return output or Path("rows.csv")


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
