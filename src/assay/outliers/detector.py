"""What every outlier detector shares: its scores, its cut-off, and scikit-learn's view of them."""

import math
from statistics import NormalDist
from typing import Any, Self

import numpy as np
from sklearn.base import OutlierMixin

from assay._estimator import TableEstimator
from assay._runtime.arrays import Floats, Ints
from assay._runtime.errors import AssayError
from assay._runtime.parameters import check_amount


class Detector(OutlierMixin, TableEstimator):  # type: ignore[misc]
    """`scores_` are higher for stranger rows, and `flagged_` marks those above `threshold_`.

    With `contamination="auto"` the method's own cut-off holds, and may flag nothing; a share flags that
    share. `predict` and `score_samples` follow scikit-learn's signs, and take a row that equals a fitted
    one for that row.
    """

    scores_: Floats

    def fit(self, X: Any, y: Any = None) -> Self:
        """Score the rows of `X`, each against the others."""
        share = None if self.contamination == "auto" else check_amount("contamination", self.contamination)
        if share is not None and not 0 < share <= 0.5:
            raise AssayError(f'contamination must be "auto" or a share in (0, 0.5], not {share}.')
        self.scores_ = self._fit_scores(X)
        self.threshold_ = self._cut_off() if share is None else float(np.quantile(self.scores_, 1 - share))
        self.flagged_, self.offset_ = self.scores_ > self.threshold_, -self.threshold_
        return self

    def fit_predict(self, X: Any, y: Any = None) -> Ints:
        """-1 for each flagged row, and 1 for the others."""
        return np.where(self.fit(X).flagged_, -1, 1)

    def score_samples(self, X: Any) -> Floats:
        """The negated scores of new rows: lower is stranger."""
        return -self._new_scores(X)

    def decision_function(self, X: Any) -> Floats:
        """How far new rows are inside the cut-off; negative for outliers."""
        return self.score_samples(X) - self.offset_

    def predict(self, X: Any) -> Ints:
        """-1 for each new row past the cut-off, and 1 for the others."""
        return np.where(self.decision_function(X) < 0, -1, 1)

    def _fit_scores(self, X: Any) -> Floats:
        raise NotImplementedError

    def _new_scores(self, X: Any) -> Floats:
        raise NotImplementedError

    def _cut_off(self) -> float:
        return far_fence(self.scores_)


def normal_extreme(count: int, chance: float = 0.01) -> float:
    """The z that the largest of `count` normal values passes with this `chance`."""
    return -NormalDist().inv_cdf(chance / count)


def far_fence(distances: Floats, least_ratio: float = 2.0) -> float:
    """The distance past which a row is flagged: far out on a log-normal fitted to the upper half of them."""
    positive = distances[distances > 0]
    if len(positive) < len(distances) / 10:
        # Nearly all rows coincide, so any that stands apart is unusual.
        return 0.0
    middle, upper = np.log(np.quantile(positive, [0.5, 0.9], method="lower"))
    spread = (upper - middle) / NormalDist().inv_cdf(0.9)
    return math.exp(middle + max(math.log(least_ratio), normal_extreme(len(distances), 0.001) * spread))


def require_rows(rows: int) -> None:
    """Stop unless each row has another to be compared with."""
    if rows < 2:
        raise AssayError("cannot find outliers in one sample (row): a row is unusual only beside others.")
