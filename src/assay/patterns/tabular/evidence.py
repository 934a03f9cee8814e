"""The counts, effect and interval behind a finding, taken from every row."""

import math
from typing import Literal

import numpy as np

from assay._runtime.arrays import Floats, Ints
from assay.conditions import Condition, Finding, Rule
from assay.data.matrix import Matrix
from assay.measures.significance import wilson_interval
from assay.quality.profile import Profile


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


def mean_finding(matrix: Matrix, rule: Rule, present: Condition, p_adjusted: float) -> Finding:
    """The mean of the target under `rule`, with Student's interval."""
    from scipy.special import stdtrit

    values, counted = matrix[present.column.name], present.mask(matrix)
    inside = values[rule.mask(matrix) & counted]
    mean, deviation = _mean_and_deviation(inside)
    reach = float(stdtrit(len(inside) - 1, 0.975)) * (deviation / math.sqrt(len(inside)))
    baseline = _mean_and_deviation(values[counted])[0]
    return Finding(
        "driver", rule, present, len(inside), None, mean, baseline, (mean - reach, mean + reach), p_adjusted
    )


def _mean_and_deviation(values: Floats) -> tuple[float, float]:
    # Sorted, so that rounding cannot depend on the order of the rows; scaled, so that squares stay finite.
    scale = 2.0 ** (math.frexp(float(np.abs(values).max()))[1] - 1)
    scaled = np.sort(values) / scale
    return float(scaled.mean()) * scale, float(scaled.std(ddof=1)) * scale
