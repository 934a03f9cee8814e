"""The counts, effect and interval behind a finding, taken from every row."""

import math
from typing import Literal

import numpy as np

from assay._runtime.arrays import Floats, Ints
from assay.conditions import Condition, Finding, Rule
from assay.data.matrix import Matrix
from assay.measures.significance import Z_95, wilson_interval
from assay.quality.profile import Profile
from assay.quality.target import Target
from assay.splits.levels import Level, Statistic, mean_and_error
from assay.splits.tally import Tally


def evidence_rows(profile: Profile, rows: Ints | None = None) -> Ints | None:
    """`rows` (None for all) without the copies of records, which would count as evidence twice."""
    if not len(profile.copied_rows):
        return rows if rows is not None and len(rows) < profile.rows else None
    return np.setdiff1d(
        np.arange(profile.rows) if rows is None else rows, profile.copied_rows, assume_unique=True
    )


def rate_finding(
    kind: Literal["driver", "association"], matrix: Matrix, rule: Rule, outcome: Condition, p_adjusted: float
) -> Finding:
    """The rate of `outcome` under `rule`. A driver counts only the rows that have a target."""
    counted = Rule((Condition(outcome.column, "present"),) if kind == "driver" else ()).mask(matrix)
    inside, hit = rule.mask(matrix) & counted, outcome.mask(matrix)
    rows, hits = int(np.count_nonzero(inside)), int(np.count_nonzero(inside & hit))
    baseline = int(np.count_nonzero(hit)) / int(np.count_nonzero(counted))
    return Finding(
        kind, rule, outcome, rows, hits, hits / rows, baseline, wilson_interval(hits, rows), p_adjusted
    )


def amount_finding(
    matrix: Matrix, rule: Rule, target: Target, sign: int, critical_z: float, p_adjusted: float
) -> Finding | None:
    """The level of a numeric target under `rule`; None if only its spread differs.

    The level is the mean, or the median where extreme values hide a shift in the mean.
    """
    met, tally = rule.mask(matrix), target.tally
    inside = Tally.of(target.values[met])
    counts = np.zeros(len(tally), np.int64)
    counts[np.searchsorted(tally.values, inside.values)] = inside.counts
    scale, outside, least = tally.scale, tally.counts - counts, critical_z - 1
    scaled = tally.values / scale
    shift = sign * _welch(scaled, counts, outside)
    if shift < least and sign * _welch(tally.running - tally.counts / 2, counts, outside) < least:
        return None
    by_median = shift < Z_95 and sign * (inside.quantile(0.5) - tally.quantile(0.5)) > 0
    if shift < Z_95 and not by_median:
        return None
    statistic: Statistic = "median" if by_median else "mean"
    level, usual = (Level.of_amounts(one, statistic) for one in (inside, tally))
    outcome = target.outcome(None)
    return Finding(
        "driver",
        rule,
        outcome,
        level.rows,
        None,
        level.value,
        usual.value,
        level.interval,
        p_adjusted,
        statistic,
    )


def _welch(values: Floats, inside: Ints, outside: Ints) -> float:
    """Welch's statistic for two groups, each given by how often it holds each value."""
    (mean, error), (other_mean, other_error) = (
        mean_and_error(values, inside),
        mean_and_error(values, outside),
    )
    return (mean - other_mean) / (math.hypot(error, other_error) or 1e-300)
