"""How the target moves over a column of dates; with no target, how the amounts do."""

import math
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from scipy import special

from assay._runtime.arrays import Floats, Ints
from assay.data import Column, Kind
from assay.discover.outcomes import Outcome
from assay.discover.periods import Periods
from assay.quality.profile import Profile
from assay.quality.target import Target
from assay.splits.levels import Level

Shape = Literal["rising", "falling", "uneven", "flat"]
_MOST_DATES, _MOST_AMOUNTS, _MOST_CLASSES, _MOST_LISTED = 3, 30, 10, 3
_FEWEST_ROWS, _FEWEST_RARE, _TESTED_ROWS = 50, 5, 200_000
# The share of the variation between periods that a straight line must explain, for a trend to be steady.
_STEADY = 0.5


@dataclass(frozen=True)
class Trend:
    """The `levels` of an outcome in each period of a date `column`; None for under five rows."""

    column: str
    outcome: Outcome
    periods: Periods
    levels: list[Level | None]
    shape: Shape
    text: str
    p_adjusted: float

    def to_dict(self) -> dict[str, Any]:
        """The form that findings.json holds."""
        return {
            "column": self.column,
            "of": self.outcome.condition.column.name,
            "shape": self.shape,
            "text": self.text,
            "p_adjusted": self.p_adjusted,
            "unit": self.periods.unit,
            "periods": [
                {"period": name, "rows": level.rows, "value": level.value, "interval": list(level.interval)}
                for name, level in zip(self.periods.names, self.levels, strict=True)
                if level
            ],
        }


def date_columns(profile: Profile, columns: list[str]) -> list[Column]:
    """The first few of `columns` that hold dates, in enough rows to follow."""
    dated = (profile.columns[profile.matrix.positions[name]] for name in columns)
    return [
        summary.column
        for summary in dated
        if summary.column.parsing.storage in ("date", "datetime")
        and summary.column.kind == Kind.DATETIME
        and summary.distinct > 2
        and profile.rows - summary.missing >= _FEWEST_ROWS
    ][:_MOST_DATES]


def find_trends(
    profile: Profile, target: Target | None, columns: list[str], alpha: float, share: float
) -> list[Trend]:
    """For each date column, the target's course, or else the amounts that change most clearly."""
    dates, outcomes = date_columns(profile, columns), _outcomes(profile, target, columns)
    rows = np.sort(profile.sample(_TESTED_ROWS))
    factor, trends = 2 * len(dates) * len(outcomes) / share, []
    for column in dates:
        periods = Periods.of(column, profile.matrix[column.name])
        tests = [_test(periods.numbers[rows], outcome.scores[rows], alpha / factor) for outcome in outcomes]
        ranked = sorted(
            zip(tests, outcomes, strict=True), key=lambda pair: (pair[0][0] == "flat", pair[0][1])
        )
        trends += [
            _trend(column.name, outcome, periods, shape, min(1.0, max(1e-300, p_value * factor)))
            for (shape, p_value), outcome in ranked[: 1 if target else _MOST_LISTED]
            if target or shape != "flat"
        ]
    return sorted(filter(None, trends), key=lambda trend: trend.p_adjusted)


def _outcomes(profile: Profile, target: Target | None, columns: list[str]) -> list[Outcome]:
    if target is None:
        amounts = [name for name in columns if profile.table.schema[name].kind == Kind.NUMERIC]
        return [Outcome.of_amount(profile, name) for name in amounts[:_MOST_AMOUNTS]]
    if target.task != "multiclass":
        return [Outcome.of_target(profile, target)]
    commonest = target.tally.values[np.argsort(-target.tally.counts, kind="stable")[:_MOST_CLASSES]]
    return [Outcome.of_class(target, code) for code in commonest]


def _test(periods: Ints, scores: Floats, level: float) -> tuple[Shape, float]:
    """Cochran and Armitage's test of a slope, and Kruskal and Wallis's of any difference between periods."""
    known = (periods >= 0) & ~np.isnan(scores)
    periods, scores = periods[known], scores[known]
    if len(scores) < _FEWEST_ROWS or np.ptp(scores) == 0 or np.ptp(periods) == 0:
        return "flat", 1.0
    unusual = float(np.mean(scores != np.median(scores)))
    deviations = (scores - scores.mean()) / scores.std()
    sizes, sums = np.bincount(periods), np.bincount(periods, deviations)
    # Both tests are approximate, and need a few of the rarer outcome to expect.
    if unusual * len(scores) < 4 * _FEWEST_RARE:
        return "flat", 1.0
    middles = np.cumsum(sizes) - sizes / 2 - len(scores) / 2
    slope = float(middles @ sums) / math.sqrt(float(sizes @ middles**2))
    large = sizes * unusual >= 2 * _FEWEST_RARE
    between = float((sums[large] ** 2 / sizes[large]).sum())
    p_slope, p_between = (
        float(2 * special.ndtr(-abs(slope))),
        float(special.chdtrc(max(1, large.sum()), between)),
    )
    if p_slope <= level and slope**2 >= _STEADY * (between - large.sum()):
        return "rising" if slope > 0 else "falling", p_slope
    return ("uneven", p_between) if p_between <= level else ("flat", min(p_slope, p_between))


def _trend(column: str, outcome: Outcome, periods: Periods, shape: Shape, p_adjusted: float) -> Trend | None:
    # The level of a few rows says little of the period, and much of those rows.
    levels = [
        level if level and level.rows >= _FEWEST_RARE else None
        for level in map(outcome.level, periods.members)
    ]
    if sum(map(bool, levels)) < 2:
        return None
    if shape in ("rising", "falling") and (course := _course(outcome, periods, levels, shape)):
        words = course
    elif shape == "flat":
        words = "shows no reliable rise or fall"
    else:
        shape, words = "uneven", _extremes(outcome, periods, levels)
    return Trend(
        column, outcome, periods, levels, shape, f"By {column}, {outcome.subject} {words}.", p_adjusted
    )


def _course(outcome: Outcome, periods: Periods, levels: list[Level | None], shape: Shape) -> str:
    """The first third of the rows against the last; nothing if extreme amounts turn their means round."""
    running = np.cumsum([level.rows if level else 0 for level in levels])
    used = np.flatnonzero(np.diff(running, prepend=0))
    early = min(int(np.searchsorted(running, running[-1] / 3)), int(used[-2]))
    late = max(int(np.searchsorted(running, 2 * running[-1] / 3)), int(used[used > early][0]))
    spans = [(int(used[0]), early), (late, int(used[-1]))]
    before, after = (
        outcome.level((periods.numbers >= first) & (periods.numbers <= last)) for first, last in spans
    )
    if not (before and after) or (after.value > before.value) != (shape == "rising"):
        return ""
    start, end = (
        f"{outcome.spell(level.value)} ({periods.span(*span)})"
        for level, span in zip((before, after), spans, strict=True)
    )
    return f"{'rose' if shape == 'rising' else 'fell'} from {start} to {end}"


def _extremes(outcome: Outcome, periods: Periods, levels: list[Level | None]) -> str:
    """The periods that are most surely high and low."""
    named = [(level, name) for level, name in zip(levels, periods.names, strict=True) if level]
    usual = np.median([level.rows for level, _ in named])
    named = [(level, name) for level, name in named if 4 * level.rows >= usual]
    (low, when_low), (high, when_high) = (pick(named, key=lambda one: one[0].value) for pick in (min, max))
    return (
        f"varies from {periods.unit} to {periods.unit} with no steady direction: "
        f"{outcome.spell(high.value)} in {when_high}, and {outcome.spell(low.value)} in {when_low}"
    )
