"""The charts of columns' scores, and of components."""

from typing import TYPE_CHECKING, Any

import altair as alt
import numpy as np
import polars as pl

from assay._runtime.words import percent, short
from assay.features.methods import WRAPPERS, method_named
from assay.quality.pairs import spread_rows
from assay.report.palette import LOWERS, RAISES
from assay.report.plots import Charts

if TYPE_CHECKING:
    from assay.discover.narrowing import Narrowing

_GREY, _FAINT = "#b8bec6", 0.1
_BARS, _COMPONENTS, _LOADED, _POINTS, _CLASSES = 30, 30, 6, 3000, 20


def narrowing_charts(result: "Narrowing") -> Charts:
    """The charts of `assay features`: those of the components if there are any, then the scores."""
    charts: Charts = {}
    if result.reduces:
        charts = {"map": lambda: _rows_map(result)}
        own = reducer_charts(result.reducer) | charts
        charts = own if result.request.reduce in (None, "pca", "svd") else charts | own
    if result.selects:
        return charts | {"scores": lambda: selection_chart(result.selector)}
    return charts | ({"scores": lambda: _verdicts_chart(result)} if result.review.target else {})


def reducer_charts(reducer: Any) -> Charts:
    """A scree plot and loadings for a linear reduction, and the map that t-SNE fitted."""
    if hasattr(reducer, "components_"):
        return {"scree": lambda: scree_chart(reducer), "loadings": lambda: loadings_chart(reducer)}
    if hasattr(reducer, "embedding_"):
        return {"map": lambda: map_chart(pl.DataFrame(reducer.embedding_, reducer.names_out_, orient="row"))}
    return {}


def scree_chart(reducer: Any) -> Any:
    """Each component's share of the variance, kept or not, and the running total."""
    shares, kept = reducer.explained_variance_ratio_, reducer.n_components_
    title = f"{kept:,} kept, holding {percent(round(float(shares.sum()), 9))} of the variance"
    if hasattr(reducer, "eigenvalues_"):
        shares = reducer.eigenvalues_ / (reducer.total_variance_ or 1.0)
    shares = shares[:_COMPONENTS]
    numbers = np.arange(1, len(shares) + 1)
    table = {
        "component": numbers,
        "share": shares,
        "total": shares.cumsum().clip(max=1),
        "state": _states(numbers <= kept),
    }
    chart = _chart(pl.DataFrame(table), title).encode(
        x=alt.X("component:O", title="Component", axis={"labelAngle": 0})
    )
    up: dict[str, Any] = {"title": "Share of the variance, and running total", "axis": alt.Axis(format="%")}
    bars = chart.mark_bar().encode(y=alt.Y("share:Q", **up), color=_state_colours())
    return bars + chart.mark_line(color=RAISES, point={"color": RAISES}).encode(y=alt.Y("total:Q", **up))


def loadings_chart(reducer: Any) -> Any:
    """The loadings of the inputs that weigh most in the first components."""
    names, loadings = list(reducer.names_out_[:_LOADED]), reducer.loadings_
    sizes = np.abs(loadings[names].to_numpy())
    shown = np.argsort(-sizes.max(axis=1), kind="stable")[:_BARS]
    shown = shown[sizes[shown].max(axis=1) >= _FAINT * sizes.max()]
    shown = shown[np.argsort(sizes[shown].argmax(axis=1), kind="stable")]
    cells = loadings[shown].unpivot(names, index="input", variable_name="component", value_name="loading")
    reach = float(sizes.max()) or 1.0
    chart = _chart(cells, "Loadings", width=alt.Step(56), height=alt.Step(20)).encode(
        x=alt.X("component:N", sort=None, title=None, axis=alt.Axis(orient="top", labelAngle=0)),
        y=alt.Y("input:N", sort=None, title=None),
    )
    scale = alt.Scale(domain=[-reach, 0, reach], range=["#7db4dc", "white", "#ee9a6c"], interpolate="rgb")
    tiles = chart.mark_rect().encode(color=alt.Color("loading:Q", scale=scale, legend=None))
    return tiles + chart.mark_text(fontSize=10).encode(text=alt.Text("loading:Q", format=".2f"))


