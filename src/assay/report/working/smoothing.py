"""Smoothing by bins, or by a line."""

from typing import Any

import numpy as np

from assay._runtime.arrays import Floats
from assay.report.working.ask import Ask
from assay.report.working.blocks import Blocks, Equation, Step
from assay.report.working.change import Change
from assay.report.working.numerals import added, averaged, named, number, series, term
from assay.splits.tally import Tally


def smoothing(change: Change, ask: Ask) -> Blocks:
    """A column's bins, and what each value becomes."""
    step, learned = change.step, change.step.fitted[change.name]
    yield change.title(f"Smoothing by {'bin ' * (step.method != 'regression')}{step.method}")
    if step.method == "regression":
        yield Step("Fit a line by least squares")
        slopes = [f"{term(slope)} × {named(name)}" for name, slope in learned.slopes.items()]
        yield Equation(named(change.name), added([learned.intercept, *slopes]))
    elif change.source is None:
        yield Step("Use the fitted bins")
        ends = zip((-np.inf, *learned.cuts), (*learned.cuts, np.inf), learned.values, strict=True)
        yield ask.table(("from", "to", "becomes"), ends, noun="bin")
    else:
        yield from _bins(change, learned, ask)
    if change.before.height:
        yield Step("Replace each value")
        yield Equation("before", series(change.values, most=ask.rows(change.before.height)))
        yield Equation("after", series(change.results, most=ask.rows(change.before.height)))


def _bins(change: Change, learned: Any, ask: Ask) -> Blocks:
    step, ordered = change.step, np.sort(change.known)
    tally = Tally.of(ordered)
    edges = np.concatenate([[0], tally.running[step.starts(tally) - 1], [len(ordered)]])
    bins = [ordered[edges[at] : edges[at + 1]] for at in range(ask.rows(len(edges) - 1))]
    size = f"bins of depth {step.depth:,}" if step.depth else f"{len(edges) - 1:,} bins of equal frequency"
    yield Step(f"Sort the values, and deal them into {size}")
    yield "Equal values stay in one bin." if len(tally) < len(ordered) else ""
    yield ask.table(("bin", "values"), enumerate(map(series, bins), 1), len(edges) - 1, "bin")
    if step.method == "boundaries":
        yield Step("Move each value to the nearer boundary of its bin; a tie goes to the lower")
        names = ("bin", "lower", "upper", "halfway", "smoothed")
        lines = (_boundaries(values, change) for values in bins)
    else:
        yield Step(f"Take each bin's {step.method[:-1]}")
        names = ("bin", "working", step.method[:-1], "smoothed")  # type: ignore[assignment]
        lines = (_centre(*pair, step.method) for pair in zip(bins, learned.values, strict=False))
    yield ask.table(names, ((at, *line) for at, line in enumerate(lines, 1)), len(edges) - 1, "bin")


def _centre(values: Floats, centre: float, method: str) -> tuple[Any, ...]:
    used = values if method == "means" else values[(len(values) - 1) // 2 : len(values) // 2 + 1]
    working = averaged(used) if len(used) > 1 else "the middle value"
    return working, centre, series(np.full(len(values), centre))


def _boundaries(values: Floats, change: Change) -> tuple[Any, ...]:
    smoothed = change.step.binned(values, change.step.fitted[change.name])
    return values[0], values[-1], number(values[0] / 2 + values[-1] / 2), series(smoothed)
