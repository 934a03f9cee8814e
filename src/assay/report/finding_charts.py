"""The chart of a list of findings."""

from typing import Any

import altair as alt

from assay._runtime.words import short
from assay.conditions import Findings
from assay.report.palette import INK, LOWERS, RAISES


def run_chart(result: Any) -> Any:
    """The findings that answer a run's question."""
    return findings_chart(result.leading)


def findings_chart(result: Findings) -> Any:
    """A bar for each finding, with its interval and the overall level."""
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
