"""`assay.show_work`: the steps behind a result, as a textbook would lay them out.

Each method has a module that turns a result into blocks, using the functions that made it.
"""

from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np

from assay._runtime.errors import AssayError
from assay._runtime.parameters import check_count
from assay.report.working.ask import Ask
from assay.report.working.blocks import Blocks
from assay.report.working.sheet import Working

__all__ = ["Working", "show_work"]

# For each class or function, the one that explains it. Names spare loading all of them.
_EXPLAINERS = {
    "Stepwise": "preparing:transformer",
    "PCA": "components:components",
    "FeatureScores": "dependence:feature_scores",
    "Proximity": "distances:proximity",
    "TreeModel": "tree:tree",
    "EitherTree": "tree:either_tree",
    "Ripper": "ripper:ripper",
    "NaiveBayes": "bayes:bayes",
    "KNN": "neighbours:neighbours",
    "MLP": "network:network",
    "Confusion": "confusion:confusion",
    "Validation": "confusion:validation",
    "Itemsets": "apriori:levels",
    "Rules": "rules:rules",
    "KMeans": "means:estimator",
    "KPrototypes": "means:estimator",
    "Agglomerative": "linkage:linkage",
    "Diana": "diana:diana",
    "DBSCAN": "dbscan:dbscan",
    "Silhouette": "silhouette:silhouette",
    "LOF": "lof:lof",
    "Learning": "runs:learning",
    "Narrowing": "runs:narrowing",
    "Segmentation": "runs:segmentation",
    "Unusual": "runs:unusual",
    **dict.fromkeys(("entropy", "gini", "misclassification"), "counts:of_classes"),
    **dict.fromkeys(("information_gain", "chi_square"), "counts:of_table"),
}


def show_work(
    result: object, X: Any = None, y: Any = None, *, row: int = 1, most: int | None = None, start: Any = None
) -> Working:
    """The steps behind a result or a fitted estimator. Print it, show it in a notebook, or `save` it.

    `X` and `y` are the table and the target that it was fitted on. They are needed only after a fit on over
    20,000 cells, or for a loaded model. For a model that is explained on one row, that is the `row` of `X`,
    counted from 1. `most` lengthens tables and lists of steps, which otherwise give the first few.
    `start` gives K-means or K-prototypes the centres to take their passes from, as a table.

    >>> from assay.distance import distance
    >>> "3 + 4 + 4 = 11" in str(show_work(distance((2, 3, 5), (5, 7, 1), "manhattan")))
    True
    """
    name = getattr(result, "__name__", type(result).__name__)
    if hasattr(result, "fit") and not any(key.endswith("_") and key[0] != "_" for key in vars(result)):
        raise AssayError(f"this {name} has no working to show. Call fit first.")
    if not (explain := explainer_of(result)):
        raise AssayError(f"there is no working to show for {name}. docs/working.md lists the methods.")
    if start is not None and not hasattr(result, "prototypes_"):
        raise AssayError(f"start is for KMeans and KPrototypes. Leave it out for {name}.")
    ask = Ask(X, y, check_count("row", row), None if most is None else check_count("most", most), start)
    return worked(explain(result, ask))


def worked(blocks: Blocks) -> Working:
    """The working of some blocks. A side calculation that overflows shows as such, without a warning."""
    with np.errstate(all="ignore"):
        return Working.of(blocks)


def explainer_of(result: object) -> Callable[[Any, Ask], Blocks] | None:
    """The function that explains a result, if there is one."""
    kinds = [result] if hasattr(result, "__name__") else type(result).__mro__
    own = (kind.__name__ for kind in kinds if kind.__module__.startswith("assay."))  # type: ignore[attr-defined]
    if not (home := next((_EXPLAINERS[name] for name in own if name in _EXPLAINERS), None)):
        return None
    module, _, name = home.partition(":")
    return getattr(import_module(f"{__name__}.{module}"), name)  # type: ignore[no-any-return]
