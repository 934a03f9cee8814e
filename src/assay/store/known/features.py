"""Reductions and selectors."""

TYPES = {
    "PCA": "features.pca:PCA",
    "SVD": "features.projections:SVD",
    "LDA": "features.projections:LDA",
    "TSNE": "features.embeddings:TSNE",
    "Autoencoder": "features.embeddings:Autoencoder",
    "Reducer.Inputs": "features.inputs:Inputs",
    "Selector": "features.selector:Selector",
}
