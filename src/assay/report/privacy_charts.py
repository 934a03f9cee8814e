"""The charts of `risk`, `anonymize` and `bias`."""

from typing import TYPE_CHECKING, Any

import altair as alt
import numpy as np

from assay._runtime.words import short
from assay.report.palette import INK, LOWERS, RAISES
from assay.report.plots import Charts

if TYPE_CHECKING:
    from assay.privacy.anonymized import Anonymized
    from assay.privacy.exposure import Risk
    from assay.privacy.fairness import Audit, Bias

_SIZES = {1: "1", 2: "2", 3: "3 or 4", 5: "5 to 9", 10: "10 to 19", 20: "20 or more"}


def risk_charts(risk: "Risk") -> Charts:
    """The rows by the size of their group, and the columns that single them out."""
    bands = np.searchsorted(list(_SIZES), risk.sizes, "right") - 1
    shares = np.bincount(bands, risk.sizes, len(_SIZES)) / risk.rows
    sizes = dict(zip(_SIZES.values(), shares.tolist(), strict=True))
    sets = {", ".join(short(name, 24) for name in one.columns): one.share for one in risk.combinations}
    return {
        "groups": lambda: _shares(sizes, "How many rows look alike", "Share of rows", "Rows in the group"),
        "combinations": lambda: _shares(sets, "Columns that single people out", "Share of rows", None),
    }


def loss_chart(result: "Anonymized") -> Any:
    """The detail that each quasi-identifier lost."""
    return _shares(
        {one.column: one.spread for one in result.losses}, f"The cost of k = {result.k}", "Detail lost", None
    )


def bias_charts(bias: "Bias") -> Charts:
    """Each measure by group, and the stand-ins."""
    strengths = {
        f"{short(one.column, 30)}, for {short(audit.column, 30)}": one.strength
        for audit in bias.audits
        for one in audit.stand_ins
    }
    measured = [audit for audit in bias.audits if audit.groups]
    rates: Charts = {"rates": lambda: alt.vconcat(*map(_rates, measured))} if measured else {}
    return rates | {"stand-ins": lambda: _shares(strengths, "Stand-ins", "Strength", None, ".2f")}


def _shares(
    shares: dict[str, float], title: str, measure: str, kind: str | None, spelling: str = ".1~%"
) -> Any:
    records = [{"name": name, "share": share} for name, share in shares.items()]
    bars = alt.Chart(alt.Data(values=records), title=title, width=360).encode(
        x=alt.X(
            "share:Q",
            title=measure,
            axis=alt.Axis(format=spelling, tickCount=5),
            scale=alt.Scale(domain=[0, 1]),
        ),
        y=alt.Y("name:N", sort=None, title=kind, axis=alt.Axis(labelLimit=420)),
    )
    figures = bars.mark_text(align="left", dx=4, color=INK).encode(text=alt.Text("share:Q", format=spelling))
    return bars.mark_bar(color=LOWERS) + figures


def _rates(audit: "Audit") -> Any:
    def panel(measure: str, title: str) -> Any:
        known = {group.name: group.estimates[measure] for group in audit.groups if measure in group.estimates}
        records = [
            {"group": name, "value": one.value, "low": one.interval[0], "high": one.interval[1]}
            for name, one in known.items()
        ]
        axis = alt.Axis(format="~%" if any(one.is_rate for one in known.values()) else "~g", tickCount=4)
        rows = alt.Chart(alt.Data(values=records), width=200).encode(
            y=alt.Y("group:N", sort=None, title=None)
        )
        colour = RAISES if measure in gaps else LOWERS
        dots = rows.mark_circle(size=60, opacity=1, color=colour).encode(
            x=alt.X("value:Q", title=title, axis=axis)
        )
        return dots + rows.mark_rule(color=colour).encode(x="low:Q", x2="high:Q")

    gaps = audit.gaps
    title = alt.Title(
        f"The model by {short(audit.column, 60)}",
        subtitle="With 95% intervals. Orange marks a gap beyond chance.",
        anchor="start",
    )
    return alt.concat(*(panel(*pair) for pair in audit.titles.items()), columns=3, title=title)
