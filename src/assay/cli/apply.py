"""`assay apply`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from assay._runtime.errors import AssayError
from assay.cli.loading import read_table
from assay.cli.options import Files, Reading, reads_tables
from assay.cli.outputs import beside
from assay.cli.passing import RowsOutput, deliver_rows, stored_path
from assay.cli.terminal import notes

if TYPE_CHECKING:
    import polars as pl

    from assay.data.table import Table


@reads_tables
def apply(
    model: Annotated[
        Path, Argument(metavar="MODEL", help="A saved model, a run's folder, or a recipe (.toml).")
    ],
    files: Files,
    output: RowsOutput = None,
    positive: Annotated[
        str | None, Option(metavar="CLASS", help="Also give every row's probability of this class.")
    ] = None,
    *,
    reading: Reading,
) -> None:
    """Use a saved model or recipe on new rows."""
    if model.suffix.lower() == ".toml":
        from assay.cli.replay import replay

        replay(model, files, output, reading)
        return

    from assay.discover.predictions import predictions
    from assay.io.later import open_problems
    from assay.io.write import refuse_overwriting, table_writer
    from assay.store import load

    if output:
        table_writer(output)
    fitted = load(model := stored_path(model, "model.assay"))
    table = read_table(files, reading, keep_cells=True)
    refuse_overwriting([output] if output else [], [model, *table.paths])
    if hasattr(fitted, "predict") and not hasattr(fitted, "names_out_"):
        added, changes = predictions(fitted, table, positive, reading["n_jobs"])
        rows = beside(table.with_unread_cells(), added)
    else:
        rows, changes = _transformed(fitted, table, reading["n_jobs"]), []
    notes([*table.changes, *changes], open_problems(table, getattr(fitted, "feature_names_in_", ())))
    deliver_rows(rows, output)


def _transformed(step: Any, table: "Table", n_jobs: int | None) -> "pl.DataFrame":
    if type(step).__module__.startswith("assay.features."):
        from assay.cli.features import applied

        return applied(step, table, n_jobs)
    if not hasattr(step, "transform"):
        raise AssayError(f"a {type(step).__name__} neither predicts nor transforms new rows.")

    from assay.data.frames import to_frame

    return to_frame(step.transform(table.frame))
