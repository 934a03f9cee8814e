"""Reshaping: logarithms, roots, Box-Cox powers and the parts of dates."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl

from assay._runtime.arrays import Floats
from assay._runtime.errors import AssayError
from assay._runtime.words import quoted
from assay.data import Kind
from assay.data.parsing import finite
from assay.prepare.columns import numbers
from assay.prepare.losses import warn_lost
from assay.prepare.steps.base import ColumnStep, floats
from assay.prepare.training import TrainingRows

_METHODS = {
    "log": "ln logarithm",
    "sqrt": "square_root root",
    "boxcox": "power",
    "date_parts": "date dates datetime",
}
_DAY, _CLOCK = ("year", "month", "day", "weekday"), ("hour", "minute", "second")
_PARTS = {"day": _DAY, "clock": _CLOCK, "day_and_clock": (*_DAY, *_CLOCK)}
# A power that takes values past e to this exponent leaves too few digits to tell them apart.
_WIDEST_EXPONENT = 20


@dataclass(frozen=True)
class Shape:
    """The function that a column goes through."""

    form: Literal["log", "signed_log", "sqrt", "box_cox", "yeo_johnson", "day", "clock", "day_and_clock"]
    power: float = 1.0


@dataclass(frozen=True)
class Reshape(ColumnStep):
    """A column with zeros or negatives gets the form of the method that is defined for them."""

    name = "reshape"
    method: str = "log"
    fitted: dict[str, Shape] | None = None

    def __post_init__(self) -> None:
        self._settle("method", _METHODS)

    @property
    def kinds(self) -> Sequence[Kind]:
        """Dates for their parts, and numbers otherwise."""
        return [Kind.DATETIME if self.method == "date_parts" else Kind.NUMERIC]

    def learn(self, values: pl.Series, examples: TrainingRows) -> Shape:
        """The column's function."""
        if self.method == "date_parts":
            return Shape(
                "day" if values.dtype == pl.Date else "clock" if values.dtype == pl.Time else "day_and_clock"
            )
        known = numbers(values.drop_nulls())
        if self.method == "boxcox":
            return _likeliest_power(known)
        return Shape("sqrt" if self.method == "sqrt" else "log" if known.min() > 0 else "signed_log")

    def change(self, values: pl.Series, learned: Shape, frame: pl.DataFrame) -> list[pl.Series]:
        """The reshaped column, or the parts of a date. Monday is weekday 1."""
        if learned.form in _PARTS:
            if not values.dtype.is_temporal():
                raise AssayError(f"{quoted(values.name)} does not hold dates or times, so it has no parts.")
            parts = {part: getattr(values.dt, part)() for part in _PARTS[learned.form]}
            return [column.cast(pl.Int32).alias(f"{values.name}_{part}") for part, column in parts.items()]
        with np.errstate(all="ignore"):
            result = finite(floats(values.name, _curve(numbers(values), learned)))
        warn_lost(values, result.is_null() & values.is_not_null(), f"had no {learned.form}")
        return [result]


def _likeliest_power(values: Floats) -> Shape:
    from scipy import optimize, stats

    positive = values.min() > 0
    form: Literal["box_cox", "yeo_johnson"] = "box_cox" if positive else "yeo_johnson"
    if values.min() == values.max():
        return Shape(form)
    likelihood = stats.boxcox_llf if positive else stats.yeojohnson_llf
    logs = np.log(values if positive else 1 + np.abs(values))
    limit = max(_WIDEST_EXPONENT / max(np.abs(logs).max(), 0.1), 1.0)
    best = optimize.minimize_scalar(lambda power: -likelihood(power, values), bounds=(-limit, limit))
    return Shape(form, round(float(best.x), 4))


def _curve(values: Floats, shape: Shape) -> Floats:
    match shape.form:
        case "log":
            return np.asarray(np.log(values))
        case "signed_log":
            return np.asarray(np.sign(values) * np.log1p(np.abs(values)))
        case "sqrt":
            return np.asarray(np.sign(values) * np.sqrt(np.abs(values)))
    from scipy.special import boxcox, boxcox1p

    if shape.form == "box_cox":
        return np.asarray(boxcox(values, shape.power))
    rising, falling = boxcox1p(values, shape.power), -boxcox1p(-values, 2 - shape.power)
    return np.asarray(np.where(values >= 0, rising, falling))
