"""The rows behind a stored finding."""

import numpy as np
import polars as pl

from assay._runtime.errors import AssayError
from assay._runtime.words import counted, listed, quoted
from assay.data.notes import Change
from assay.data.table import Table
from assay.discover.stored_run import StoredRun
from assay.prepare.expressions import columns_in


def finding_rows(run: StoredRun, table: Table, number: int) -> tuple[pl.DataFrame, list[Change]]:
    """The table's rows that meet a finding's rule, with all their columns, and notes on the choice.

    A driver counted only rows with a target, and so does this in the run's own table. In any other, rows
    that have none yet are just those to act on.
    """
    finding, target = run.finding(number), run.record["target"]
    needed = columns_in(finding["where"])
    later = run.conform(table, [*needed, *filter(None, [target])])
    if lacking := later.lacking(finding["where"]):
        absent = f"{table.source} lacks {listed(map(quoted, lacking))}, which finding {number} needs."
        raise AssayError(later.refusals.get(lacking[0], absent))
    met = later.rows_where(finding["where"])
    changes = [change for name in needed for change in later.columns[name].changes]
    if finding["kind"] == "driver" and target in later.columns:
        labelled = met & ~np.isnan(later.columns[target].matrix.values[0])
        if table.frame.height == run.record["rows"] and labelled.sum() == finding["rows"] < met.sum():
            rows = counted(int(met.sum() - labelled.sum()), "row")
            changes.append(Change(f"Left out {rows} with no {quoted(target)}, as the finding did."))
            met = labelled
    return table.with_unread_cells().filter(met), changes
