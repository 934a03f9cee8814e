"""Columns whose kind, labels, gaps or distribution differ in a later table, by enough to matter."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, Literal, NamedTuple

import numpy as np
from scipy import special

from assay._runtime.arrays import Ints
from assay._runtime.words import counted, listed, percent, quoted, rounded
from assay.conditions.condition import spell
from assay.data import Kind
from assay.data.column import UNSEEN
from assay.discover.observed import Observed
from assay.discover.stored_run import Conformed, labels_of
from assay.io.later import Later
from assay.measures.dependence import chi_square
from assay.measures.significance import log_fisher
from assay.splits.tally import Tally

# The share of the rows that must have moved: for a distribution, for gaps, and for a new or lost label.
_MOVED, _MOVED_GAPS, _MOVED_LABEL = 0.1, 0.05, 0.01
_MOVED_TARGET, _GROWTH, _COMMON_ROWS = 0.05, 1.5, 10
TESTS_EACH = 4


@dataclass(frozen=True)
class Drift:
    """A change in one column."""

    column: str
    kind: Literal["absent", "kind", "missing", "levels", "distribution"]
    text: str


def find_drift(
    stored: dict[str, Any],
    rows_before: int,
    later: Conformed,
    seen: Observed,
    level: float,
    *,
    is_target: bool,
) -> Iterator[Drift]:
    """The changes of a stored column, each tested at `level`. Dates move on, so only their gaps count.

    The target may not be known yet for every row, and smaller changes in it matter.
    """
    name = stored["name"]
    if name in later.absent:
        yield Drift(name, "absent", f"{quoted(name)} is not in this table.")
    elif name in later.refusals:
        yield Drift(name, "kind", later.refusals[name])
    else:
        column = later.columns[name]
        known, filled = seen.tally(name), rows_before - stored["missing"]
        gaps = (stored["missing"], rows_before), (seen.rows - known.rows, seen.rows)
        if not is_target and _differs(*gaps, _MOVED_GAPS, level):
            before, now = (percent(count / rows) for count, rows in gaps)
            yield Drift(name, "missing", f"{quoted(name)} is missing in {now} of the rows, from {before}.")
        least = _MOVED_TARGET if is_target else _MOVED
        if filled and len(known) and stored["kind"] == Kind.NUMERIC:
            yield from islice(chain(_amounts(stored, known, least, level), _far(stored, known, level)), 1)
        elif filled and len(known) and labels_of(stored):
            labels = _Labels.of(stored, filled, known)
            shifted = labels.shifted(least, level, ratios=is_target)
            yield from islice(chain(labels.new(column, level), labels.lost(level), shifted), 1)


def _differs(before: tuple[int, int], now: tuple[int, int], least: float, level: float) -> bool:
    """Whether two counts, each of some rows, are shares that differ by `least` and beyond chance."""
    low, high = sorted((before, now), key=lambda pair: pair[0] / pair[1])
    moved = high[0] / high[1] - low[0] / low[1] >= least
    return moved and log_fisher(*high, low[0] + high[0], low[1] + high[1]) < np.log(level / 2)


def _amounts(stored: dict[str, Any], values: Tally, least: float, level: float) -> Iterator[Drift]:
    """Kolmogorov and Smirnov's test, at the edges of the stored histogram and at its quartiles."""
    bars, shares = stored["histogram"], np.append(0, values.running) / values.rows
    rows = bars["below"] + sum(bars["counts"]) + bars["above"]
    below_before = (bars["below"] + np.cumsum([0, *bars["counts"][:-1]])) / rows
    gaps = [*np.abs(shares[np.searchsorted(values.values, bars["edges"][:-1])] - below_before)]
    for share, mark in (
        (0.25, stored["q1"]),
        (0.5, stored["median"]),
        (0.75, stored["q3"]),
        (1 - bars["above"] / rows, bars["edges"][-1]),
    ):
        under, up_to = (shares[np.searchsorted(values.values, mark, side)] for side in ("left", "right"))
        gaps.append(max(under - share, share - up_to))
    if (gap := max(gaps)) >= least and special.kolmogorov(gap / np.sqrt(1 / rows + 1 / values.rows)) < level:
        before = [stored[key] for key in ("q1", "median", "q3")]
        then, now = (
            "{1} (the middle half from {0} to {2})".format(*map(rounded, quartiles))
            for quartiles in (before, [values.quantile(share) for share in (0.25, 0.5, 0.75)])
        )
        yield Drift(
            stored["name"], "distribution", f"The median of {quoted(stored['name'])} is {now}; it was {then}."
        )


