"""The charts of a model's scores."""

from typing import Any

import altair as alt
import numpy as np

from assay._runtime.arrays import Floats
from assay._runtime.words import short
from assay.evaluate.comparison import Comparison
from assay.evaluate.counts import Confusion
from assay.evaluate.fitting import FittingCurve
from assay.evaluate.ranking import Curves
from assay.evaluate.validation import Validation
from assay.report.palette import INK, LOWERS, RAISES
from assay.report.plots import Charts

_POINTS, _DOTS, _CLASSES = 400, 2000, 40
_GREY = "#8a94a0"


def validation_charts(validation: Validation) -> Charts:
    """The charts that suit a validation, the most telling first."""
    held, counts = validation.held_out, validation.confusion
    if counts is None:
        return {"predictions": lambda: _predictions(held.actual, held.predicted)}
    ranked = curve_charts(Curves.of_held_out(held)) if "roc_auc" in validation.scores else {}
    return ranked | {"confusion": lambda: confusion_chart(counts)}


def curve_charts(curves: Curves) -> Charts:
    """The ROC, precision-recall and lift curves, each with a dashed line for guessing."""
    rate, name = float(curves.precision[-1]), short(curves.positive, 30)
    return {
        "roc": lambda: _curve(
            f"ROC curve for {name}",
            ("False positive rate", np.append(0, curves.false_positive_rate)),
            ("True positive rate", np.append(0, curves.recall)),
            (0, 1),
        ),
        "precision-recall": lambda: _curve(
            f"Precision and recall for {name}",
            ("Recall", curves.recall),
            ("Precision", curves.precision),
            (rate, rate),
        ),
        "lift": lambda: _curve(
            f"Lift for {name}",
            ("Share of rows, likeliest first", curves.share),
            ("Lift", curves.lift),
            (1, 1),
        ),
    }


def confusion_chart(counts: Confusion) -> Any:
    """The matrix of the commonest classes, shaded by the share of each actual class."""
    sizes = counts.matrix.sum(axis=1)
    shown = np.sort(np.argsort(-sizes, kind="stable")[:_CLASSES]).tolist()
    names = counts.names
    records = [
        {
            "actual": names[row],
            "predicted": names[column],
            "rows": rows,
            "share": rows / max(1, int(sizes[row])),
        }
        for row in shown
        for column in shown
        for rows in [int(counts.matrix[row, column])]
    ]
    side = max(200, 22 * len(shown))
    cells = alt.Chart(alt.Data(values=records), title="Confusion matrix", width=side, height=side).encode(
        x=alt.X(
            "predicted:N",
            sort=None,
            title="Predicted",
            axis=alt.Axis(labelAngle=0 if len(shown) < 4 else -45),
        ),
        y=alt.Y("actual:N", sort=None, title="Actual"),
    )
    shade = alt.Color(
        "share:Q", legend=None, scale=alt.Scale(domain=[0, 1], range=["#f5f6f8", LOWERS], interpolate="rgb")
    )
    ink = alt.condition("datum.share > 0.6", alt.value("white"), alt.value(INK))
    figures = cells.transform_filter("datum.rows > 0").mark_text(fontSize=13 if len(shown) < 6 else 9)
    return cells.mark_rect(stroke="white").encode(color=shade) + figures.encode(
        text=alt.Text("rows:Q", format=","), color=ink
    )


def comparison_chart(comparison: Comparison) -> Any:
    """Each model's score and interval."""
    best, tied = comparison.scores[comparison.best], {comparison.best, *comparison.within_noise}
    verdicts = ["best, or within noise of it", "worse"]
    records = [
        {
            "model": name,
            "score": one.value,
            "low": one.interval[0],
            "high": one.interval[1],
            "verdict": verdicts[name not in tied],
        }
        for name, one in comparison.scores.items()
    ]
    rows = alt.Chart(alt.Data(values=records), title="Models on the same folds", width=360).encode(
        y=alt.Y("model:N", sort=None, title=None),
        color=alt.Color(
            "verdict:N",
            title=None,
            scale=alt.Scale(domain=verdicts, range=[LOWERS, _GREY]),
            legend=alt.Legend(orient="bottom"),
        ),
    )
    across = alt.X("low:Q", title=f"{best.title}, with its 95% interval", scale=alt.Scale(zero=False))
    return rows.mark_rule(strokeWidth=2).encode(x=across, x2="high:Q") + rows.mark_circle(
        size=70, opacity=1
    ).encode(x="score:Q")


def fitting_chart(curve: FittingCurve) -> Any:
    """Training and held-out scores, with the interval of the latter."""
    table, learning = curve.to_polars(), curve.parameter == "rows"
    steps = curve.values if learning else list(map(str, curve.values))
    records = [
        {**row, "step": step} for row, step in zip(table.drop(curve.parameter).to_dicts(), steps, strict=True)
    ]
    across = (
        alt.X("step:Q", title="Training rows")
        if learning
        else alt.X("step:N", sort=steps, title=curve.parameter, axis=alt.Axis(labelAngle=0))
    )
    title = "Learning curve" if learning else "Complexity curve"
    chart = alt.Chart(alt.Data(values=records), title=title, width=400, height=280).encode(x=across)
    up = alt.Y("low:Q", title=curve.validations[0].headline.title, scale=alt.Scale(zero=False))
    band = chart.mark_area(opacity=0.15, color=LOWERS).encode(y=up, y2="high:Q")
    sides = alt.Color(
        "side:N", title=None, scale=alt.Scale(domain=["training", "held-out"], range=[RAISES, LOWERS])
    )
    both = chart.transform_calculate(**{"held-out": "datum.score"}).transform_fold(
        ["training", "held-out"], ["side", "value"]
    )
    return band + both.mark_line(point=True).encode(y="value:Q", color=sides)


def _curve(title: str, across: tuple[str, Floats], up: tuple[str, Floats], guess: tuple[float, float]) -> Any:
    places = np.unique(np.linspace(0, len(up[1]) - 1, _POINTS).astype(np.int64))
    points = zip(across[1][places].tolist(), up[1][places].tolist(), strict=True)
    axes = {
        "x": alt.X("x:Q", title=across[0], scale=alt.Scale(domain=[0, 1])),
        "y": alt.Y("y:Q", title=up[0]),
    }
    line = _points(title, points).mark_line(color=LOWERS).encode(**axes, order="place:Q")
    return line + _dashes(enumerate(guess))


def _predictions(actual: Floats, predicted: Floats) -> Any:
    step, free = len(actual) // _DOTS + 1, alt.Scale(zero=False)
    points = zip(predicted[::step].tolist(), actual[::step].tolist(), strict=True)
    dots = _points("Actual against predicted", points).mark_circle(size=20, opacity=0.5, color=LOWERS)
    axes = {"x": alt.X("x:Q", title="Predicted", scale=free), "y": alt.Y("y:Q", title="Actual", scale=free)}
    return dots.encode(**axes) + _dashes(
        (float(end), float(end)) for end in (predicted.min(), predicted.max())
    )


def _dashes(points: Any) -> Any:
    return _points("", points).mark_line(color=_GREY, strokeDash=[5, 4]).encode(x="x:Q", y="y:Q")


def _points(title: str, points: Any) -> Any:
    records = [{"place": place, "x": x, "y": y} for place, (x, y) in enumerate(points)]
    return alt.Chart({"values": records}, title=title or alt.Undefined, width=300, height=280)
