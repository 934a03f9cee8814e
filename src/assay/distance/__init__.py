"""Distances and similarities on tables of any kinds, and the search for nearest rows."""

from assay.distance.metrics import Metric
from assay.distance.neighbors import Neighbors
from assay.distance.pairs import distance, pairwise, similarity

__all__ = ["Metric", "Neighbors", "distance", "pairwise", "similarity"]
