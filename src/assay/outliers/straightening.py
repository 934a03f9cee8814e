"""Scales on which a long tail is no stranger than a normal one."""

from dataclasses import dataclass, replace

import numpy as np

from assay._runtime.arrays import Floats

_FEWEST_OTHERS = 5


@dataclass(frozen=True)
class Straightening:
    """The Box-Cox `power`, 1, 1/2 or 0, that makes a column's tails most alike.

    The long tail lies from `origin` in the direction of `unit`. On the other side the scale goes on as a
    line, or it would make outliers of the least values.
    """

    origin: float
    unit: float
    power: float

    @classmethod
    def plain(cls, values: Floats) -> "Straightening":
        """The scale that only changes the units."""
        return cls(float(np.median(values)), float(np.ptp(values)) or 1.0, 1.0)

    @classmethod
    def of(cls, values: Floats) -> "Straightening":
        """The straightening of values with no gaps."""
        if len(others := off_spike(values)):
            middle, high = np.quantile(np.abs(others), [0.5, 0.9])
            unit = float(middle if np.median(others) >= 0 else -middle)
            return cls(float(np.median(values)), unit, 0.0 if high > 2 * middle else 0.5)
        low, middle, high = np.quantile(values, [0.05, 0.5, 0.95])
        if middle - low > 2 * (high - middle):
            mirrored = cls.of(-values)
            return replace(mirrored, origin=-mirrored.origin, unit=-mirrored.unit)
        if middle == low:
            return cls.plain(values)
        unit = float(low - np.quantile(values, 0.005) + (middle - low) / 10)
        options = [cls(float(low), unit, power) for power in (1.0, 0.5, 0.0)]
        marks = [option(np.array([low, middle, high])) for option in options]
        return options[int(np.argmin([abs(np.diff(one, 2)[0]) / np.ptp(one) for one in marks]))]

    def __call__(self, values: Floats) -> Floats:
        """The values, straightened."""
        steps = (values - self.origin) / self.unit
        if self.power == 1:
            return steps
        tail = np.maximum(steps, 0)
        return np.asarray(
            np.minimum(steps, 0) + (2 * np.sqrt(1 + tail) - 2 if self.power else np.log1p(tail))
        )

    def undo(self, straight: Floats) -> Floats:
        """The values that straighten to these."""
        tail = np.maximum(straight, 0)
        bent = tail if self.power == 1 else tail + tail**2 / 4 if self.power else np.expm1(tail)
        return np.asarray(self.origin + self.unit * (np.minimum(straight, 0) + bent))


def off_spike(values: Floats) -> Floats:
    """Where half the rows share one value: how far the others are from it, if they are more than strays."""
    offsets = values - np.quantile(values, 0.5, method="lower")
    others = offsets[offsets != 0]
    return np.asarray(others if _FEWEST_OTHERS <= len(others) <= len(values) / 2 else others[:0])


def grain(values: Floats) -> float:
    """The least difference worth telling: a step, or where most rows share a value, the others' reach."""
    if len(others := off_spike(values)):
        return float(np.quantile(np.abs(others), 0.9))
    steps = np.diff(np.unique(values))
    return float(np.median(steps)) if len(steps) >= _FEWEST_OTHERS else common_step(values)


def common_step(values: Floats) -> float:
    """Among a few values, the step to a stray one says nothing about how finely they are measured."""
    levels, counts = np.unique(values, return_counts=True)
    steps = np.diff(levels[counts >= _FEWEST_OTHERS])
    return float(np.median(steps)) if len(steps) else 0.0
