"""`assay rows`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from assay.cli.loading import opened_table
from assay.cli.options import Files, Memory, Reading, Scheduler, reads_tables
from assay.cli.passing import RowsOutput, Run, deliver_rows
from assay.cli.terminal import note, notes

if TYPE_CHECKING:
    from assay.discover.stored_run import StoredRun
    from assay.io.partitioned import PartitionedTable


@reads_tables
def rows(
    run: Run,
    files: Files,
    finding: Annotated[int, Option(metavar="N", help="The finding's number in the report.")],
    output: RowsOutput = None,
    memory: Memory = None,
    scheduler: Scheduler = None,
    *,
    reading: Reading,
) -> None:
    """Write the rows behind a finding, from the run's file or a newer one."""
    from assay.data.table import Table
    from assay.discover.finding_rows import finding_rows
    from assay.discover.stored_run import StoredRun
    from assay.io.write import refuse_overwriting

    stored = StoredRun.load(run)
    text = stored.finding(finding)["text"]
    with opened_table(files, stored.reading(files, reading), memory, scheduler, keep_cells=True) as table:
        refuse_overwriting([output] if output else [], [stored.path, *table.paths])
        if not isinstance(table, Table):
            note(text, f"finding {finding}")
            _deliver_partitions(stored, table, finding, output)
            return
    selected, changes = finding_rows(stored, table, finding)
    note(text, f"finding {finding}")
    notes([*table.changes, *changes], stored.open_problems(table))
    deliver_rows(selected, output)


def _deliver_partitions(
    run: "StoredRun", table: "PartitionedTable", number: int, output: Path | None
) -> None:
    from assay.cli.partition_rows import deliver_partitions
    from assay.discover.finding_rows import count_rows, finding_rows, rows_left_out

    left_out = []
    if table.rows == run.record["rows"]:
        counts = table.sum(partial(count_rows, run, number), label="counting")
        notes(left_out := rows_left_out(run, number, table.rows, **counts))
    settled = [one["name"] for one in run.record["columns"] if "parsing" in one]
    deliver_partitions(
        table, partial(finding_rows, run, number=number, labelled_only=bool(left_out)), output, settled
    )
