"""Whether a stored finding holds in a later table."""

import math
from dataclasses import dataclass
from typing import Any, Literal

from assay._runtime.words import counted, listed, percent, quoted, rounded
from assay.discover.observed import Observed, lacking
from assay.discover.stored_run import Conformed
from assay.measures.significance import Z_95, wilson_interval
from assay.splits.levels import Level

Status = Literal["held", "weakened", "gone", "untested"]
# A finding that was picked for standing out looks up to this many standard errors too strong.
_FLATTERY = 1.5
# The shares of its effect that a finding must keep, to hold and to count as merely weakened.
_HELD, _WEAKENED, _FEWEST_ROWS = 0.75, 0.25, 5


@dataclass(frozen=True)
class Recheck:
    """A finding's `status`, and the `figures` behind it in words."""

    finding: int
    kind: str
    status: Status
    text: str
    figures: str
    rows: int | None = None
    value: float | None = None
    baseline: float | None = None


def recheck(
    number: int, finding: dict[str, Any], later: Conformed, seen: Observed, critical_z: float
) -> Recheck:
    """A finding has changed only if its effect fell by a quarter or more, and by more than chance allows."""

    def verdict(status: Status, figures: str, *numbers: Any) -> Recheck:
        return Recheck(number, finding["kind"], status, finding["text"], figures, *numbers)

    if absent := lacking(finding, later):
        return verdict("untested", f"This table does not give {listed(map(quoted, dict.fromkeys(absent)))}.")
    if finding["kind"] == "segment":
        return verdict(*_segment(finding, seen.selected(number), seen.rows, critical_z))
    level, whole = (seen.level(number, finding["statistic"], inside=inside) for inside in (True, False))
    if not (level and whole) or level.rows == whole.rows:
        return verdict("untested", f"Its rule selects {'all' if level else 'none'} of the rows that count.")
    spell = percent if finding["statistic"] == "rate" else rounded
    figures = (
        f"Now {spell(level.value)} in {counted(level.rows, 'row')}, against {spell(whole.value)} overall."
    )
    status = _status(finding, level, whole, critical_z)
    figures += " That is too few rows to tell." * (status == "untested")
    return verdict(status, figures, level.rows, level.value, whole.value)


def _status(finding: dict[str, Any], level: Level, whole: Level, critical_z: float) -> Status:
    before = finding["value"] - finding["baseline"]
    now, before = math.copysign(1, before) * (level.value - whole.value), abs(before)
    # A few rows may happen to agree with each other, so they are taken to vary as much as the run's did.
    error_before = _error(finding["interval"])
    error_now = max(_error(level.interval), error_before * math.sqrt(finding["rows"] / level.rows))
    fall = before - _FLATTERY * error_before - now
    if now >= _HELD * before or fall <= critical_z * math.hypot(error_before, error_now):
        return "held" if now > error_now and level.rows >= _FEWEST_ROWS else "untested"
    return "weakened" if now >= _WEAKENED * before and now > Z_95 * _error(level.interval) else "gone"


def _segment(
    finding: dict[str, Any], rows: int, all_rows: int, critical_z: float
) -> tuple[Status, str, int, float, float]:
    """A segment holds while its rule selects about the share of rows that it did."""
    before = finding["share"]
    now, total = rows / all_rows, round(finding["rows"] / before)
    error = math.hypot(
        _error(wilson_interval(rows, all_rows)), _error(wilson_interval(finding["rows"], total))
    )
    status: Status = "weakened" if now >= _WEAKENED * before else "gone"
    held = now >= _HELD * before or before - now <= critical_z * error
    return (
        ("held" if rows >= _FEWEST_ROWS else "untested") if held else status,
        f"Now {percent(now)} of the rows, from {percent(before)}.",
        rows,
        now,
        before,
    )


def _error(interval: Any) -> float:
    return float(interval[1] / 2 - interval[0] / 2) / Z_95
