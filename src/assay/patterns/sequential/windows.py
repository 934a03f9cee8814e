"""Limits on gaps and spans, turned into the last event that each event can reach."""

import re
from datetime import timedelta
from numbers import Real
from typing import NamedTuple

import numpy as np

from assay._runtime.arrays import Floats, Ints
from assay._runtime.errors import AssayError
from assay._runtime.ragged import owners
from assay._runtime.steps import kernel_loop
from assay._runtime.words import exact, quoted
from assay.data.sequences import Sequences

Distance = float | str | timedelta | None
_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_DURATION = re.compile(r"(\d+\.?\d*)\s*([smhdw]|(?:sec|second|min|minute|hour|day|week)s?)")


class Windows(NamedTuple):
    """For each event, the first one too late to come next, and too late to end a match that it starts."""

    gap_end: Ints
    span_end: Ints
    gaps_limited: bool
    description: str


def windows_of(sequences: Sequences, max_gap: Distance, max_span: Distance) -> Windows:
    """The windows for these limits; with neither, each reaches the end of its sequence."""
    gap_end, gap = _window(sequences, "maximum gap", max_gap)
    span_end, span = _window(sequences, "maximum span", max_span)
    return Windows(gap_end, span_end, max_gap is not None, " and ".join(filter(None, [gap, span])))


def _window(sequences: Sequences, name: str, limit: Distance) -> tuple[Ints, str]:
    ends = sequences.offsets[1:][owners(sequences.offsets)]
    if limit is None:
        return ends, ""
    reach = _parsed(name, limit)
    if isinstance(reach, timedelta):
        if sequences.times is None or sequences.clock != "dates":
            raise AssayError(
                f"the {name} is a duration, but the events have no dates. Give a plain number, "
                "in the units of their times if they have any."
            )
        _shorten(sequences.times, reach / timedelta(microseconds=1), ends)
        return ends, f"a {name} of {str(reach).removesuffix(', 0:00:00')}"
    if sequences.times is not None and sequences.clock == "numbers":
        # Decimal times carry rounding error: 0.4 - 0.1 must not exceed 0.3.
        _shorten(sequences.times, reach + 2 * np.spacing(np.abs(sequences.times).max(initial=reach)), ends)
        return ends, f"a {name} of {exact(reach)} in time"
    _shorten(np.arange(len(ends), dtype=np.float64), reach, ends)
    return ends, f"a {name} of {exact(reach)} event{'' if reach == 1 else 's'}"


def _parsed(name: str, limit: Distance) -> float | timedelta:
    if isinstance(limit, str):
        text = limit.strip().lower()
        # 1M is as often a month as a minute.
        if (
            (duration := _DURATION.fullmatch(text))
            and not limit.strip().endswith("M")
            and float(duration[1]) < 1e8
        ):
            return timedelta(**{_UNITS[duration[2][0]]: float(duration[1])})
        if re.fullmatch(r"\d{1,18}\.?\d*", text):
            return float(text)
    elif isinstance(limit, timedelta):
        if limit >= timedelta(0):
            return limit
    elif isinstance(limit, Real) and 0 <= float(limit) < 1e300:
        return float(limit)
    raise AssayError(
        f"the {name} must be a number, 0 or more, or a duration such as 30m or 7d, not {quoted(limit)}."
    )


@kernel_loop
def _shorten(times: Floats, reach: float, ends: Ints) -> None:
    """Bring each end down to the first event more than `reach` later."""
    end = 0
    for event in range(len(times)):
        end = max(end, event)
        while end < ends[event] and times[end] - times[event] <= reach:
            end += 1
        ends[event] = end
