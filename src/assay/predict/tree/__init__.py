"""Trees for classes and for numbers."""

from assay.predict.tree.classifier import DecisionTree
from assay.predict.tree.regressor import RegressionTree

__all__ = ["DecisionTree", "RegressionTree"]