def _far(stored: dict[str, Any], values: Tally, level: float) -> Iterator[Drift]:
    """Values that lie beyond the stored histogram by more than its width, as a change of unit leaves some."""
    bars = stored["histogram"]
    low, high, outside = bars["edges"][0], bars["edges"][-1], bars["below"] + bars["above"]
    far = values.only((values.values < low - (high - low)) | (values.values > high + (high - low))).rows
    before, now = (outside, outside + sum(bars["counts"])), (far, values.rows)
    if far / values.rows > 2 * before[0] / before[1] and _differs(before, now, _MOVED_LABEL, level):
        extent, usual = (
            f"{counted(far, 'row')} ({percent(far / values.rows)})",
            f"{rounded(low)} to {rounded(high)}",
        )
        yield Drift(
            stored["name"], "distribution", f"{quoted(stored['name'])} is far outside {usual} in {extent}."
        )


class _Labels(NamedTuple):
    """The count of each stored label, `before` and `now`; last, that of all others."""

    name: str
    labels: list[Any]
    before: Ints
    now: Ints

    @classmethod
    def of(cls, stored: dict[str, Any], rows: int, codes: Tally) -> "_Labels":
        counts = labels_of(stored)
        places = np.where(codes.values == UNSEEN, len(counts), codes.values).astype(np.int64)
        before = np.array([*counts.values(), rows - sum(counts.values())])
        return cls(
            stored["name"],
            list(counts),
            before,
            np.bincount(places, codes.counts, len(before)).astype(np.int64),
        )

    def pair(self, place: int) -> tuple[tuple[int, int], tuple[int, int]]:
        return (int(self.before[place]), int(self.before.sum())), (int(self.now[place]), int(self.now.sum()))

    def new(self, column: Later, level: float) -> Iterator[Drift]:
        """Labels that occurred once tell how many new ones to expect (Good and Turing). Twice is drift."""
        (others, rows), now = self.pair(-1)
        expected = min(rows, 2 * (others + int((self.before[:-1] == 1).sum())))
        if now[0] / now[1] > expected / rows and _differs((expected, rows), now, _MOVED_LABEL, level):
            values = column.frame.to_series().filter(column.matrix.values[0] == UNSEEN).alias("label")
            examples = listed(
                map(quoted, values.value_counts().sort("count", "label", descending=True)["label"][:3])
            )
            extent = f"{counted(now[0], 'row')} ({percent(now[0] / now[1])})"
            yield Drift(
                self.name, "levels", f"{quoted(self.name)} has new values in {extent}, such as {examples}."
            )

    def lost(self, level: float) -> Iterator[Drift]:
        absent = np.flatnonzero(self.now[:-1] == 0).tolist()
        gone = [
            place for place in absent if _differs(*self.pair(place), _MOVED_LABEL, level / len(self.labels))
        ]
        if gone:
            labels = listed((quoted(spell(self.labels[place])) for place in gone), joint="or")
            yield Drift(self.name, "levels", f"{quoted(self.name)} no longer has {labels}.")

    def shifted(self, least: float, level: float, *, ratios: bool) -> Iterator[Drift]:
        """A move among the common labels. With `ratios`, one that grows or shrinks by half is enough."""
        common = np.flatnonzero(self.before[:-1] >= max(_COMMON_ROWS, self.before.sum() / 1000))
        # Rare labels are pooled with new ones, since a fresh sample trades the one for the other.
        before, now = (
            np.append(one[common], one.sum() - one[common].sum()) for one in (self.before, self.now)
        )
        old, new = before[:-1] / before.sum(), now[:-1] / now.sum()
        moved = np.abs(now / now.sum() - before / before.sum()).sum() / 2 >= least
        scaled = np.flatnonzero((np.maximum(old, new) > _GROWTH * np.minimum(old, new)) & ratios)
        places = [place for place in scaled if _differs(*self.pair(common[place]), 0, level / len(common))]
        if moved and _p_of_same_shares(before, now) < level:
            places.append(np.lexsort((old, -np.abs(new - old).round(9)))[0])
        for place in places[:1]:
            shares = f"{percent(new[place])} of the rows, from {percent(old[place])}"
            label = quoted(spell(self.labels[common[place]]))
            yield Drift(self.name, "distribution", f"{quoted(self.name)} is {label} in {shares}.")


def _p_of_same_shares(before: Any, now: Any) -> float:
    """The chi-square test, with the labels that are too rare for it pooled."""
    table = np.column_stack([before, now]).astype(np.float64)
    rare = table.sum(axis=1) * table.sum(axis=0).min() / table.sum() < 10
    pooled = np.vstack([table[~rare], table[rare].sum(axis=0)])
    pooled = pooled[pooled.sum(axis=1) * table.sum(axis=0).min() / table.sum() >= 5]
    return float(special.chdtrc(len(pooled) - 1, chi_square(pooled))) if len(pooled) > 1 else 1.0
