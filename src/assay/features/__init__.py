"""Fewer columns: components, scores and selection."""

from assay._runtime.exports import exporter

_HOMES = {
    "PCA": "pca",
    **dict.fromkeys(["SVD", "LDA"], "projections"),
    **dict.fromkeys(["TSNE", "Autoencoder"], "embeddings"),
    "score_features": "scores",
    "Selector": "selector",
}
__all__ = sorted(_HOMES)
__getattr__ = exporter(__name__, _HOMES)
