"""Clustering of tables of any kinds, and measures of the result. Only the estimators load scikit-learn."""

from typing import TYPE_CHECKING

from assay._runtime.exports import exporter

if TYPE_CHECKING:
    from assay.cluster.dbscan import DBSCAN as DBSCAN
    from assay.cluster.evaluation import adjusted_rand as adjusted_rand
    from assay.cluster.evaluation import cohesion as cohesion
    from assay.cluster.evaluation import cophenetic_correlation as cophenetic_correlation
    from assay.cluster.evaluation import entropy as entropy
    from assay.cluster.evaluation import purity as purity
    from assay.cluster.evaluation import separation as separation
    from assay.cluster.evaluation import silhouette as silhouette
    from assay.cluster.hierarchical import Agglomerative as Agglomerative
    from assay.cluster.hierarchical import Diana as Diana
    from assay.cluster.partitional import KMeans as KMeans
    from assay.cluster.partitional import KMedoids as KMedoids
    from assay.cluster.partitional import KPrototypes as KPrototypes

_HOMES = {
    "DBSCAN": "dbscan",
    **dict.fromkeys(["Agglomerative", "Diana"], "hierarchical"),
    **dict.fromkeys(["KMeans", "KMedoids", "KPrototypes"], "partitional"),
    **dict.fromkeys(["silhouette", "cohesion", "separation", "cophenetic_correlation"], "evaluation"),
    **dict.fromkeys(["purity", "entropy", "adjusted_rand"], "evaluation"),
}
__all__ = sorted(_HOMES)
__getattr__ = exporter(__name__, _HOMES)
