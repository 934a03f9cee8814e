"""Findings from a sample, counted and tested again on every row."""

import math
from dataclasses import dataclass, replace
from functools import reduce
from itertools import product

import numpy as np
import polars as pl

from assay._runtime.arrays import Floats, Ints
from assay.conditions import Condition, Finding
from assay.data import Column
from assay.data.table import Table
from assay.discover.segment_findings import SegmentFinding
from assay.measures.significance import log_fisher, wilson_interval
from assay.patterns.tabular.testing import SMALLEST_P
from assay.quality.profile import Profile
from assay.splits.digest import Digest
from assay.splits.levels import Level
from assay.splits.tally import Tally


@dataclass(frozen=True, eq=False)
class Counts:
    """`table[subset, outcome]` for each subset of a rule's conditions, the empty one first and the rule last.

    Outcome 0 is any row at all, 1 any row that counts, and the others are hits. `amounts` are the rule's.
    """

    table: Ints
    amounts: Digest | None

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(
            self.table + other.table, self.amounts and other.amounts and self.amounts + other.amounts
        )


@dataclass(frozen=True, eq=False)
class Claim:
    """What to count for one finding, as expressions on a partition. `amount` is a numeric target."""

    conditions: list[pl.Expr]
    counted: pl.Expr
    outcome: pl.Expr | None
    amount: Column | None = None
    cuts: tuple[float, ...] = ()

    @classmethod
    def of(cls, finding: Finding, cuts: tuple[float, ...]) -> "Claim":
        """The claim of a finding. A numeric target is tested for lying above each of `cuts`."""
        conditions, column = [one.to_polars() for one in finding.rule], finding.outcome.column
        present = Condition(column, "present").to_polars()
        if finding.kind == "association":
            return cls(conditions, pl.lit(True), finding.outcome.to_polars())
        if isinstance(finding, SegmentFinding):
            conditions, cuts = [finding.rule.to_polars()], ()
            if not finding.measured:
                return cls(conditions, pl.lit(True), None)
        if finding.hits is None:
            return cls(conditions, present, None, column, cuts)
        return cls(conditions, present, finding.outcome.to_polars())

    def count(self, table: Table) -> Counts:
        """The counts in one partition."""
        tests = [*self.conditions, self.counted, *([] if self.outcome is None else [self.outcome])]
        met = table.frame.select(test.alias(str(place)) for place, test in enumerate(tests))
        masks = [values.to_numpy() for values in met]
        members, (counted, *hits) = masks[: len(self.conditions)], masks[len(self.conditions) :]
        amounts = None
        if self.amount:
            values = self.amount.encode(table.frame[self.amount.name])
            amounts, hits = (
                Digest.of(values[reduce(np.logical_and, members)]),
                [values > cut for cut in self.cuts],
            )
        outcomes, bits = np.packbits([counted | True, counted, *hits], axis=1), np.packbits(members, axis=1)
        subsets = (
            np.bitwise_and.reduce(bits[list(some)]) for some in product((False, True), repeat=len(bits))
        )
        return Counts(
            np.array([np.bitwise_count(outcomes & rows).sum(axis=1, dtype=np.int64) for rows in subsets]),
            amounts,
        )


def recounted(finding: Finding, counts: Counts, sample: Profile, whole: Level | None) -> Finding:
    """A finding with the figures of all rows. `whole` is the level of a numeric target in all of them."""
    (total, all_counted, *all_hits), (selected, rows, *hits) = counts.table[[0, -1]].tolist()
    if counts.amounts and whole:
        own: Floats = sample.matrix[finding.outcome.column.name][finding.rule.mask(sample.matrix)]
        level, baseline = Level.of_digest(counts.amounts, Tally.of(own), finding.statistic), whole.value
    elif hits:
        level, baseline = Level.of_hits(hits[0], rows), all_hits[0] / all_counted
    else:
        level, baseline = Level(0, None, rows / total, wilson_interval(rows, total)), finding.baseline
    found = replace(
        finding, rows=rows, hits=level.hits, value=level.value, baseline=baseline, interval=level.interval
    )
    if not isinstance(found, SegmentFinding):
        return found
    segment = replace(found.segment, size=round(found.segment.share * total))
    return replace(found, rows=selected, share=selected / total, measured=level.rows, segment=segment)


def retested(finding: Finding, counts: Counts, tests: float) -> float:
    """The p-value on all rows against the hardest generalisation, adjusted for so many `tests`."""
    rows, rises = counts.table[:, 1].tolist(), finding.value > finding.baseline
    least = 0.0
    for column in counts.table.T[2:]:
        hits = (column if rises else counts.table[:, 1] - column).tolist()
        worst = max(
            log_fisher(hits[-1], rows[-1], *other) for other in zip(hits[:-1], rows[:-1], strict=True)
        )
        least = min(least, worst)
    return max(SMALLEST_P, math.exp(min(0.0, least + math.log(max(tests, 1)))))
