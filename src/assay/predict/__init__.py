"""Models of classes and numbers, on tables of any kinds."""

from typing import TYPE_CHECKING

from assay._runtime.exports import exporter

if TYPE_CHECKING:
    from assay.predict.bayes import NaiveBayes as NaiveBayes
    from assay.predict.blend import Blend as Blend
    from assay.predict.c45rules import C45Rules as C45Rules
    from assay.predict.catalogue import model as model
    from assay.predict.knn import KNN as KNN
    from assay.predict.ripper import Ripper as Ripper
    from assay.predict.tree import DecisionTree as DecisionTree
    from assay.predict.tree import RegressionTree as RegressionTree

_HOMES = {
    **dict.fromkeys(["DecisionTree", "RegressionTree"], "tree"),
    "C45Rules": "c45rules",
    "Ripper": "ripper",
    "NaiveBayes": "bayes",
    "Blend": "blend",
    "KNN": "knn",
    "model": "catalogue",
}
__all__ = sorted(_HOMES)
__getattr__ = exporter(__name__, _HOMES)
