"""Thresholds that are short to print, so that the printed rule is the rule itself."""

import math
from datetime import date, timedelta

import numpy as np

from assay.data.column import Column, Kind

_EPOCH = date(1970, 1, 1)
_DAY = 86_400


def short_number(low: float, high: float) -> float:
    """The roundest number t with low <= t < high; among equally round ones, the most central."""
    if low <= 0 < high:
        return 0.0
    middle, largest = low / 2 + high / 2, math.floor(math.log10(max(abs(low), abs(high))))
    # The gap holds at most one multiple of a step wider than itself, and any rounder number is that one.
    for exponent in range(min(largest, math.floor(math.log10(high - low)) + 1), max(largest - 16, -307), -1):
        for factor, power in ((1, exponent), (5, exponent - 1)):
            nearest = round(middle / (factor * 10.0**power))
            # Built from its digits, a candidate is exactly the float that its printed form reads as.
            for candidate in (float(f"{multiple * factor}e{power}") for multiple in (nearest, nearest - 1)):
                if low <= candidate < high:
                    return candidate
    return low


def short_threshold(column: Column, low: float, high: float) -> float:
    """`short_number` in the column's own terms: a month's end for dates, a whole hour for times."""
    match column.parsing.storage:
        case "date":
            return _period_end(low, high)
        case "datetime":
            return _round_moment(low, high, 1e6)
        case "time":
            return _round_moment(low, high, 1e9)
        case "integer":
            return float(np.floor(short_number(low, high)))
    return short_number(low, high)


def central_threshold(column: Column, low: float, high: float) -> float:
    """A `short_threshold` in the middle half of the gap, so that new values go with their nearer side."""
    if column.parsing.storage == "integer" and high - low == 1:
        return low
    margin = high / 4 - low / 4
    if column.kind != Kind.DATETIME and low < low + margin < high - margin:
        return short_threshold(column, low + margin, high - margin)
    return short_threshold(column, low, high)


def _period_end(low: float, high: float) -> float:
    last = _EPOCH + timedelta(days=int(high))
    starts = ((start - _EPOCH).days for start in (last.replace(month=1, day=1), last.replace(day=1)))
    return next((float(start - 1) for start in starts if start > low), float((low + high) // 2))


def _round_moment(low: float, high: float, second: float) -> float:
    for step in (_DAY * second, 3600 * second, 900 * second, 60 * second, second):
        candidate = float(round((low + high) / 2 / step) * step)
        if low <= candidate < high:
            return candidate
    return low
