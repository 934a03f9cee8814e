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
    """Write the table that assay reads, after any selecting, stacking or joining."""
    from assay.io.options import ReadOptions
    from assay.io.reader import load_table
    from assay.io.write import refuse_overwriting, table_writer, write

    table_writer(output)
    refuse_overwriting([output], files)
    table = load_table(files, ReadOptions(**reading))
    write(table.frame, output)
    notes(table.changes, table.problems)
    note(
        f"{output}, {counted(table.frame.height, 'row')} and {counted(table.frame.width, 'column')}", "wrote"
    )
