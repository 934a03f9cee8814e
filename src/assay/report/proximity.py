"""The charts that each result of clustering or outlier search offers, and their pages."""

import base64
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from assay._runtime.errors import AssayError
from assay._runtime.parameters import check_choice
from assay.cluster.projection import Projection
from assay.discover.segments import Segmentation
from assay.report import proximity_charts as draw
from assay.report.rendering import render

if TYPE_CHECKING:
    from assay.discover.unusual import Unusual

Charts = dict[str, Callable[[], Any]]


def pick(charts: Charts, kind: str | None) -> Any:
    """The chart of one kind; by default, the first."""
    return charts[check_choice("chart", kind or next(iter(charts)), charts)]()


def segmentation_charts(result: Segmentation) -> Charts:
    """The charts of `assay cluster`."""
    charts: Charts = {"projection": lambda: draw.projection_chart(result.projection, result.numbers)}
    if hasattr(result.model, "linkage_matrix_"):
        charts["dendrogram"] = model_charts(result.model)["dendrogram"]
    if (silhouette := result.silhouette) is not None:
        charts["silhouette"] = lambda: draw.silhouette_chart(silhouette)
    if result.selection.method == "dbscan":
        charts["k-distance"] = lambda: draw.k_distance_chart(result.k_distances, result.measures["eps"])
    elif result.selection.curve:
        charts["k-curve"] = lambda: draw.k_curve_chart(
            result.selection.curve, len(result.segments), result.why_this_count
        )
    return charts


def model_charts(model: Any) -> Charts:
    """The charts of a fitted estimator."""
    if hasattr(model, "scores_"):
        return {
            "scores": lambda: draw.curve_chart("Outlier scores", "Score", model.scores_, model.threshold_)
        }
    charts: Charts = {}
    if hasattr(model, "linkage_matrix_"):
        charts["dendrogram"] = lambda: draw.dendrogram_chart(model.linkage_matrix_, model.n_clusters_)
    if not hasattr(model, "space_"):
        raise AssayError("this model has no rows to draw: a stored one keeps only its centres. Fit it first.")
    charts["projection"] = lambda: draw.projection_chart(Projection.of(model.space_), model.labels_)
    if hasattr(model, "eps_"):
        charts["k-distance"] = lambda: draw.k_distance_chart(model.k_distances(), model.eps_)
    return charts


def unusual_charts(result: "Unusual") -> Charts:
    """The chart of `assay outliers`."""
    return {"scores": lambda: draw.curve_chart("Outlier scores", "Score", result.scores, result.threshold)}


def segments_page(result: Segmentation) -> str:
    """The report of a clustering."""
    return render("segments.html", result=result, images=_images(segmentation_charts(result)))


def unusual_page(result: "Unusual") -> str:
    """The report of a search for outliers."""
    return render("unusual.html", result=result, images=_images(unusual_charts(result)))


def _images(charts: Charts) -> dict[str, str]:
    """Each chart as the address of an image, in which no text can act as markup."""
    import vl_convert

    drawn = {
        kind: vl_convert.vegalite_to_svg(chart().to_dict(validate=False)) for kind, chart in charts.items()
    }
    return {
        kind: "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode()
        for kind, svg in drawn.items()
    }
