"""Scores for unusual rows, higher for stranger ones. Only the estimators load scikit-learn."""

from typing import TYPE_CHECKING

from assay._runtime.exports import exporter

if TYPE_CHECKING:
    from assay.outliers.columns import IQR as IQR
    from assay.outliers.columns import ZScore as ZScore
    from assay.outliers.default import Outliers as Outliers
    from assay.outliers.models import ClusterDistance as ClusterDistance
    from assay.outliers.models import IsolationForest as IsolationForest
    from assay.outliers.neighbours import LOF as LOF
    from assay.outliers.neighbours import KNNDistance as KNNDistance

_HOMES = {
    "Outliers": "default",
    **dict.fromkeys(["IQR", "ZScore"], "columns"),
    **dict.fromkeys(["ClusterDistance", "IsolationForest"], "models"),
    **dict.fromkeys(["LOF", "KNNDistance"], "neighbours"),
}
__all__ = sorted(_HOMES)
__getattr__ = exporter(__name__, _HOMES)
