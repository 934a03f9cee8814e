"""The charts of clusters and outliers, from plain arrays."""

from typing import Any

import altair as alt
import numpy as np

from assay._runtime.arrays import Floats, Ints
from assay._runtime.words import short
from assay.cluster.evaluation import Silhouette
from assay.cluster.projection import Projection
from assay.report.palette import INK, LOWERS, RAISES

_PALETTE = [LOWERS, "#e07b28", "#3d9a50", "#c43c39", "#8a63b8", "#8c5a4a", "#d970b8", "#a5a626", "#23b0c2"]
_PALETTE += [INK, "#8fbfe0", "#f2b77c", "#98d68a", "#f09a96", "#c3b1d9"]
_GREY, _POINTS, _BRANCHES = "#b8bec6", 600, 60


def projection_chart(projection: Projection, labels: Ints) -> Any:
    """Rows on a plane, coloured by cluster."""
    shown, (across, up) = labels[projection.rows], projection.titles
    chart = _chart("Rows by cluster", x=projection.places[0], y=projection.places[1], cluster=_names(shown))
    return chart.mark_circle(size=22, opacity=0.75).encode(
        x=alt.X("x:Q", title=short(across, 60), scale=alt.Scale(zero=False)),
        y=alt.Y("y:Q", title=short(up, 60), scale=alt.Scale(zero=False)),
        color=_colours(shown),
    )


def silhouette_chart(silhouette: Silhouette) -> Any:
    """Each row's silhouette, cluster by cluster, with the mean."""
    kept = np.flatnonzero(~np.isnan(silhouette.values))
    order = _thinned(kept[np.lexsort((-silhouette.values[kept], silhouette.labels[kept]))])
    labels, places = silhouette.labels[order], np.arange(len(order))
    title = f"Silhouette of each row (mean {silhouette:.2f})"
    chart = _chart(
        title, top=places, bottom=places + 1.3, value=silhouette.values[order], cluster=_names(labels)
    )
    bars = chart.mark_rect().encode(
        y=alt.Y("top:Q", axis=None, scale=alt.Scale(reverse=True, nice=False)),
        y2="bottom:Q",
        x=alt.X("value:Q", title="Silhouette"),
        x2=alt.datum(0),
        color=_colours(labels),
    )
    return bars + _rule("x", float(silhouette))


def k_curve_chart(curve: dict[int, tuple[float, float]], chosen: int | None, why: str = "") -> Any:
    """The silhouette and the cost at each number of clusters."""
    scores, costs = np.array(list(curve.values())).reshape(-1, 2).T
    lines = _chart("", k=list(curve), silhouette=scores, cost=costs).mark_line(point=True, color=_PALETTE[0])
    across = alt.X(
        "k:Q", title="Number of clusters", axis=alt.Axis(tickMinStep=1), scale=alt.Scale(zero=False)
    )
    panels = [
        lines.encode(x=across, y=alt.Y(f"{field}:Q", title=title)).properties(height=130)
        for field, title in (("silhouette", "Silhouette"), ("cost", "Cost within clusters"))
    ]
    return alt.vconcat(
        *(panel + _rule("x", chosen) if chosen else panel for panel in panels),
        title=alt.Title("The choice of k", subtitle=why),
    )


def curve_chart(title: str, measure: str, values: Floats, mark: float | None) -> Any:
    """Sorted values against the share of rows, with a line at `mark`."""
    # The far end is where the curve turns, so all of it is kept.
    places = np.union1d(_thinned(np.arange(len(values))), np.arange(len(values))[-200:])
    chart = _chart(title, share=(places + 1) / len(values), value=np.sort(values)[places])
    line = chart.mark_line(color=_PALETTE[0], point=len(values) < 30).encode(
        x=alt.X("share:Q", title="Share of rows", axis=alt.Axis(format="%")),
        y=alt.Y("value:Q", title=measure),
    )
    return line if mark is None else line + _rule("y", mark)


def k_distance_chart(distances: Floats, eps: float | None) -> Any:
    """The k-distance curve, with a line at `eps`."""
    return curve_chart("The k-distance curve", "Least eps for a core point", distances, eps)


def dendrogram_chart(linkage: Floats, count: int) -> Any:
    """The top 60 branches of a hierarchy, with a line at the cut into `count` clusters."""
    leaves, first = len(linkage) + 1, max(0, len(linkage) + 1 - _BRANCHES)
    tips, spots = _tips(linkage, first), {}
    for place, node in enumerate(tips):
        spots[node] = (float(place), 0.0)
    strokes = []
    for merge in range(first, len(linkage)):
        (left, low), (right, high), top = (
            *(spots[int(node)] for node in linkage[merge, :2]),
            linkage[merge, 2],
        )
        strokes += [(left, low, left, top), (left, top, right, top), (right, high, right, top)]
        spots[leaves + merge] = ((left + right) / 2, top)
    x, y, x2, y2 = np.array(strokes).reshape(-1, 4).T
    lines = _chart("Dendrogram", x=x, y=y, x2=x2, y2=y2).mark_rule(color=_PALETTE[0], strokeWidth=1.3)
    lines = lines.encode(x=alt.X("x:Q", axis=None), x2="x2:Q", y=alt.Y("y:Q", title="Height"), y2="y2:Q")
    names = [str(node + 1) if node < leaves else f"({int(linkage[node - leaves, 3]):,})" for node in tips]
    texts = _chart("Dendrogram", x=range(len(tips)), name=names).mark_text(
        angle=270, align="right", dx=-4, fontSize=8
    )
    chart = lines + texts.encode(x=alt.X("x:Q", axis=None), y=alt.datum(0), text="name:N")
    return (
        chart + _rule("y", linkage[leaves - count - 1 : leaves - count + 1, 2].mean())
        if 1 < count < leaves
        else chart
    )


def _tips(linkage: Floats, first: int) -> list[int]:
    """From left to right, the nodes below the merges from `first` on."""
    waiting, tips, leaves = [2 * len(linkage)], [], len(linkage) + 1
    while waiting:
        if (node := waiting.pop()) < leaves + first:
            tips.append(node)
        else:
            waiting += [int(linkage[node - leaves, 1]), int(linkage[node - leaves, 0])]
    return tips


def _chart(title: str, **columns: Any) -> Any:
    rows = zip(*(np.asarray(values).tolist() for values in columns.values()), strict=True)
    records = [dict(zip(columns, row, strict=True)) for row in rows if all(cell == cell for cell in row)]
    return alt.Chart({"values": records}, title=title, width=440, height=320)


def _rule(axis: str, value: float) -> Any:
    line = alt.Chart(alt.Data(values=[{}])).mark_rule(color=RAISES, strokeDash=[5, 3])
    return line.encode(x=alt.datum(value)) if axis == "x" else line.encode(y=alt.datum(value))


def _thinned(rows: Ints) -> Ints:
    return rows[:: len(rows) // _POINTS + 1]


def _names(labels: Any) -> list[str]:
    return ["none" if label == -1 else str(label) for label in labels.tolist()]


def _colours(labels: Any) -> Any:
    names = sorted(_names(np.unique(labels)), key=lambda name: name == "none")
    colours = [
        _GREY if name == "none" else _PALETTE[place % len(_PALETTE)] for place, name in enumerate(names)
    ]
    return alt.Color("cluster:N", title="Cluster", scale=alt.Scale(domain=names, range=colours))
