"""Rules made from a tree."""

from assay.predict.c45rules.estimator import C45Rules

__all__ = ["C45Rules"]
