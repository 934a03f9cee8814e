"""What `check` counts in a later table. The counts of its partitions add up."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from assay._runtime.arrays import Floats
from assay.data.table import Table
from assay.discover.stored_run import Conformed, StoredRun
from assay.io.later import Misfits
from assay.splits.digest import Digest
from assay.splits.levels import Level, Statistic
from assay.splits.tally import Tally


@dataclass(frozen=True, eq=False)
class Observed:
    """`counts` are those of all rows, as `observe` gives them, and `sampled` those of the rows in memory."""

    counts: dict[Any, Any]
    sampled: dict[Any, Any]

    @property
    def rows(self) -> int:
        """The number of rows."""
        return int(self.counts["rows"])

    def selected(self, finding: int) -> int:
        """The rows that meet a finding's rule."""
        return int(self.counts["selected", finding])

    def tally(self, name: str) -> Tally:
        """The tally of a column's encoded values."""
        digest: Digest = self.counts["column", name]
        return digest.tally(self.sampled["column", name].ends)

    def level(self, finding: int, statistic: Statistic, *, inside: bool) -> Level | None:
        """The level of a finding's outcome, under its rule or in all rows, if any row has a value."""
        key = ("inside" if inside else "overall", finding)
        digest: Digest = self.counts[key]
        if not digest.rows:
            return None
        if statistic == "rate":
            return Level.of_hits(int(digest.ends.counts[digest.ends.values == 1].sum()), digest.rows)
        return Level.of_digest(digest, self.sampled[key].ends, statistic)


def observe(run: StoredRun, later: Conformed) -> dict[Any, Any]:
    """The exact counts of some rows."""
    counts: dict[Any, Any] = {"rows": len(later.table.row_numbers), "notes": Misfits(later.changes)}
    counts |= {
        ("column", name): Digest(Tally.of(one.matrix.values[0])) for name, one in later.columns.items()
    }
    for number, finding in enumerate(run.record["findings"], 1):
        if lacking(finding, later):
            continue
        inside = later.rows_where(finding["where"])
        counts["selected", number] = int(inside.sum())
        if finding["kind"] != "segment":
            values = _outcome(finding, later)
            tally = Tally.of if finding["outcome"]["where"] is None else Tally.of_codes
            counts["inside", number], counts["overall", number] = (
                Digest(tally(values[inside])),
                Digest(tally(values)),
            )
    return counts


def observe_partition(run: StoredRun, names: list[str], table: Table) -> dict[Any, Any]:
    """The counts of a partition, in bounded room."""
    counts = observe(run, run.conform(table, names)) if table.frame.height else {}
    return {key: one.bounded() if isinstance(one, Digest) else one for key, one in counts.items()}


def lacking(finding: dict[str, Any], later: Conformed) -> list[str]:
    """The columns that a finding needs, and a table does not give."""
    measured = [] if finding["kind"] == "segment" else [finding["outcome"]["column"]]
    return [*later.lacking(finding["where"]), *(name for name in measured if name not in later.columns)]


def _outcome(finding: dict[str, Any], later: Conformed) -> Floats:
    """Each row's amount, or whether it is a hit. A driver counts only the rows that have a target."""
    outcome = finding["outcome"]
    values: Floats = later.columns[outcome["column"]].matrix.values[0]
    if outcome["where"] is None:
        return values
    hits = later.rows_where(outcome["where"]).astype(np.float64)
    return np.where(np.isnan(values), np.nan, hits) if finding["kind"] == "driver" else hits
