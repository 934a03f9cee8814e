"""Models of classes and numbers, on tables of any kinds."""

from assay._runtime.exports import exporter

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
