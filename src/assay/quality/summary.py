"""The statistics and the chart of one column."""

import math
from dataclasses import dataclass, field
from datetime import date, time
from typing import Any

import numpy as np

from assay.data.column import Column, Kind, Value
from assay.splits.tally import Moments, Tally

_BARS = 20
_LEVELS_SHOWN = 10


@dataclass(frozen=True)
class Histogram:
    """Bar k counts the values from `edges[k]` up to `edges[k + 1]`. Far values are counted apart."""

    edges: list[Value]
    counts: list[int]
    below: int = 0
    above: int = 0


@dataclass(frozen=True)
class Summary:
    """Placeholders count as missing here, and spelling variants as one value.

    `approximate` names the figures that are estimates, as some are for a table that is read in partitions.
    """

    column: Column
    missing: int
    distinct: int
    statistics: dict[str, Value | None] = field(default_factory=dict)
    histogram: Histogram | None = None
    commonest: list[tuple[Value, int]] = field(default_factory=list)
    approximate: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        """The form that JSON output takes."""
        column = self.column
        plain: dict[str, Any] = {
            "name": column.name,
            "kind": column.kind.value,
            "reason": column.reason,
            "missing": self.missing,
            "distinct": self.distinct,
            **{name: _for_json(value) for name, value in self.statistics.items()},
        }
        if self.approximate:
            plain["approximate"] = list(self.approximate)
        if column.placeholders:
            plain["placeholders"] = [_for_json(value) for value in column.placeholders]
        if column.kind == Kind.ORDINAL:
            plain["levels"] = list(column.levels)
        if self.commonest:
            plain["commonest"] = [{"value": value, "count": count} for value, count in self.commonest]
        if self.histogram:
            plain["histogram"] = {
                **vars(self.histogram),
                "edges": [_for_json(edge) for edge in self.histogram.edges],
            }
        return plain


def summarise(column: Column, tally: Tally, rows: int, usual: slice) -> Summary:
    """The summary of a numeric, dated or categorical column. `usual` leaves out its extreme values."""
    if not len(tally):
        return Summary(column, rows, 0)
    mode = {"mode": column.to_value(tally.values[tally.counts.argmax()])}
    if column.continuous:
        statistics = (
            _order_statistics(column, tally)
            | mode
            | (moments_of(Moments.of(tally)) if column.kind == Kind.NUMERIC else {})
        )
        return Summary(column, rows - tally.rows, len(tally), statistics, _histogram(column, tally, usual))
    statistics = dict(mode)
    if column.kind == Kind.ORDINAL:
        statistics["median"] = column.to_value(math.floor(tally.quantile(0.5)))
    if column.kind == Kind.BINARY and column.levels == (0, 1):
        statistics |= _order_statistics(Column(column.name, Kind.NUMERIC), tally) | moments_of(
            Moments.of(tally)
        )
    shown = np.argsort(-tally.counts, kind="stable")[:_LEVELS_SHOWN]
    shown = np.sort(shown) if column.kind == Kind.ORDINAL else shown
    commonest = [(column.to_value(tally.values[position]), int(tally.counts[position])) for position in shown]
    return Summary(column, rows - tally.rows, len(tally), statistics, commonest=commonest)


def _order_statistics(column: Column, tally: Tally) -> dict[str, Value | None]:
    shares = {"min": 0, "q1": 0.25, "median": 0.5, "q3": 0.75, "max": 1}
    return {name: column.to_value(tally.quantile(share)) for name, share in shares.items()}


def moments_of(sums: Moments) -> dict[str, Value | None]:
    """The mean, the sample variance and deviation, and the adjusted Fisher-Pearson skew."""
    rows, scale, mean = sums.rows, sums.scale, sums.mean
    second, third = sums.second / rows, sums.third / rows
    deviation = math.sqrt(second * rows / (rows - 1)) * scale if rows > 1 else None
    skew = third / second**1.5 * math.sqrt(rows * (rows - 1)) / (rows - 2) if rows > 2 and second else None
    variance = None if deviation is None else deviation * deviation
    moments = {"mean": mean * scale, "variance": variance, "std": deviation, "skew": skew}
    return {
        name: value if value is not None and math.isfinite(value) else None for name, value in moments.items()
    }


def _histogram(column: Column, tally: Tally, usual: slice) -> Histogram:
    values = tally.values[usual]
    first, last, _ = usual.indices(len(tally))
    edges = _edges(
        float(values[0]), float(values[-1]), int(np.clip(2 * math.sqrt(tally.rows), 4, _BARS)), column
    )
    starts = np.searchsorted(values, edges[:-1])
    counts = np.diff(np.concatenate([[0], np.cumsum(tally.counts[usual])])[[*starts, len(values)]])
    below, above = int(tally.counts[:first].sum()), int(tally.counts[last:].sum())
    return Histogram([column.to_value(edge) for edge in edges], counts.tolist(), below, above)


def _edges(low: float, high: float, most: int, column: Column) -> list[float]:
    rough = high / most - low / most
    if rough <= 1e-12 * max(abs(low), abs(high), 1e-290) or max(abs(low), abs(high)) > 1e307:
        return [low, high]
    if column.kind == Kind.DATETIME:
        edges: list[float] = np.unique(np.floor(np.linspace(low, high, most + 1))).tolist()
        return edges
    power = math.floor(math.log10(rough))
    factor = next(factor for factor in (1, 2, 5, 10) if factor * 10.0**power >= rough)
    if column.parsing.storage == "integer" and power < 0:
        factor, power = 1, 0
    step = factor * 10.0**power
    multiples = [
        float(f"{multiple * factor}e{power}")
        for multiple in range(math.floor(low / step) - 1, math.floor(high / step) + 3)
    ]
    return multiples[
        int(np.searchsorted(multiples, low, "right")) - 1 : int(np.searchsorted(multiples, high, "right")) + 1
    ]


def _for_json(value: Value | None) -> Any:
    return value.isoformat() if isinstance(value, date | time) else value
