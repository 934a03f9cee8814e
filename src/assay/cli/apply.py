"""`assay apply`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from assay._runtime.errors import AssayError
from assay.cli.loading import opened_table
from assay.cli.options import Files, Memory, Reading, Scheduler, reads_tables
from assay.cli.outputs import beside
from assay.cli.passing import RowsOutput, deliver_rows, refuse_working, stored_path
from assay.cli.terminal import notes
from assay.cli.working import Work, shows_work

if TYPE_CHECKING:
    import polars as pl

    from assay.data.notes import Change
    from assay.data.table import Table


@reads_tables
@shows_work
def apply(
    model: Annotated[
        Path, Argument(metavar="MODEL", help="A saved model, a run's folder, or a recipe (.toml).")
    ],
    files: Files,
    output: RowsOutput = None,
    positive: Annotated[
        str | None, Option(metavar="CLASS", help="Also give every row's probability of this class.")
    ] = None,
    memory: Memory = None,
    scheduler: Scheduler = None,
    *,
    reading: Reading,
    work: Work,
) -> None:
    """Use a saved model or recipe on new rows."""
    work.aside = output is None
    if model.suffix.lower() == ".toml":
        from assay.cli.replay import replay

        replay(model, files, output, reading, memory, scheduler, work)
        return

    from assay.data.table import Table
    from assay.io.later import open_problems
    from assay.io.write import refuse_overwriting, table_writer
    from assay.store import load

    if output:
        table_writer(output)
    fitted = load(model := stored_path(model, "model.assay"))
    settled = getattr(fitted, "feature_names_in_", ())
    with opened_table(files, reading, memory, scheduler, keep_cells=True) as table:
        refuse_overwriting([output] if output else [], [model, *table.paths])
        if isinstance(table, Table):
            rows, changes = _applied(fitted, positive, reading["n_jobs"], table)
            notes([*table.changes, *changes], open_problems(table, settled))
            work.show_on(fitted, table)
            deliver_rows(rows, output)
            return
        from assay.cli.partition_rows import deliver_partitions

        refuse_working(work)
        if "n_jobs" in getattr(fitted, "__dict__", ()):
            fitted.n_jobs = 1
        deliver_partitions(table, partial(_applied, fitted, positive, 1), output, settled)


def _applied(
    fitted: Any, positive: str | None, n_jobs: int | None, table: "Table"
) -> tuple["pl.DataFrame", list["Change"]]:
    from assay.data.notes import Change
    from assay.discover.predictions import predictions

    if not hasattr(fitted, "predict") or hasattr(fitted, "names_out_"):
        return _transformed(fitted, table, n_jobs), []
    added, changes = predictions(fitted, table, positive, n_jobs)
    renamed: list[str] = []
    rows = beside(table.with_unread_cells(), added, renamed.append)
    return rows, [*changes, *map(Change, renamed)]


def _transformed(step: Any, table: "Table", n_jobs: int | None) -> "pl.DataFrame":
    if type(step).__module__.startswith("assay.features."):
        from assay.cli.features import applied

        return applied(step, table, n_jobs)
    if not hasattr(step, "transform"):
        raise AssayError(f"a {type(step).__name__} neither predicts nor transforms new rows.")

    from assay.data.frames import to_frame

    return to_frame(step.transform(table.frame))
