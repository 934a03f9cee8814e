"""Scores of models, from rows that they never saw."""

from assay.evaluate.comparison import compare
from assay.evaluate.counts import confusion
from assay.evaluate.fitting import complexity_curve, learning_curve
from assay.evaluate.ranking import curves
from assay.evaluate.validation import validate

__all__ = ["compare", "complexity_curve", "confusion", "curves", "learning_curve", "validate"]
