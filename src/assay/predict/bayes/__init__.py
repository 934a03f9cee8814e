"""Naive Bayes on mixed columns."""

from assay.predict.bayes.model import NaiveBayes

__all__ = ["NaiveBayes"]
