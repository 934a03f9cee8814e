"""Scores for unusual rows, higher for stranger ones. No row is ever removed."""

from assay.outliers.columns import IQR, ZScore
from assay.outliers.default import Outliers
from assay.outliers.models import ClusterDistance, IsolationForest
from assay.outliers.neighbours import LOF, KNNDistance

__all__ = ["IQR", "LOF", "ClusterDistance", "IsolationForest", "KNNDistance", "Outliers", "ZScore"]
