"""Cut-offs for outlier scores."""

import math
from dataclasses import replace
from statistics import NormalDist
from typing import Any

import numpy as np

from assay._runtime.arrays import Floats
from assay._runtime.errors import AssayError
from assay._runtime.parameters import check_amount
from assay.distance.formula import ASYMMETRIC, MISMATCH
from assay.distance.space import Space
from assay.outliers.straightening import common_step

_STEPS, _STEP_ROWS = 3.5, 20_000
# The metrics whose coordinates are the columns themselves. Prototypes are placed as for matching.
_BY_COLUMN = ("auto", "gower", "matching", "euclidean", "sqeuclidean", "manhattan", "chebyshev", "minkowski")


def far_fence(distances: Floats, least_ratio: float = 2.0, rows: int | None = None) -> float:
    """The distance past which a row is flagged: far out on a log-normal fitted to the upper half of them.

    If they are a sample, `rows` is the size of the table.
    """
    positive = distances[distances > 0]
    if len(positive) < len(distances) / 10:
        # Nearly all rows coincide, so any that stands apart is unusual.
        return 0.0
    middle, upper = np.log(np.quantile(positive, [0.5, 0.9], method="lower"))
    spread = (upper - middle) / NormalDist().inv_cdf(0.9)
    extreme = -NormalDist().inv_cdf(0.001 / (rows or len(distances)))
    return math.exp(middle + max(math.log(least_ratio), extreme * spread))


def fence_in(space: Space, distances: Floats) -> float:
    """The `far_fence` of distances in a space, allowing for the steps in which counts and scales move."""
    step = _longest_step(space)
    return max(far_fence(distances + step) - step, _STEPS * step)


def _longest_step(space: Space) -> float:
    if space.metric.name not in _BY_COLUMN:
        return 0.0
    some = space.points[:, :: space.rows // _STEP_ROWS + 1]
    moves = np.diag([common_step(values[~np.isnan(values)]) for values in some])
    moves[np.isin(space.how.terms, (MISMATCH, ASYMMETRIC))] = 0
    return float(
        replace(space, points=np.zeros((len(moves), 1))).distances(replace(space, points=moves), 1).max()
    )


def check_share(contamination: Any) -> float | None:
    """The share of rows to flag, or None for the method's own cut-off."""
    share = None if contamination == "auto" else check_amount("contamination", contamination)
    if share is not None and not 0 < share <= 0.5:
        raise AssayError(f'contamination must be "auto" or a share in (0, 0.5], not {share}.')
    return share


def share_fence(scores: Floats, share: float) -> float:
    """The score that `share` of the rows pass.

    Rows that tie there are flagged together, if that comes nearer the share or none would be flagged
    otherwise. Those with the lowest score never are.
    """
    fence, wanted = float(np.quantile(scores, 1 - share)), share * len(scores)
    above, tied = int((scores > fence).sum()), int((scores == fence).sum())
    if tied > 1 and fence > scores.min() and (not above or above + tied - wanted < wanted - above):
        return float(scores[scores < fence].max())
    return fence


def require_rows(rows: int) -> None:
    """Stop unless each row has another to be compared with."""
    if rows < 2:
        raise AssayError("cannot find outliers in one sample (row): a row is unusual only beside others.")