def map_chart(components: pl.DataFrame, colours: pl.Series | None = None) -> Any:
    """Rows on their first two components, coloured by a class or an amount. One component makes a strip."""
    across, up = [*components.columns, ""][:2]
    heights = components[up] if up else np.random.default_rng(0).random(components.height)
    points = pl.DataFrame({"x": components[across], "y": heights, "colour": colours})
    chart = _chart(points, "Rows on the first components").mark_circle(size=22, opacity=0.7, color=LOWERS)
    chart = chart.encode(
        x=alt.X("x:Q", title=across, scale=alt.Scale(zero=False)),
        y=alt.Y("y:Q", title=up, scale=alt.Scale(zero=False)) if up else alt.Y("y:Q", axis=None),
    )
    if colours is None:
        return chart
    numeric = colours.dtype.is_numeric()
    scheme = "viridis" if numeric else "tableau10" if colours.n_unique() <= 10 else "tableau20"
    legend = alt.Legend(title=short(colours.name, 30), symbolLimit=_CLASSES)
    return chart.encode(
        color=alt.Color(f"colour:{'Q' if numeric else 'N'}", scale={"scheme": scheme}, legend=legend)
    )


def scores_chart(scores: Any) -> Any:
    """The best columns of `score_features`."""
    return _bars(scores.to_polars().select("column", "score"), scores.method)


def selection_chart(selector: Any) -> Any:
    """The best columns of a `Selector`, with those that it keeps marked."""
    table = selector.to_polars()
    if method_named(selector.method) in WRAPPERS:
        # A wrapper scores only the columns that it chose.
        return _bars(table.filter("selected"), "what the model's score loses without it")
    return _bars(
        table.with_columns(state=_states(table["selected"].to_numpy())), f"score ({selector.method})"
    )


def _verdicts_chart(result: "Narrowing") -> Any:
    rows = [
        (one.column, one.strength, "kept" if one.verdict == "keep" else "left out")
        for one in result.review.verdicts
        if one.strength is not None
    ]
    table = pl.DataFrame(rows, {"column": pl.String, "score": pl.Float64, "state": pl.String}, orient="row")
    return _bars(table, "strength of its own link with the target")


def _rows_map(result: "Narrowing") -> Any:
    profile, target = result.review.profile, result.review.target
    rows = result.review.rows[spread_rows(len(result.review.rows), _POINTS)]
    colours = None if target is None else profile.table.frame[target.column.name].gather(rows)
    classes = target is not None and target.task != "numeric"
    return map_chart(
        result.components(rows), colours.cast(pl.String) if colours is not None and classes else colours
    )


def _bars(table: pl.DataFrame, measure: str) -> Any:
    title = (
        f"The first {_BARS} of {table.height:,} columns" if table.height > _BARS else "Columns, best first"
    )
    bars = _chart(table.head(_BARS), title, height=alt.Step(18)).mark_bar(color=LOWERS)
    bars = bars.encode(
        x=alt.X("score:Q", title=measure.replace("_", " ").capitalize()),
        y=alt.Y("column:N", sort=None, title=None),
    )
    return bars.encode(color=_state_colours()) if "state" in table.columns else bars


def _states(kept: Any) -> pl.Series:
    return pl.Series(np.where(kept, "kept", "left out"))


def _state_colours() -> Any:
    return alt.Color(
        "state:N", title=None, scale=alt.Scale(domain=["kept", "left out"], range=[LOWERS, _GREY])
    )


def _chart(table: pl.DataFrame, title: str, width: Any = 440, height: Any = 320) -> Any:
    return alt.Chart({"values": table.to_dicts()}, title=title, width=width, height=height)
