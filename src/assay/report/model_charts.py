"""The charts of what a fitted model has learned."""

from functools import partial
from typing import Any

import altair as alt
import numpy as np
import polars as pl
from scipy.stats import norm

from assay._runtime.words import printable, short
from assay.conditions.ruleset import RuleSet
from assay.predict.bayes import NaiveBayes
from assay.predict.bayes.likelihoods import Moments
from assay.report.palette import LOWERS, RAISES
from assay.report.plots import Charts, charts_of

_BARS, _PANELS, _LEVELS, _CLASSES, _POINTS = 25, 12, 8, 10, 120


def rule_charts(model: Any) -> Charts:
    """The chart of a list of rules."""
    return {"coverage": lambda: _coverage(model.rules_)}


def either_tree_charts(model: Any) -> Charts:
    """The picture of the tree that the target called for."""
    return charts_of(model.estimator_)


def wrapped_charts(model: Any) -> Charts:
    """The chart of one of scikit-learn's models, if it has something to show."""
    table = model.to_polars()
    drawers = {
        "effect": ("coefficients", _effects),
        "loss": ("loss", _losses),
        "importance": ("importance", _importances),
    }
    return {
        kind: partial(draw, table)
        for column, (kind, draw) in drawers.items()
        if column in table.columns and len(table)
    }


def loss_chart(network: Any) -> Any:
    """A network's loss after each pass, with a mark at the pass that it kept."""
    kept = alt.Chart(alt.Data(values=[{"epoch": network.best_iter_, "label": "kept"}])).encode(x="epoch:Q")
    label = kept.mark_text(align="right", dx=-4, color="gray").encode(y=alt.value(10), text="label:N")
    return _losses(network.to_polars()) + kept.mark_rule(color="gray", strokeDash=[4, 4]) + label


def bayes_charts(model: NaiveBayes) -> Charts:
    """A panel for each of the first columns, showing what each class is like in it."""
    return {"likelihoods": lambda: _likelihoods(model)}


def _coverage(rules: RuleSet) -> Any:
    """The rules that decide most rows, in their order, each split into the rows it gets right and wrong."""
    largest = np.sort(np.argsort([-one.rows for one in rules], kind="stable")[:_BARS]).tolist()
    records = [
        {
            "rule": _label(
                f"{at + 1}. {short(str(one.rule), 80) if one.rule else 'otherwise'} → {one.outcome}", 110
            ),
            "verdict": verdict,
            "rows": rows,
        }
        for at, one in ((at, rules.decisions[at]) for at in largest)
        for verdict, rows in (("right", one.right or 0), ("wrong", one.rows - (one.right or 0)))
    ]
    chart = _bars(records, "rule", f"Training rows that each rule for {_label(rules.target)} decides")
    return chart.encode(
        x=alt.X("rows:Q", title="Rows"), color=_two_colours("verdict", "right", "wrong"), order="verdict:N"
    )


def _effects(table: pl.DataFrame) -> Any:
    several = "class" in table.columns and table["class"].n_unique() > 1
    strongest = table.drop_nulls("effect").sort(pl.col("effect").abs(), descending=True).head(_BARS)
    records = [
        {
            "term": f"{rank}. {_label(one['term'])}"
            + (f" (for {_label(one['class'], 25)})" if several else ""),
            "effect": one["effect"],
            "side": "raises" if one["effect"] > 0 else "lowers",
        }
        for rank, one in enumerate(strongest.iter_rows(named=True), 1)
    ]
    subject = f" for {_label(table['class'][0])}" if "class" in table.columns and not several else ""
    x = alt.X("effect:Q", title="Coefficient, per standard deviation")
    return _bars(records, "term", f"The strongest terms{subject}").encode(
        x=x, color=_two_colours("side", "lowers", "raises")
    )


def _importances(table: pl.DataFrame) -> Any:
    records = [{"column": _label(name), "share": share} for name, share in table.head(_BARS).iter_rows()]
    x = alt.X("share:Q", title="Share of the impurity removed", axis=alt.Axis(format="~%"))
    return _bars(records, "column", "The columns that the trees lean on").encode(x=x)


def _losses(table: pl.DataFrame) -> Any:
    names = {"loss": "training", "validation_loss": "held out"}
    curves = table.rename(names, strict=False).unpivot(index="epoch", variable_name="rows").drop_nulls()
    chart = alt.Chart(alt.Data(values=curves.to_dicts()), title="Loss curve", width=440, height=280)
    x = alt.X("epoch:Q", title="Passes over the rows", axis=alt.Axis(tickMinStep=1))
    lines = chart.mark_line(color=LOWERS, point=len(table) == 1).encode(x=x)
    if len(curves) == len(table):
        return lines.encode(y=alt.Y("value:Q", title="Training loss"))
    return lines.encode(y=alt.Y("value:Q", title="Loss"), color=_two_colours("rows", *names.values()))


def _likelihoods(model: NaiveBayes) -> Any:
    table = model.to_polars()
    commonest = table["class"].gather(np.argsort(-model.class_prior_, kind="stable")[:_CLASSES])
    table = table.filter(pl.col("class").is_in(commonest.implode()))
    colour = alt.Color("class:N", title=_label(model.target_name_))
    telling = [one for one in model.likelihoods_ if isinstance(one, Moments) or len(one.seen) > 1]
    panels = [
        (_bells if isinstance(one, Moments) else _shares)(table.filter(column=one.column.name))
        .encode(color=colour)
        .properties(title=_label(one.column.name, 30), width=200, height=130)
        for one in telling[:_PANELS]
    ]
    return alt.concat(*panels, columns=3).resolve_scale(yOffset="independent")


def _bells(figures: pl.DataFrame) -> Any:
    steps = np.linspace(-3.5, 3.5, _POINTS)
    records = [
        {"class": name, "value": mean + step * deviation, "density": height / deviation}
        for name, mean, deviation in figures.select("class", "mean", "deviation").iter_rows()
        for step, height in zip(steps.tolist(), norm.pdf(steps).tolist(), strict=True)
        if deviation
    ]
    x, y = alt.X("value:Q", title=None, scale=alt.Scale(zero=False)), alt.Y("density:Q", title="Density")
    return alt.Chart(alt.Data(values=records)).mark_line().encode(x=x, y=y)


def _shares(figures: pl.DataFrame) -> Any:
    likeliest = (
        figures.sort("probability", descending=True)["level"].unique(maintain_order=True).head(_LEVELS)
    )
    shown = figures.filter(pl.col("level").is_in(likeliest.implode())).select("level", "class", "probability")
    y = alt.Y("level:N", sort=None, title=None, axis=alt.Axis(labelLimit=170))
    x = alt.X("probability:Q", title="Share of the class", axis=alt.Axis(format="~%"))
    return alt.Chart(alt.Data(values=shown.to_dicts())).mark_bar().encode(x=x, y=y, yOffset="class:N")


def _bars(records: list[dict[str, Any]], name: str, title: str) -> Any:
    y = alt.Y(f"{name}:N", sort=None, title=None, axis=alt.Axis(labelLimit=700, ticks=False))
    chart = alt.Chart(alt.Data(values=records), title=title, width=380, height=alt.Step(18))
    return chart.mark_bar(color=LOWERS).encode(y=y)


def _two_colours(field: str, cool: str, warm: str) -> Any:
    return alt.Color(f"{field}:N", title=None, scale=alt.Scale(domain=[cool, warm], range=[LOWERS, RAISES]))


def _label(text: object, most: int = 60) -> str:
    return short(printable(str(text)), most)
