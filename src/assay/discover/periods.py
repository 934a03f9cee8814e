"""Dates grouped into calendar periods, few enough to chart."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

import numpy as np

from assay._runtime.arrays import Floats, Ints
from assay.data import Column

_MOST, _ROWS_EACH, _FEWEST = 40, 30, 4
# Each unit with its NumPy code, and how many of those it holds.
_UNITS = {
    "minute": ("m", 1),
    "hour": ("h", 1),
    "day": ("D", 1),
    "week": ("D", 7),
    "month": ("M", 1),
    "quarter": ("M", 3),
    "year": ("Y", 1),
    "decade": ("Y", 10),
    "century": ("Y", 100),
}
# Days count from a Thursday, and weeks start on Monday.
_OFFSETS = {"week": 3, "century": 70}
_STRAY = 0.002


@dataclass(frozen=True, eq=False)
class Periods:
    """`numbers` gives each row's position among `names`; -1 if it has no date, or a stray one."""

    unit: str
    names: list[str]
    numbers: Ints

    @classmethod
    def of(cls, column: Column, values: Floats) -> "Periods":
        """The finest periods that leave enough rows in each."""
        known = np.flatnonzero(~np.isnan(values))
        moments = (
            values[known].astype(np.int64).view("M8[D]" if column.parsing.storage == "date" else "M8[us]")
        )
        # A date in 1900 or 9999 must not squeeze all the others into one period.
        ends = np.quantile(moments.view(np.int64), [_STRAY, 1 - _STRAY], method="nearest").view(moments.dtype)
        most = np.clip(len(known) // _ROWS_EACH, _FEWEST, _MOST)
        unit = next((unit for unit in _UNITS if np.ptp(_ordinals(ends, unit)) < most), "century")
        (first, last), ordinals = _ordinals(ends, unit), _ordinals(moments, unit)
        numbers = np.full(len(values), -1)
        numbers[known] = np.where((ordinals >= first) & (ordinals <= last), ordinals - first, -1)
        return cls(unit, [_name(ordinal, unit) for ordinal in range(first, last + 1)], numbers)

    @cached_property
    def members(self) -> list[Ints]:
        """The rows of each period."""
        order = np.argsort(self.numbers.astype(np.int16), kind="stable")
        return np.split(order, np.searchsorted(self.numbers[order], np.arange(len(self.names))))[1:]

    def span(self, first: int, last: int) -> str:
        """A run of periods in words."""
        return self.names[first] if first == last else f"{self.names[first]} to {self.names[last]}"


def _ordinals(moments: np.typing.NDArray[np.datetime64], unit: str) -> Ints:
    code, size = _UNITS[unit]
    return (moments.astype(f"M8[{code}]").view(np.int64) + _OFFSETS.get(unit, 0)) // size


def _name(ordinal: int, unit: str) -> str:
    code, size = _UNITS[unit]
    first = np.array(ordinal * size - _OFFSETS.get(unit, 0)).astype(f"M8[{code}]").astype("M8[s]")
    start: datetime = np.maximum(first, np.datetime64(datetime.min, "s")).item()
    day = f"{start.day} {start:%b} {start.year}"
    return {
        "minute": f"{day} {start:%H:%M}",
        "hour": f"{day} {start:%H:%M}",
        "day": day,
        "week": f"the week of {day}",
        "month": f"{start:%b} {start.year}",
        "quarter": f"Q{(start.month + 2) // 3} {start.year}",
        "year": str(start.year),
    }.get(unit, f"the {start.year}s")
