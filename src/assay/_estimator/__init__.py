"""The glue between tables of any kinds and scikit-learn's protocol. Importing it loads scikit-learn."""

from assay._estimator.table import TableEstimator

__all__ = ["TableEstimator"]
