"""The chart of a profile."""

from typing import Any

import altair as alt

from assay._runtime.words import figure, short
from assay.conditions.condition import spell
from assay.quality.profile import Profile
from assay.quality.summary import Summary
from assay.report.palette import LOWERS

_MOST_PANELS = 48


def profile_chart(result: Profile) -> Any:
    """A small panel for each column."""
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
