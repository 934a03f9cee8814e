"""Scaling: min-max, z-score, decimal and robust."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from numbers import Real
from typing import Self

import numpy as np
import polars as pl

from assay._runtime.arrays import Floats
from assay._runtime.errors import AssayError
from assay._runtime.words import quoted
from assay.data.blocks import from_columns, in_blocks
from assay.prepare.columns import as_floats, take
from assay.prepare.steps.base import ColumnStep
from assay.prepare.training import TrainingRows

_METHODS = {
    "zscore": "z standard standardize standardise std",
    "minmax": "range normalize normalise",
    "decimal": "decimal_scaling",
    "robust": "iqr",
}


@dataclass(frozen=True)
class Scaling:
    """A value becomes its distance from `centre`, in units of `spread`."""

    centre: float
    spread: float

    def __post_init__(self) -> None:
        if not self.spread > 0:
            raise AssayError(f"a spread must be above 0, not {self.spread}.")


@dataclass(frozen=True)
class Scale(ColumnStep):
    """Min-max scaling maps the fitted range to `feature_range`; later values may fall outside it."""

    name = "scale"
    method: str = "zscore"
    feature_range: tuple[float, ...] = (0.0, 1.0)
    with_mean: bool = True
    fitted: dict[str, Scaling] | None = None

    def __post_init__(self) -> None:
        self._settle("method", _METHODS)
        ends = self.feature_range
        if (
            len(ends) != 2
            or not all(isinstance(end, Real) for end in ends)
            or not -math.inf < ends[0] < ends[1] < math.inf
        ):
            raise AssayError(f"the range must be two numbers, the lower first, not {list(ends)}.")
        if self.method != "minmax" and tuple(ends) != (0, 1):
            raise AssayError(f'a range applies to the method "minmax", not to "{self.method}".')

    def fit(self, examples: TrainingRows) -> Self:
        """This step, with the centre and spread of each column that has a value."""
        columns = [as_floats(examples.frame.get_column(name)) for name in self.chosen(examples)]
        found = dict(self._measured([one for one in columns if not one.has_nulls()]))
        for gappy in (one for one in columns if one.has_nulls()):
            found.update(self._measured([gappy.drop_nulls()]))
        return replace(self, fitted={one.name: found[one.name] for one in columns if one.name in found})

    def apply(self, frame: pl.DataFrame) -> pl.DataFrame:
        """The table with its fitted columns scaled."""
        low, high = self.feature_range
        return self._mapped(
            frame, lambda values, centre, spread: (values - centre) / spread * (high - low) + low
        )

    def undo(self, frame: pl.DataFrame) -> pl.DataFrame:
        """A scaled table in its first units."""
        low, high = self.feature_range
        return self._mapped(
            frame, lambda values, centre, spread: (values - low) / (high - low) * spread + centre
        )

    def _measured(self, columns: list[pl.Series]) -> Iterator[tuple[str, Scaling]]:
        """The scaling of some columns without gaps. A constant has the spread 1, and so becomes 0."""
        is_centred = self.with_mean or self.method == "minmax"
        for some, block in in_blocks(columns) if columns and len(columns[0]) else ():
            with np.errstate(all="ignore"):
                centres, spreads = _MEASURES[self.method](block)
            for one, centre, spread in zip(columns[some], centres.tolist(), spreads.tolist(), strict=True):
                if not math.isfinite(centre + spread):
                    raise AssayError(
                        f"{quoted(one.name)} holds numbers too large to scale. Take logarithms first."
                    )
                yield one.name, Scaling(centre if is_centred else 0.0, spread or 1.0)

    def _mapped(
        self, frame: pl.DataFrame, formula: Callable[[Floats, Floats, Floats], Floats]
    ) -> pl.DataFrame:
        fitted, result = self.fitted or {}, dict(zip(frame.columns, frame, strict=True))
        columns = [as_floats(result[name] if name in result else take(frame, name)) for name in fitted]
        names, scalings = (
            [one.name for one in columns],
            np.array([(one.centre, one.spread) for one in fitted.values()]),
        )
        for some, block in in_blocks(columns):
            changed = from_columns(names[some], formula(block, scalings[some, :1], scalings[some, 1:]))
            result.update(zip(names[some], changed, strict=True))
        return pl.DataFrame(list(result.values()))


def mean_of(values: Floats) -> Floats:
    """The mean along the last axis, which for equal values is exactly that value."""
    low, high = values.min(axis=-1), values.max(axis=-1)
    is_huge = np.maximum(-low, high).max() >= 1e290
    means = (values / values.shape[-1]).sum(axis=-1) if is_huge else values.mean(axis=-1)
    return np.asarray(np.clip(means, low, high))


# Each of these gives the centres and spreads of `block[column, row]`.


def _z_score(block: Floats) -> tuple[Floats, Floats]:
    means, extents = mean_of(block), np.ptp(block, axis=1)
    # In units of the range, squares neither overflow nor vanish.
    gaps = (block - means[:, None]) / np.where(extents > 0, extents, 1.0)[:, None]
    return means, np.sqrt(np.mean(gaps**2, axis=1)) * extents


def _min_max(block: Floats) -> tuple[Floats, Floats]:
    return block.min(axis=1), np.ptp(block, axis=1)


def _decimal(block: Floats) -> tuple[Floats, Floats]:
    digits = (Decimal(repr(largest)).adjusted() + 1 for largest in np.abs(block).max(axis=1).tolist())
    return np.zeros(len(block)), np.array([float(f"1e{max(count, 0)}") for count in digits])


def _robust(block: Floats) -> tuple[Floats, Floats]:
    low, medians, high = np.quantile(block, [0.25, 0.5, 0.75], axis=1)
    return medians, high - low if (high > low).all() else np.where(high > low, high - low, _z_score(block)[1])


_MEASURES = {"zscore": _z_score, "minmax": _min_max, "decimal": _decimal, "robust": _robust}
