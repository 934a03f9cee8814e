"""`assay rows`."""

from typing import Annotated

from typer import Option

from assay.cli.loading import read_table
from assay.cli.options import Files, Reading, reads_tables
from assay.cli.passing import RowsOutput, Run, deliver_rows
from assay.cli.terminal import note, notes


@reads_tables
def rows(
    run: Run,
    files: Files,
    finding: Annotated[int, Option(metavar="N", help="The finding's number in the report.")],
    output: RowsOutput = None,
    *,
    reading: Reading,
) -> None:
    """Write the rows behind a finding, from the run's file or a newer one."""
    from assay.discover.finding_rows import finding_rows
    from assay.discover.stored_run import StoredRun
    from assay.io.write import refuse_overwriting

    stored = StoredRun.load(run)
    text = stored.finding(finding)["text"]
    table = read_table(files, stored.reading(files, reading), keep_cells=True)
    refuse_overwriting([output] if output else [], [stored.path, *table.paths])
    selected, changes = finding_rows(stored, table, finding)
    note(text, f"finding {finding}")
    notes([*table.changes, *changes], stored.open_problems(table))
    deliver_rows(selected, output)
