"""What every outlier detector shares: its scores, its cut-off, and scikit-learn's view of them."""

import logging
from typing import Any, Self

import numpy as np
from sklearn.base import OutlierMixin

from assay._estimator import TableEstimator
from assay._runtime.arrays import Floats, Ints
from assay.outliers.fences import check_share, share_fence


class Detector(OutlierMixin, TableEstimator):  # type: ignore[misc]
    """`scores_` are higher for stranger rows, and `flagged_` marks those above `threshold_`.

    With `contamination="auto"` the method's own cut-off holds, and may flag nothing; a share flags that
    share, as nearly as ties allow. `predict` and `score_samples` follow scikit-learn's signs, and take a row
    that equals a fitted one for that row.
    """

    scores_: Floats

    def fit(self, X: Any, y: Any = None) -> Self:
        """Score the rows of `X`, each against the others."""
        share = check_share(self.contamination)
        self.scores_ = self._fit_scores(X)
        self.threshold_ = self._cut_off() if share is None else share_fence(self.scores_, share)
        self.flagged_, self.offset_ = self.scores_ > self.threshold_, -self.threshold_
        if share and not self.flagged_.any():
            logging.getLogger("assay").warning("every row has the same score, so no share can be flagged")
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
        raise NotImplementedError
