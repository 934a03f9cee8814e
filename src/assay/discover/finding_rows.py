"""The rows behind a stored finding."""

import numpy as np
import polars as pl

from assay._runtime.arrays import Mask
from assay._runtime.errors import AssayError
from assay._runtime.words import counted, listed, quoted
from assay.data.notes import Change
from assay.data.table import Table
from assay.discover.stored_run import StoredRun
from assay.prepare.expressions import columns_in


def finding_rows(
    run: StoredRun, table: Table, number: int, *, labelled_only: bool | None = None
) -> tuple[pl.DataFrame, list[Change]]:
    """The table's rows that meet a finding's rule, with all their columns, and notes on the choice.

    A driver counted only rows with a target, and so does this in the run's own table. In any other, rows
    that have none yet are just those to act on. A partition is told which by `labelled_only`.
    """
    met, labelled, changes = _selection(run, number, table)
    if labelled_only is None:
        left_out = rows_left_out(run, number, table.frame.height, int(met.sum()), int(labelled.sum()))
        labelled_only, changes = bool(left_out), [*changes, *left_out]
    return table.with_unread_cells().filter(labelled if labelled_only else met), changes


def count_rows(run: StoredRun, number: int, table: Table) -> dict[str, int]:
    """The rows of a partition that have `met` a finding's rule, and those of them that are `labelled`."""
    met, labelled = _selection(run, number, table)[:2] if table.frame.height else np.zeros((2, 0))
    return {"met": int(met.sum()), "labelled": int(labelled.sum())}


def rows_left_out(run: StoredRun, number: int, rows: int, met: int, labelled: int) -> list[Change]:
    """The note on the rows without a target, if the counts show the run's own table and there are any."""
    is_own = rows == run.record["rows"] and labelled == run.finding(number)["rows"] < met
    extent, target = counted(met - labelled, "row"), quoted(run.record["target"])
    return [Change(f"Left out {extent} with no {target}, as the finding did.")] * is_own


def _selection(run: StoredRun, number: int, table: Table) -> tuple[Mask, Mask, list[Change]]:
    finding, target = run.finding(number), run.record["target"]
    needed = columns_in(finding["where"])
    later = run.conform(table, [*needed, *filter(None, [target])])
    if lacking := later.lacking(finding["where"]):
        absent = f"{table.source} lacks {listed(map(quoted, lacking))}, which finding {number} needs."
        raise AssayError(later.refusals.get(lacking[0], absent))
    met = labelled = later.rows_where(finding["where"])
    if finding["kind"] == "driver" and target in later.columns:
        labelled = met & ~np.isnan(later.columns[target].matrix.values[0])
    return met, labelled, [change for name in needed for change in later.columns[name].changes]
