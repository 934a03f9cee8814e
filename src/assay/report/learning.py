"""The page and the charts of `assay learn`."""

from typing import Any

from assay.discover.learning import Learning
from assay.report import evaluation_charts
from assay.report.bias_figures import panels
from assay.report.plots import Charts, charts_of, pick
from assay.report.rendering import images, render


def chart(result: Learning, kind: str | None) -> Any:
    """One chart; by default the comparison if there is one, and else the model's picture."""
    return pick(_charts(result, kind), kind)


def page(result: Learning, kind: str | None) -> str:
    """The report, with every chart that needs no further fitting, and the one that was asked for."""
    return render(
        "learning.html", result=result, panels=panels(result.bias), images=images(_charts(result, kind))
    )


def _charts(result: Learning, kind: str | None) -> Charts:
    charts: Charts = {}
    if comparison := result.comparison:
        charts["comparison"] = lambda: evaluation_charts.comparison_chart(comparison)
    if own := charts_of(result.model):
        charts["model"] = next(iter(own.values()))
    charts |= evaluation_charts.validation_charts(result.validation)
    if kind in ("learning", "complexity"):
        charts[kind] = lambda: evaluation_charts.fitting_chart(result.curve(kind))
    return charts
