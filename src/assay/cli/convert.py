"""`assay convert`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from assay._runtime.words import counted
from assay.cli.options import Files, Reading, reads_tables
from assay.cli.terminal import note, notes


@reads_tables
def convert(
    files: Files,
    output: Annotated[
        Path,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help="A .csv, .tsv, .parquet, .arrow, .xlsx, .jsonl or .arff file.",
        ),
    ],
    *,
    reading: Reading,
) -> None:
    """Save the table as read, selected, stacked or joined."""
    from assay.io.options import ReadOptions
    from assay.io.reader import load_table
    from assay.io.write import refuse_overwriting, table_writer, write

    table_writer(output)
    table = load_table(files, ReadOptions(**reading))
    refuse_overwriting([output], table.paths)
    write(table.frame, output)
    notes(table.changes, table.problems)
    note(
        f"{output}, {counted(table.frame.height, 'row')} and {counted(table.frame.width, 'column')}", "wrote"
    )
