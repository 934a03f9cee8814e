"""Smoothing: by the means, medians or boundaries of bins of equal depth, or by regression."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from assay._runtime.arrays import Floats, Ints
from assay._runtime.errors import AssayError
from assay._runtime.parameters import check_count
from assay._runtime.words import quoted
from assay.data import Kind
from assay.prepare.cells import put
from assay.prepare.columns import numbers, take
from assay.prepare.steps.base import ColumnStep, floats
from assay.prepare.steps.discretize import USUAL_BINS, check_rising, tidied
from assay.prepare.training import TrainingRows
from assay.splits import edges
from assay.splits.tally import Tally

_METHODS = {
    "means": "mean bin_mean bin_means",
    "medians": "median bin_median bin_medians",
    "boundaries": "boundary bin_boundary bin_boundaries bounds",
    "regression": "linear regress",
}


@dataclass(frozen=True)
class Smoothing:
    """Bin k, between `cuts`, stands for `values[k]`. A line is `intercept` plus `slopes` by column."""

    cuts: tuple[float, ...] = ()
    values: tuple[float, ...] = ()
    intercept: float = 0.0
    slopes: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Smooth(ColumnStep):
    """Bins hold `depth` rows, or there are `bins` of them. A regression is on the columns `by`."""

    name = "smooth"
    method: str = "means"
    depth: int | None = None
    bins: int | None = None
    by: tuple[str, ...] = ()
    fitted: dict[str, Smoothing] | None = None

    def __post_init__(self) -> None:
        self._settle("method", _METHODS)
        given = [
            check_count(name, size)
            for name, size in (("depth", self.depth), ("bins", self.bins))
            if size is not None
        ]
        if len(given) > 1:
            raise AssayError("give the depth of the bins or their number, not both.")
        for name, learned in (self.fitted or {}).items():
            check_rising(name, learned.cuts)
            if self.method != "regression" and len(learned.values) != len(learned.cuts) + 1:
                raise AssayError(f"{quoted(name)} must have one value more than it has cuts.")

    @property
    def reads(self) -> list[str]:
        """The smoothed columns, and those that their lines use."""
        return [used for name, learned in (self.fitted or {}).items() for used in (name, *learned.slopes)]

    def chosen(self, examples: TrainingRows) -> list[str]:
        """The columns to smooth, which are never those that they are smoothed by."""
        return [name for name in super().chosen(examples) if name not in map(examples.name_of, self.by)]

    def learn(self, values: pl.Series, examples: TrainingRows) -> Smoothing:
        """The column's bins, or its line."""
        if self.method == "regression":
            by = list(map(examples.name_of, self.by)) or examples.names(
                [Kind.NUMERIC], [*self.skip, values.name]
            )
            return _line(values, [examples.frame.get_column(name) for name in by])
        tally = Tally.of(numbers(values))
        starts = self.starts(tally)
        if self.method == "boundaries":
            return _nearest_boundary(tally, starts)
        centres = (_means if self.method == "means" else _medians)(tally, np.append(0, starts))
        return Smoothing(tidied(edges.cuts_before(tally, starts), tally.values), tuple(centres.tolist()))

    def starts(self, tally: Tally) -> Ints:
        """Where each bin but the first starts, among the distinct values."""
        if self.depth:
            return edges.equal_depth(tally, self.depth)
        return edges.equal_frequency(tally, self.bins or USUAL_BINS)

    def binned(self, amounts: Floats, learned: Smoothing) -> Floats:
        """The value that stands for each amount's bin."""
        places = np.searchsorted(learned.cuts, amounts, "left" if self.method == "boundaries" else "right")
        return np.array(learned.values)[places]

    def change(self, values: pl.Series, learned: Smoothing, frame: pl.DataFrame) -> list[pl.Series]:
        """The smoothed column. Gaps stay gaps, and a row that the line cannot place keeps its value."""
        amounts = numbers(values)
        if self.method == "regression":
            smooth = np.full(len(values), learned.intercept)
            for name, slope in learned.slopes.items():
                smooth += slope * numbers(take(frame, name))
        else:
            smooth = self.binned(amounts, learned)
        result = floats(values.name, smooth)
        start = values if self.method == "boundaries" else floats(values.name, amounts)
        return [put(start, result, values.is_not_null() & result.is_not_null())]


def _means(tally: Tally, starts: Ints) -> Floats:
    sums = np.add.reduceat(tally.values / tally.scale * tally.counts, starts)
    means = sums / np.add.reduceat(tally.counts, starts) * tally.scale
    return np.asarray(means.clip(tally.values[starts], tally.values[np.append(starts[1:], len(tally)) - 1]))


def _medians(tally: Tally, starts: Ints) -> Floats:
    rows = np.append((tally.running - tally.counts)[starts], tally.rows)
    twice = rows[:-1] + rows[1:] - 1
    low, high = (tally.values[np.searchsorted(tally.running, at // 2, "right")] for at in (twice, twice + 1))
    return np.asarray(low / 2 + high / 2)


def _nearest_boundary(tally: Tally, starts: Ints) -> Smoothing:
    """Each end of a bin takes the values nearest to it; one that is halfway goes to the lower."""
    ends = tally.values[np.unique(np.concatenate([[0], starts - 1, starts, [len(tally) - 1]]))]
    # Fifteen digits drop the rounding that would put 0.4 nearer to 0.7 than to 0.1.
    halfway = np.array([float(f"{cut:.15g}") for cut in (ends[:-1] / 2 + ends[1:] / 2).tolist()])
    halfway = np.where((ends[:-1] <= halfway) & (halfway < ends[1:]), halfway, ends[:-1])
    return Smoothing(tuple(halfway.tolist()), tuple(ends.tolist()))


def _line(values: pl.Series, by: list[pl.Series]) -> Smoothing:
    if not by:
        raise AssayError(f"to smooth {quoted(values.name)} by regression, name a numeric column with by.")
    table = np.array([numbers(column) for column in (values, *by)])
    table = table[:, ~np.isnan(table).any(axis=0)]
    if not table.size:
        raise AssayError(f"no row has both {quoted(values.name)} and every column that it is smoothed by.")
    means, ranges = table.mean(axis=1), np.ptp(table, axis=1)
    units = np.where(ranges > 0, ranges, np.inf)[1:]
    slopes = np.linalg.lstsq((table[1:].T - means[1:]) / units, table[0] - means[0])[0] / units
    named = {column.name: slope for column, slope in zip(by, slopes.tolist(), strict=True)}
    return Smoothing(intercept=float(means[0] - slopes @ means[1:]), slopes=named)
