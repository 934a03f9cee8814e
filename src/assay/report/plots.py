"""`assay.plot`: a chart for each kind of result."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from assay._runtime.errors import AssayError
from assay._runtime.parameters import check_choice

Charts = dict[str, Callable[[], Any]]

# For each class, the function that gives its chart, or its `Charts`. Names spare loading all of them.
_DRAWERS = {
    "Discovery": "finding_charts:run_chart",
    "PatternRun": "pattern_charts:run_chart",
    "Findings": "finding_charts:findings_chart",
    "Profile": "profile_charts:profile_chart",
    "PatternTable": "pattern_charts:patterns_chart",
    "Segmentation": "proximity:segmentation_charts",
    "Unusual": "proximity:unusual_charts",
    "Silhouette": "proximity_charts:silhouette_chart",
    "Validation": "evaluation_charts:validation_charts",
    "Comparison": "evaluation_charts:comparison_chart",
    "Confusion": "evaluation_charts:confusion_chart",
    "Curves": "evaluation_charts:curve_charts",
    "FittingCurve": "evaluation_charts:fitting_chart",
    "TreeModel": "tree_chart:tree_chart",
    "EitherTree": "model_charts:either_tree_charts",
    "Readable": "model_charts:rule_charts",
    "NaiveBayes": "model_charts:bayes_charts",
    "Wrapped": "model_charts:wrapped_charts",
    "Network": "model_charts:loss_chart",
    "Reducer": "feature_charts:reducer_charts",
    "Selector": "feature_charts:selection_chart",
    "FeatureScores": "feature_charts:scores_chart",
    "Risk": "privacy_charts:risk_charts",
    "Anonymized": "privacy_charts:loss_chart",
    "Bias": "privacy_charts:bias_charts",
    "Supervised": None,
    "TableTransformer": None,
    "TableEstimator": "proximity:model_charts",
}


def plot(result: object, kind: str | None = None) -> Any:
    """An Altair chart of a result or a fitted model. `kind` chooses among several.

    It shows in a notebook, and `.save("name.png")` writes it.
    """
    if hasattr(result, "fit") and not any(name.endswith("_") for name in vars(result)):
        raise AssayError(f"this {type(result).__name__} has nothing to draw. Call fit first.")
    if not (charts := charts_of(result)):
        if type(result).__module__.startswith("assay."):
            raise AssayError(f"a {type(result).__name__} has no chart. Print it, or call its to_polars.")
        raise AssayError(f"assay.plot draws assay's own results, not a {type(result).__name__}.")
    return pick(charts, kind)


def charts_of(result: object) -> Charts:
    """The charts that a result offers, by kind; the most telling is first."""
    own = (kind.__name__ for kind in type(result).__mro__ if kind.__module__.startswith("assay."))
    if not (drawer := next((_DRAWERS[name] for name in own if name in _DRAWERS), None)):
        return {}
    module, _, name = drawer.partition(":")
    draw = getattr(import_module(f"assay.report.{module}"), name)
    return draw(result) if name.endswith("_charts") else {name.removesuffix("_chart"): lambda: draw(result)}


def pick(charts: Charts, kind: str | None) -> Any:
    """The chart of one kind; by default, the first."""
    return charts[check_choice("chart", kind or next(iter(charts)), charts)]()
