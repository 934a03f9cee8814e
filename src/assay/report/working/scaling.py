"""Scaling."""

import numpy as np

from assay._runtime.arrays import Floats
from assay.prepare.steps.scale import Scaling, mean_of
from assay.quality.extremes import usual_range
from assay.report.working.ask import Ask
from assay.report.working.blocks import Blocks, Equation, Step
from assay.report.working.change import Change
from assay.report.working.imputing import mean, median
from assay.report.working.numerals import added, number, series, term
from assay.splits.tally import Tally

# Each method's title, and its words for the centre and the spread.
_WORDS = {
    "minmax": ("Min-max scaling", "min", "(max − min)"),
    "zscore": ("Z-scores", "mean", "deviation"),
    "decimal": ("Decimal scaling", "", "10ʲ"),
    "robust": ("Robust scaling", "median", "IQR"),
}


def scaling(change: Change, ask: Ask) -> Blocks:
    """A column's centre and spread, and each value's distance from the one in units of the other."""
    step, learned = change.step, change.step.fitted[change.name]
    title, centre, spread = _WORDS[step.method]
    centre = centre if step.with_mean or step.method == "minmax" else ""
    yield change.title(title)
    yield Step("Measure the column")
    if len(known := change.known) and np.ptp(known):
        yield from _MEASURES[step.method](known, learned)
    else:
        yield "The column is constant, so its spread counts as 1." * bool(len(known) and centre)
        yield Equation(centre, number(learned.centre)) if centre else ""
        yield Equation(spread.strip("()"), number(learned.spread))
    low, high = step.feature_range
    stretch = "" if (low, high) == (0, 1) else f" × ({term(high)} − {term(low)}) + {term(low)}"
    yield Step("Scale each value")
    yield Equation("x′", f"{f'(x − {centre})' if centre else 'x'} / {spread}{stretch}")

    def working(value: float) -> str:
        moved = f"({term(value)} − {term(learned.centre)})" if centre else term(value)
        return f"{moved} / {term(learned.spread)}{stretch}"

    if change.before.height:
        rows = change.values.is_not_null().arg_true()
        lines = ((ask.number_of(at), x := change.values[at], working(x), change.results[at]) for at in rows)
        yield ask.table(("row", "x", "working", "x′"), lines, len(rows))


def _min_max(known: Floats, learned: Scaling) -> Blocks:
    yield Equation("min", number(learned.centre))
    yield Equation("max − min", f"{term(known.max())} − {term(learned.centre)}", number(learned.spread))
    tally = Tally.of(known)
    if len(far := np.delete(tally.values, usual_range(tally))):
        yield f"The profile points at {series(far)} as far from the rest, which will be crowded together."


def _z_score(known: Floats, learned: Scaling) -> Blocks:
    yield from mean(known, centre := float(mean_of(known)))
    squares = f"√(({added((known - centre) ** 2)}) / {len(known):,})"
    yield Equation("deviation", "√(Σ (x − mean)² / n)", squares, number(learned.spread))


def _decimal(known: Floats, learned: Scaling) -> Blocks:
    yield f"The largest magnitude is {number(np.abs(known).max())}. Every result must lie inside (-1, 1):"
    yield Equation("10ʲ", "the least power of ten above that", number(learned.spread))


def _robust(known: Floats, learned: Scaling) -> Blocks:
    low, middle, high = np.quantile(known, [0.25, 0.5, 0.75])
    yield from median(known, middle)
    working = ("Q3 − Q1", f"{term(high)} − {term(low)}") if high > low else ("the deviation, as Q1 is Q3",)
    yield Equation("IQR", *working, number(learned.spread))


_MEASURES = {"minmax": _min_max, "zscore": _z_score, "decimal": _decimal, "robust": _robust}
