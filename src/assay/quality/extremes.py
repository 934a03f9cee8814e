"""Values far from the rest, and values that a column cannot have."""

import numpy as np

from assay.data.column import Column, Kind
from assay.data.names import words_of
from assay.splits.tally import Tally

_MOST_SHARE = 0.02
_NEVER_NEGATIVE = {
    "age",
    "price",
    "quantity",
    "qty",
    "count",
    "weight",
    "height",
    "duration",
    "distance",
    "salary",
}
_PERSONAL = {"age", "in", "years", "yrs", "customer", "patient", "user", "employee", "person", "respondent"}
_OLDEST = 125


def usual_range(tally: Tally) -> slice:
    """The distinct values that are not extreme.

    A value is extreme if it lies beyond Tukey's outer fence and is at least twice as far from the
    median as the value before it, or lies beyond such a value. A smooth long tail has none.
    """
    if len(tally) < 4 or tally.rows < 5:
        return slice(0, len(tally))
    spread = (
        tally
        if tally.quantile(0.25) < tally.quantile(0.75)
        else tally.only(tally.values != tally.quantile(0.5))
    )
    low, middle, high = (spread.quantile(share) / 2 for share in (0.25, 0.5, 0.75))
    most = max(_MOST_SHARE * tally.rows, min(3, tally.rows // 5))
    last = int(np.searchsorted(tally.running, tally.rows - most))
    first = int(np.searchsorted(tally.running, most, "right"))
    above = _beyond_gap(tally.values[last:] / 2 - middle, high - middle + 3 * (high - low))
    below = _beyond_gap(middle - tally.values[first::-1] / 2, middle - low + 3 * (high - low))
    return slice(below, len(tally) - above)


def impossible_range(column: Column, tally: Tally) -> tuple[float, float] | None:
    """The bounds that a few values break, if the column plainly has bounds."""
    if column.kind != Kind.NUMERIC or len(tally) < 4:
        return None
    words = set(words_of(column.name))
    low, high = -np.inf, np.inf
    negatives = int(np.searchsorted(tally.values, 0))
    if 0 < negatives < len(tally):
        gap = tally.values[negatives] / 2 - tally.values[negatives - 1] / 2
        apart = tally.values[negatives] > 0 and gap > tally.quantile(0.75) / 2 - tally.quantile(0.25) / 2
        low = 0 if apart or words & _NEVER_NEGATIVE else low
    if "age" in words and words <= _PERSONAL and tally.quantile(0.9) <= 100:
        high = _OLDEST
    if ("%" in column.name or words & {"percent", "pct", "percentage"}) and tally.values[0] >= 0:
        # A share of a target runs smoothly past 100; a slip stands apart.
        high = np.inf if ((tally.values > 100) & (tally.values < 115)).any() else 100
    outside = tally.counts[(tally.values < low) | (tally.values > high)].sum()
    return (low, high) if 0 < outside <= max(1, 0.05 * tally.rows) else None


def _beyond_gap(distances: np.typing.NDArray[np.float64], fence: float) -> int:
    """How many of the rising `distances` lie past the first wide gap that ends beyond the fence."""
    jumps = np.flatnonzero((distances[1:] > fence) & (distances[1:] / 2 >= distances[:-1]))
    return len(distances) - 1 - int(jumps[0]) if len(jumps) and fence > 0 else 0
