"""The ways to split rows for validation: shuffled, grouped, in time order, or as given."""

from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import polars as pl

from assay._runtime.arrays import Floats, Ints
from assay._runtime.errors import AssayError
from assay._runtime.parameters import check_count
from assay._runtime.words import counted, percent
from assay.data import Schema
from assay.data.frames import to_frame
from assay.evaluate.held_out import Truth
from assay.splits.folds import Fold, bands, hold_out, numbered_folds, shuffled_folds, time_folds


@dataclass(frozen=True)
class Plan:
    """`cv` is a count of folds, a fold number for each row, or a splitter. `holdout` is one fold's share."""

    cv: Any = 5
    holdout: float | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if self.holdout is not None and not (isinstance(self.holdout, Real) and 0 < self.holdout < 1):
            raise AssayError(f"holdout must be a share between 0 and 1, such as 0.25, not {self.holdout!r}.")
        if not self._given:
            check_count("the number of folds", self.cv, 2)
        check_count("the seed", self.seed, 0)

    @property
    def _given(self) -> bool:
        return not isinstance(self.cv, str) and (hasattr(self.cv, "split") or np.ndim(self.cv) > 0)

    def folds(self, truth: Truth, moments: Floats | None = None) -> tuple[list[Fold], str]:
        """The folds, and their description. A row without a target, or without its time, is in none."""
        rows = np.flatnonzero(~np.isnan(truth.values + (0 if moments is None else moments)))
        if len(rows) < 2:
            raise AssayError(f"too few rows to validate on: {len(rows)}.")
        units = np.unique(truth.units[rows], return_inverse=True)[1]
        if self._given:
            folds, method = self._as_given(truth, rows), "the given folds"
        elif moments is None:
            folds, method = self._shuffled(truth.values[rows], units, classes=truth.classes is not None)
        else:
            folds, method = self._in_order(moments[rows], units)
        return [Fold(rows[fold.train], rows[fold.test]) for fold in folds], method

    def _shuffled(self, values: Floats, units: Ints, *, classes: bool) -> tuple[list[Fold], str]:
        strata, generator = values if classes else bands(values), np.random.default_rng(self.seed)
        how = grouping(units)
        if self.holdout:
            folds = hold_out(strata, units, self.holdout, generator)
            return folds, f"a stratified hold-out of {percent(self.holdout)}{how}"
        return shuffled_folds(strata, units, self.cv, generator), f"{self.cv} stratified folds{how}"

    def _in_order(self, moments: Floats, units: Ints) -> tuple[list[Fold], str]:
        shares = np.array([1 - self.holdout]) if self.holdout else np.arange(1, self.cv + 1) / (self.cv + 1)
        folds = time_folds(moments, shares)
        method = f"{counted(len(folds), 'later period')}, predicted from earlier rows alone"
        if units.max() + 1 == len(units):
            return folds, method
        unseen = (Fold(train, test[~np.isin(units[test], units[train])]) for train, test in folds)
        if not (folds := [fold for fold in unseen if len(fold.test)]):
            raise AssayError("no group is new in a later period. Validate by group or by time, not both.")
        return folds, f"the new groups of {method}"

    def _as_given(self, truth: Truth, rows: Ints) -> list[Fold]:
        if hasattr(self.cv, "split"):
            grouped = truth.units[rows] if truth.units.max() + 1 < len(truth.units) else None
            return [Fold(*pair) for pair in self.cv.split(rows, truth.values[rows], grouped)]
        if np.shape(self.cv) != truth.values.shape or len(np.unique(np.asarray(self.cv)[rows])) < 2:
            raise AssayError("cv must give a fold number for each row, and at least two different ones.")
        return numbered_folds(np.asarray(self.cv)[rows])


def grouping(units: Ints) -> str:
    """What to add to the description of shuffled folds of these units."""
    return ", with each group kept together" * bool(units.max() + 1 < len(units))


def moments_of(time: Any) -> Floats:
    """Dates, numbers or ranks as numbers in the same order; NaN where there is none."""
    frame = as_series(time).to_frame()
    schema = Schema.infer(frame)
    values = schema.parse(frame).to_series()
    if values.dtype.is_numeric() or values.dtype.is_temporal():
        return values.to_physical().cast(pl.Float64).to_numpy()
    raise AssayError(
        "the time must be dates or numbers. If its dates are ambiguous, give --day-first or --month-first."
    )


def as_series(values: Any) -> pl.Series:
    """One column, in whatever form, as a plain series."""
    column = values.to_frame() if hasattr(values, "to_frame") else np.asarray(values).reshape(-1, 1)
    series = to_frame(column).to_series()
    return series.fill_nan(None) if series.dtype.is_float() else series
