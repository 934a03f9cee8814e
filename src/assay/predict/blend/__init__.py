"""The model that `mine` scores: a linear model, a forest and boosting, mixed as held-out rows advise."""

from assay.predict.blend.estimator import Blend

__all__ = ["Blend"]
