"""Cutting numbers into intervals."""

from typing import Any

import numpy as np

from assay._runtime.arrays import Floats
from assay._runtime.recall import listening
from assay._runtime.words import counted
from assay.prepare.columns import numbers
from assay.prepare.steps.discretize import USUAL_BINS, interval_labels
from assay.report.working.ask import Ask, rest
from assay.report.working.blocks import Blocks, Equation, Step
from assay.report.working.change import Change
from assay.report.working.numerals import braced, number, series, term

_METHODS = {"kmeans": "K-means", "mdl": "entropy and description length", "chimerge": "ChiMerge"}


def discretizing(change: Change, ask: Ask) -> Blocks:
    """How a column's cuts are found, and the values between them."""
    method, cuts = change.step.method, change.step.fitted[change.name]
    yield change.title(f"Discretizing by {_METHODS.get(method, method.replace('_', ' '))}")
    yield Step("Find the cuts")
    if change.source is not None and change.classes is not None:
        yield from (_mdl if method == "mdl" else _chimerge)(
            change, numbers(change.source), change.classes, ask
        )
    elif change.source is not None and cuts:
        yield from (_widths if method == "equal_width" else _midpoints)(change, cuts, ask)
    yield Equation("cuts", series(cuts) or "none")
    if change.before.height:
        yield Step("Put each value in its bin; a value on a cut goes to the upper bin")
        ordered = np.sort(numbers(change.values.drop_nulls()))
        bins = zip(interval_labels(cuts), np.split(ordered, np.searchsorted(ordered, cuts)), strict=True)
        lines = ((label, len(values), braced(values)) for label, values in bins)
        yield ask.table(("bin", "count", "values"), lines, len(cuts) + 1, "bin")


def _widths(change: Change, cuts: tuple[float, ...], ask: Ask) -> Blocks:
    low, high, bins = change.known.min(), change.known.max(), change.step.bins or USUAL_BINS
    width = number(high / bins - low / bins)
    yield Equation("width", "(max − min) / bins", f"({term(high)} − {term(low)}) / {bins:,}", width)
    for at, cut in enumerate(cuts[: ask.rows(len(cuts))], 1):
        yield Equation(f"cut {at}", f"{term(low)} + {at} × {width}", number(cut))
    yield rest(len(cuts) - ask.rows(len(cuts)), "cut")


def _midpoints(change: Change, cuts: tuple[float, ...], ask: Ask) -> Blocks:
    ordered, bins = np.sort(change.known), change.step.bins or USUAL_BINS
    yield f"In order: {series(ordered)}."
    if change.step.method == "kmeans":
        yield "The bins are the runs of these with the least squared error about their means."
    else:
        yield Equation(
            "values in a bin", "n / bins", f"{len(ordered):,} / {bins:,}", number(len(ordered) / bins)
        )
    yield "Equal values stay together, and a cut lies midway between two bins."
    for at, cut in enumerate(cuts[: ask.rows(len(cuts))], 1):
        above = np.searchsorted(ordered, cut)
        yield Equation(f"cut {at}", f"({term(ordered[above - 1])} + {term(ordered[above])}) / 2", number(cut))
    yield rest(len(cuts) - ask.rows(len(cuts)), "cut")


def _mdl(change: Change, values: Floats, classes: Floats, ask: Ask) -> Blocks:
    from assay.splits.mdl import mdl_trials

    yield "An interval's best cut leaves the least entropy. It stays, and its halves are tried, if it pays:"
    yield Equation("bits saved", "n × entropy − n₁ × entropy₁ − n₂ × entropy₂")
    yield Equation("cost", "log₂(n − 1) + log₂(3ᵏ − 2) − k × entropy + k₁ × entropy₁ + k₂ × entropy₂")
    yield "Here n counts the rows and k the classes, in the interval and in its halves."
    trials = [(*trial, "keep" if trial.accepted else "reject") for trial in mdl_trials(values, classes)]
    yield ask.table(("best cut", "bits saved", "cost", "verdict"), trials, noun="cut")


def _chimerge(change: Change, values: Floats, classes: Floats, ask: Ask) -> Blocks:
    from assay.splits.chimerge import chimerge

    merges: list[tuple[Any, ...]] = []
    with listening(merge=lambda *facts: merges.append(facts)):
        left = chimerge(values, classes, change.step.alpha, change.step.bins)
    yield "Each value starts as an interval. The two neighbours whose class counts have the least χ² merge."
    if merges:
        limit = f", or there are more than {counted(change.step.bins, 'bin')}" if change.step.bins else ""
        yield f"That goes on while χ² is at most {number(merges[0][-1])} (α = {change.step.alpha:g}){limit}."
        lines = ((cut, series(below), series(above), chi) for cut, below, above, chi, _ in merges)
        yield ask.table(("cut removed", "counts below", "counts above", "χ²"), lines, len(merges), "merge")
    yield ask.table(("cut left", "χ²"), left, noun="cut") if left else ""
