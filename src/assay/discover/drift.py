"""Columns whose kind, labels, gaps or distribution differ in a later table, by enough to matter."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from scipy import special

from assay._runtime.arrays import Floats
from assay._runtime.words import counted, listed, percent, quoted, rounded
from assay.conditions.condition import spell
from assay.data import Kind
from assay.data.column import UNSEEN
from assay.discover.stored_run import Conformed, labels_of
from assay.io.later import Later
from assay.measures.dependence import chi_square
from assay.measures.significance import log_fisher

# The share of the rows that must have moved: for a distribution, for gaps, and for a new or lost label.
_MOVED, _MOVED_GAPS, _MOVED_LABEL = 0.1, 0.05, 0.01
TESTS_EACH = 4


@dataclass(frozen=True)
class Drift:
    """A change in one column."""

    column: str
    kind: Literal["absent", "kind", "missing", "levels", "distribution"]
    text: str


def find_drift(stored: dict[str, Any], rows_before: int, later: Conformed, level: float) -> Iterator[Drift]:
    """The changes of a stored column, each tested at `level`. Dates move on, so only their gaps count."""
    name = stored["name"]
    if name in later.absent:
        yield Drift(name, "absent", f"{quoted(name)} is not in this table.")
    elif name in later.refusals:
        yield Drift(name, "kind", later.refusals[name])
    else:
        column = later.columns[name]
        values, filled = column.matrix.values[0], rows_before - stored["missing"]
        known = values[~np.isnan(values)]
        gaps = (stored["missing"], rows_before), (len(values) - len(known), len(values))
        if _differs(*gaps, _MOVED_GAPS, level):
            before, now = (percent(count / rows) for count, rows in gaps)
            yield Drift(name, "missing", f"{quoted(name)} is missing in {now} of the rows, from {before}.")
        if filled and len(known) and stored["kind"] == Kind.NUMERIC:
            yield from _amounts(stored, known, level)
        elif filled and len(known) and labels_of(stored):
            yield from _labels(stored, filled, column, known, level)


def _differs(before: tuple[int, int], now: tuple[int, int], least: float, level: float) -> bool:
    """Whether two counts, each of some rows, are shares that differ by `least` and beyond chance."""
    low, high = sorted((before, now), key=lambda pair: pair[0] / pair[1])
    moved = high[0] / high[1] - low[0] / low[1] >= least
    return moved and log_fisher(*high, low[0] + high[0], low[1] + high[1]) < np.log(level / 2)


def _amounts(stored: dict[str, Any], values: Floats, level: float) -> Iterator[Drift]:
    """Kolmogorov and Smirnov's test, at the edges of the stored histogram and at its quartiles."""
    bars, ordered = stored["histogram"], np.sort(values)
    rows = bars["below"] + sum(bars["counts"]) + bars["above"]
    below_before = (bars["below"] + np.cumsum([0, *bars["counts"][:-1]])) / rows
    gaps = [*np.abs(np.searchsorted(ordered, bars["edges"][:-1]) / len(values) - below_before)]
    for share, mark in (
        (0.25, stored["q1"]),
        (0.5, stored["median"]),
        (0.75, stored["q3"]),
        (1 - bars["above"] / rows, bars["edges"][-1]),
    ):
        under, up_to = (np.searchsorted(ordered, mark, side) / len(values) for side in ("left", "right"))
        gaps.append(max(under - share, share - up_to))
    if (gap := max(gaps)) >= _MOVED and special.kolmogorov(gap / np.sqrt(1 / rows + 1 / len(values))) < level:
        before = [stored[key] for key in ("q1", "median", "q3")]
        then, now = (
            "{1} (the middle half from {0} to {2})".format(*map(rounded, quartiles))
            for quartiles in (before, np.quantile(ordered, [0.25, 0.5, 0.75]).tolist())
        )
        yield Drift(
            stored["name"], "distribution", f"The median of {quoted(stored['name'])} is {now}; it was {then}."
        )


def _labels(stored: dict[str, Any], rows: int, column: Later, codes: Floats, level: float) -> Iterator[Drift]:
    name, counts = stored["name"], labels_of(stored)
    labels, before = list(counts), np.array([*counts.values(), rows - sum(counts.values())])
    now = np.bincount(np.where(codes == UNSEEN, len(labels), codes).astype(np.int64), minlength=len(before))
    # The labels that occurred once tell how many unseen ones to expect (Good and Turing).
    expected = int(before[-1] + (before[:-1] == 1).sum())
    if now[-1] / len(codes) > expected / rows and _differs(
        (expected, rows), (int(now[-1]), len(codes)), _MOVED_LABEL, level
    ):
        new = (
            column.frame.to_series()
            .filter(column.matrix.values[0] == UNSEEN)
            .value_counts(sort=True, name=" ")
        )
        examples = listed(map(quoted, new.to_series().head(3)))
        extent = f"{counted(int(now[-1]), 'row')} ({percent(now[-1] / len(codes))})"
        yield Drift(
            name, "levels", f"{quoted(name)} has new or once rare values in {extent}, such as {examples}."
        )
        return
    pairs = [((int(then), rows), (int(here), len(codes))) for then, here in zip(before, now, strict=True)]
    gone = [
        label
        for label, pair in zip(labels, pairs, strict=False)
        if not pair[1][0] and _differs(*pair, _MOVED_LABEL, level / len(labels))
    ]
    shifts = now / len(codes) - before / rows
    if gone:
        yield Drift(name, "levels", f"{quoted(name)} no longer has {listed(map(quoted, gone), joint='or')}.")
    elif np.abs(shifts).sum() / 2 >= _MOVED and _p_of_same_shares(before, now) < level:
        most = int(np.abs(shifts[:-1]).argmax())
        shares = f"{percent(now[most] / len(codes))} of the rows, from {percent(before[most] / rows)}"
        yield Drift(name, "distribution", f"{quoted(name)} is {quoted(spell(labels[most]))} in {shares}.")


def _p_of_same_shares(before: Any, now: Any) -> float:
    """The chi-square test, with the labels that are too rare for it pooled."""
    table = np.column_stack([before, now]).astype(np.float64)
    rare = table.sum(axis=1) * table.sum(axis=0).min() / table.sum() < 10
    pooled = np.vstack([table[~rare], table[rare].sum(axis=0)])
    pooled = pooled[pooled.sum(axis=1) * table.sum(axis=0).min() / table.sum() >= 5]
    return float(special.chdtrc(len(pooled) - 1, chi_square(pooled))) if len(pooled) > 1 else 1.0
