"""`assay.plot`: a chart for each kind of result."""

from functools import singledispatch
from typing import Any

import altair as alt

from assay._estimator import TableEstimator
from assay._runtime.errors import AssayError
from assay._runtime.words import figure, short
from assay.cluster.evaluation import Silhouette
from assay.conditions import Findings
from assay.conditions.condition import spell
from assay.discover.process import Discovery
from assay.discover.segments import Segmentation
from assay.discover.unusual import Unusual
from assay.patterns.result import PatternTable
from assay.quality.profile import Profile
from assay.quality.summary import Summary
from assay.report import proximity, proximity_charts
from assay.report.palette import INK, LOWERS, RAISES
from assay.report.pattern_charts import patterns_chart

_MOST_PANELS = 48


@singledispatch
def plot(result: object) -> Any:
    """An Altair chart of a result. It shows in a notebook, and `.save("name.png")` writes it."""
    raise AssayError(f"assay.plot draws assay's own results, not a {type(result).__name__}.")


plot.register(PatternTable, patterns_chart)


@plot.register
def _plot_run(result: Discovery) -> Any:
    return plot(result.leading)


@plot.register
def _plot_findings(result: Findings) -> Any:
    if not result:
        return (
            alt.Chart(alt.Data(values=[{}]))
            .mark_text(size=16)
            .encode(text=alt.value("Nothing reliable found."))
        )
    outcomes = {finding.outcome for finding in result}
    records = [
        {
            "rule": f"{rank}. {short(str(finding.rule), 70)}"
            + f" → {short(str(finding.outcome), 40)}" * (len(outcomes) > 1),
            "value": finding.value,
            "overall": finding.baseline,
            "low": finding.interval[0],
            "high": finding.interval[1],
            "side": "above overall" if finding.value > finding.baseline else "below overall",
        }
        for rank, finding in enumerate(result, 1)
    ]
    first = result[0]
    title = (
        f"Mean {first.outcome.column.name}"
        if first.hits is None
        else f"Rows where {first.outcome}"
        if len(outcomes) == 1
        else "Rate"
    )
    rows = alt.Chart(alt.Data(values=records)).encode(
        y=alt.Y("rule:N", sort=None, title=None, axis=alt.Axis(labelLimit=600))
    )
    colour = alt.Color(
        "side:N",
        title=None,
        scale=alt.Scale(domain=["above overall", "below overall"], range=[RAISES, LOWERS]),
    )
    bars = rows.mark_bar().encode(
        x=alt.X("value:Q", title=title, axis=alt.Axis(format="," if first.hits is None else "%")),
        color=colour,
    )
    intervals = rows.mark_rule(color=INK).encode(x="low:Q", x2="high:Q")
    return bars + intervals + rows.mark_tick(color=INK, thickness=2).encode(x="overall:Q")


@plot.register
def _plot_profile(result: Profile) -> Any:
    drawn = [summary for summary in result.columns if summary.histogram or summary.commonest]
    return alt.concat(*map(_panel, drawn[:_MOST_PANELS]), columns=4)


def _panel(summary: Summary) -> Any:
    if bars := summary.histogram:
        counts = [
            (f"from {figure(edge, 6)}", count) for edge, count in zip(bars.edges, bars.counts, strict=False)
        ]
        counts = [
            *[("far below", bars.below)] * bool(bars.below),
            *counts,
            *[("far above", bars.above)] * bool(bars.above),
        ]
    else:
        counts = [(short(spell(value), 30), count) for value, count in summary.commonest]
    chart = alt.Chart(
        alt.Data(values=[{"value": value, "rows": rows} for value, rows in counts]),
        title=short(summary.column.name, 30),
    )
    x = alt.X("value:N", sort=None, title=None, axis=alt.Axis(labelAngle=-40, labelOverlap=bool(bars)))
    return chart.mark_bar(color=LOWERS).encode(x=x, y="rows:Q").properties(width=180, height=100)


@plot.register
def _plot_segmentation(result: Segmentation, kind: str | None = None) -> Any:
    return proximity.pick(proximity.segmentation_charts(result), kind)


@plot.register
def _plot_unusual(result: Unusual, kind: str | None = None) -> Any:
    return proximity.pick(proximity.unusual_charts(result), kind)


@plot.register
def _plot_silhouette(result: Silhouette) -> Any:
    return proximity_charts.silhouette_chart(result)


@plot.register
def _plot_model(result: TableEstimator, kind: str | None = None) -> Any:
    if not hasattr(result, "columns_"):
        raise AssayError(f"this {type(result).__name__} has nothing to draw. Call fit first.")
    return proximity.pick(proximity.model_charts(result), kind)
