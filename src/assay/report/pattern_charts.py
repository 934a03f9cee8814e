"""Charts of itemsets, rules and sequential patterns."""

import math
from collections.abc import Iterator
from typing import Any

import altair as alt
import polars as pl

from assay._runtime.words import printable, short
from assay.patterns.association.result import Rules
from assay.patterns.result import FrequentPatterns, PatternTable
from assay.report.palette import INK, LOWERS, RAISES

_POINTS = 1500
_SHADES = [LOWERS, "#d9d4cf", RAISES]
_BARS, _NETWORK_ITEMS, _NETWORK_RULES, _ARC_POINTS = 20, 32, 60, 24
_ROW_HEIGHT = 14
Link = tuple[str, str, float, bool]


def charts(result: PatternTable) -> dict[str, Any]:
    """The charts that suit a result, by caption."""
    if not len(result):
        return {}
    if isinstance(result, FrequentPatterns):
        return {"The most frequent": _bars(result)}
    drawn = {"Support and confidence": _scatter(result.to_polars())}
    if isinstance(result, Rules):
        drawn["Item network"] = _network(result.ranked(_NETWORK_RULES))
    return drawn


def patterns_chart(result: PatternTable) -> Any:
    """A result's charts side by side."""
    drawn = [chart.properties(title=caption) for caption, chart in charts(result).items()]
    if not drawn:
        return alt.Chart(alt.Data(values=[{}])).mark_text(size=16).encode(text=alt.value(result.summary))
    return alt.hconcat(*drawn).resolve_scale(color="independent")


def _bars(result: FrequentPatterns) -> Any:
    labels, shares = result.readable(_BARS).to_series(), result.ranked(_BARS)["support"]
    bars = [
        {"pattern": f"{rank}. {_label(text, 70)}", "support": share}
        for rank, (text, share) in enumerate(zip(labels, shares, strict=True), 1)
    ]
    x = alt.X("support:Q", title="Support", axis=alt.Axis(format="~%", tickCount=6))
    y = alt.Y("pattern:N", sort=None, title=None, axis=alt.Axis(labelLimit=600, ticks=False))
    return (
        alt.Chart(alt.Data(values=bars), width=420, height=alt.Step(17))
        .mark_bar(color=LOWERS)
        .encode(x=x, y=y)
    )


def _scatter(rules: pl.DataFrame) -> Any:
    """A dot for each place that a rule has, with the highest lift there; of too many, an even sample."""
    places = rules.filter(pl.col("count") > 0).group_by("support", "confidence").agg(pl.max("lift"))
    points = places.sort("lift", "support", "confidence").gather_every(len(places) // _POINTS + 1).to_dicts()
    reach = max([2.0, *(point["lift"] for point in points)])
    shades = alt.Scale(type="log", domain=[0.5, 1, reach], range=_SHADES, clamp=True, interpolate="rgb")
    shares = alt.Axis(format="~%", tickCount=6, labelOverlap="greedy", labelSeparation=8)
    chart = alt.Chart(alt.Data(values=points), width=440, height=400)
    return chart.mark_circle(size=70 if len(points) < 200 else 30, stroke=INK, strokeWidth=0.3).encode(
        x=alt.X(
            "support:Q", title="Support", scale=alt.Scale(type="log", nice=False, padding=14), axis=shares
        ),
        y=alt.Y(
            "confidence:Q",
            title="Confidence",
            scale=alt.Scale(zero=False, nice=False, padding=14),
            axis=shares,
        ),
        color=alt.Color("lift:Q", title="Lift", scale=shades, legend=alt.Legend(values=[1, int(reach)])),
    )


def _network(rules: pl.DataFrame) -> Any:
    """An arc diagram: the items in a column, where no label can cover another, and an arc for each link."""
    links = _links(rules)
    places = {item: place for place, item in enumerate(_neighbours_together(links))}
    nodes = [{"item": _label(item, 40), "x": 0, "y": place} for item, place in places.items()]
    arcs = [point for number, link in enumerate(links) for point in _arc(number, link, places)]
    x = alt.X("x:Q", axis=None, scale=alt.Scale(domain=[0, 1]))
    y = alt.Y("y:Q", axis=None, scale=alt.Scale(domain=[-0.5, len(places) - 0.5], nice=False, reverse=True))
    lines = (
        alt.Chart(alt.Data(values=arcs))
        .mark_line(opacity=0.7, aria=False)
        .encode(
            x=x,
            y=y,
            detail="link:N",
            order="step:Q",
            strokeWidth=alt.StrokeWidth("strength:Q", legend=None, scale=alt.Scale(range=[0.8, 3.5])),
            color=alt.Color("colour:N", scale=None),
        )
    )
    items = alt.Chart(alt.Data(values=nodes)).encode(x=x, y=y)
    labels = items.mark_text(align="right", dx=-8, color=INK).encode(text="item:N")
    size = {"width": 190, "height": len(places) * max(_ROW_HEIGHT, min(30, 400 // len(places)))}
    return (lines + items.mark_circle(color=INK, opacity=1) + labels).properties(
        view=alt.ViewBackground(stroke=None), **size
    )


def _links(rules: pl.DataFrame) -> list[Link]:
    """Each pair of items across a rule, once, from the best rules until the column is full."""
    links: dict[frozenset[str], Link] = {}
    items: set[str] = set()
    for left, right, lift, negative in rules.select(
        "antecedent", "consequent", "lift", "negative"
    ).iter_rows():
        if not items or len(items.union(map(str, left + right))) <= _NETWORK_ITEMS:
            items.update(map(str, left + right))
            for ends in ((str(one), str(other)) for one in left for other in right):
                links.setdefault(frozenset(ends), (*ends, lift, negative or lift < 1))
    return list(links.values())


def _neighbours_together(links: list[Link]) -> list[str]:
    """The items in depth-first order, which keeps arcs short."""
    order: list[str] = []
    waiting = [link[0] for link in reversed(links)]
    while waiting:
        if (item := waiting.pop()) not in order:
            order.append(item)
            waiting += [end for link in reversed(links) if item in link[:2] for end in link[:2]]
    return order


def _arc(number: int, link: Link, places: dict[str, int]) -> Iterator[dict[str, object]]:
    first, second, lift, averse = link
    middle, radius = (places[first] + places[second]) / 2, abs(places[first] - places[second]) / 2
    style = {
        "link": number,
        "strength": abs(math.log(max(lift, 0.05))),
        "colour": LOWERS if averse else RAISES,
    }
    for step in range(_ARC_POINTS + 1):
        angle = math.pi * step / _ARC_POINTS
        x = math.sin(angle) * (2 * radius / len(places)) ** 0.6
        yield {**style, "step": step, "x": x, "y": middle - radius * math.cos(angle)}


def _label(text: str, most: int) -> str:
    return printable(short(text, most))


def run_chart(run: Any) -> Any:
    """The patterns that `mine` found."""
    return patterns_chart(run.patterns)
