"""The counts, effect and interval behind a finding, taken from every row."""

import math
from functools import partial
from typing import Literal

import numpy as np

from assay._runtime.arrays import Floats, Ints
from assay.conditions import Condition, Finding, Rule
from assay.data.matrix import Matrix
from assay.measures.significance import Z_95, wilson_interval
from assay.quality.profile import Profile
from assay.quality.target import Target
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
    from scipy.special import stdtrit

    met, tally = rule.mask(matrix), target.tally
    inside = Tally.of(target.values[met])
    counts = np.zeros(len(tally), np.int64)
    counts[np.searchsorted(tally.values, inside.values)] = inside.counts
    scale, outside, least = tally.scale, tally.counts - counts, critical_z - 1
    scaled = tally.values / scale
    shift = sign * _welch(scaled, counts, outside)
    if shift < least and sign * _welch(tally.running - tally.counts / 2, counts, outside) < least:
        return None
    found = partial(Finding, "driver", rule, target.outcome(None), inside.rows, None, p_adjusted=p_adjusted)
    middle, usual = inside.quantile(0.5), tally.quantile(0.5)
    if shift < Z_95 and sign * (middle - usual) > 0:
        reach = min(0.5, Z_95 / 2 / math.sqrt(inside.rows))
        return found(
            middle, usual, (inside.quantile(0.5 - reach), inside.quantile(0.5 + reach)), statistic="median"
        )
    mean, error = _mean_and_error(scaled, counts)
    reach = float(stdtrit(inside.rows - 1, 0.975)) * error
    baseline = _mean_and_error(scaled, tally.counts)[0] * scale
    interval = ((mean - reach) * scale, (mean + reach) * scale)
    return found(mean * scale, baseline, interval, statistic="mean") if shift >= Z_95 else None


def _welch(values: Floats, inside: Ints, outside: Ints) -> float:
    """Welch's statistic for two groups, each given by how often it holds each value."""
    (mean, error), (other_mean, other_error) = (
        _mean_and_error(values, inside),
        _mean_and_error(values, outside),
    )
    return (mean - other_mean) / (math.hypot(error, other_error) or 1e-300)


def _mean_and_error(values: Floats, counts: Ints) -> tuple[float, float]:
    rows = int(counts.sum())
    mean = float((values * counts).sum()) / rows
    return mean, math.sqrt(float(((values - mean) ** 2 * counts).sum()) / max(rows - 1, 1) / rows)
