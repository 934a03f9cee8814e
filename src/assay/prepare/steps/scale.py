"""Scaling: min-max, z-score, decimal and robust."""

import math
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real

import numpy as np
import polars as pl

from assay._runtime.arrays import Floats
from assay._runtime.errors import AssayError
from assay._runtime.words import quoted
from assay.prepare.examples import Examples, numbers
from assay.prepare.steps.base import ColumnStep, floats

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

    def learn(self, values: pl.Series, examples: Examples) -> Scaling:
        """The column's centre and spread. A constant has the spread 1, and so becomes 0."""
        with np.errstate(all="ignore"):
            centre, spread = _MEASURES[self.method](numbers(values.drop_nulls()))
        if not math.isfinite(centre + spread):
            raise AssayError(
                f"{quoted(values.name)} holds numbers too large to scale. Take logarithms first."
            )
        is_centred = self.with_mean or self.method == "minmax"
        return Scaling(float(centre) if is_centred else 0.0, float(spread) or 1.0)

    def change(self, values: pl.Series, learned: Scaling, frame: pl.DataFrame) -> list[pl.Series]:
        """The scaled column."""
        low, high = self.feature_range
        return [floats(values.name, (numbers(values) - learned.centre) / learned.spread * (high - low) + low)]

    def undo(self, values: pl.Series, learned: Scaling) -> pl.Series:
        """A scaled column in its first units."""
        low, high = self.feature_range
        return floats(values.name, (numbers(values) - low) / (high - low) * learned.spread + learned.centre)


def mean_of(values: Floats) -> float:
    """The mean, which for equal values is exactly that value."""
    low, high = values.min(), values.max()
    mean = values.mean() if max(-low, high) < 1e290 else (values / len(values)).sum()
    return float(np.clip(mean, low, high))


def _z_score(values: Floats) -> tuple[float, float]:
    mean, extent = mean_of(values), np.ptp(values) or 1.0
    # In units of the range, squares neither overflow nor vanish.
    return mean, np.sqrt(np.mean(((values - mean) / extent) ** 2)) * extent


def _min_max(values: Floats) -> tuple[float, float]:
    return values.min(), np.ptp(values)


def _decimal(values: Floats) -> tuple[float, float]:
    digits = Decimal(repr(float(np.abs(values).max()))).adjusted() + 1
    return 0.0, float(f"1e{max(digits, 0)}")


def _robust(values: Floats) -> tuple[float, float]:
    low, median, high = np.quantile(values, [0.25, 0.5, 0.75])
    return median, (high - low) or _z_score(values)[1]


_MEASURES = {"zscore": _z_score, "minmax": _min_max, "decimal": _decimal, "robust": _robust}
