"""Values that stand for missing: -200, 999, 1900-01-01, an impossible 0."""

import re
from datetime import date

import numpy as np

from assay.data.column import Column, Kind
from assay.data.names import words_of
from assay.splits.tally import Tally

_NINES = re.compile(r"9+(\.9+)?|9{2,}8")
_ROUND = re.compile(r"1|[1-9]00+|([1-9])\1{2,}")
_NULL_DATES = {
    date(1, 1, 1),
    date(1753, 1, 1),
    date(1899, 12, 30),
    date(1899, 12, 31),
    date(1900, 1, 1),
    date(1970, 1, 1),
}
_MONEY = {"price", "cost", "fee", "charge", "amount", "profit", "balance", "revenue", "sales"}
_WORDS = {"unknown", "missing", "na", "not available", "not known", "undefined", "unspecified", "tbd", "xxx"}


def find_placeholders(column: Column, tally: Tally) -> tuple[list[float], list[float]]:
    """The encoded values that clearly stand for missing, and those that only may."""
    if column.categorical:
        labels = (column.levels[int(code)] for code in tally.values)
        return [], [column.to_number(label) for label in labels if str(label).casefold() in _WORDS]
    clear: list[float] = []
    # Codes come in families, such as 998 and 999, so up to two are taken from each end.
    for end, size in ((0, 2), (0, 1), (-1, 2), (-1, 1)):
        ends, rest = (slice(size), slice(size, None)) if end == 0 else (slice(-size, None), slice(-size))
        if len(tally) >= size + 2 and _are_clear(column, tally.only(ends), tally.only(rest)):
            clear += tally.values[ends].tolist()
            tally = tally.only(rest)
    return clear, _suspects(tally) if column.kind == Kind.NUMERIC and len(tally) >= 4 else []


def _are_clear(column: Column, codes: Tally, rest: Tally) -> bool:
    low, high = float(rest.values[0]), float(rest.values[-1])
    if column.kind == Kind.DATETIME:
        return all(_is_null_date(column, value, low, high) for value in codes.values)
    # Money is really 999, or -100, too often for either to be taken as a code unasked.
    if _MONEY.intersection(words_of(column.name)) and not all(
        value <= -999 or value >= 99_999 or value == -1 for value in codes.values
    ):
        return False
    return all(
        _is_code(value) and _stands_apart(value, int(count), rest)
        for value, count in zip(codes.values.tolist(), codes.counts, strict=True)
    )


def _is_code(value: float) -> bool:
    digits = f"{abs(value):.12g}"
    return bool(_NINES.fullmatch(digits) or (value < 0 and _ROUND.fullmatch(digits)))


def _stands_apart(value: float, count: int, rest: Tally) -> bool:
    low, high = float(rest.values[0]), float(rest.values[-1])
    gap = low - value if value < low else value - high
    if value < 0 <= low:
        # A lone negative is a code if it is all nines, far off, or much commoner than its neighbour.
        nines = value <= -99 and _NINES.fullmatch(f"{-value:.12g}")
        spike = count >= 5 and count > 3 * rest.counts[0]
        far = count >= 3 and gap > max((high - low) / 10, 3 * float(np.diff(rest.values[:20]).min()))
        return bool(nines or spike or far) and (len(rest) >= 5 or gap > high - low)
    if _are_prices(rest):
        return False
    if abs(value) < 99 or count == 1:
        return gap > 2 * (high - low) and abs(value) >= 999
    return gap > (high - low) * (0.5 if len(rest) >= 10 and count >= 5 else 8)


def _are_prices(tally: Tally) -> bool:
    """Whether ending in 9 is the rule, as with 19, 49 and 99."""
    return bool(np.mean(np.floor(tally.values[-50:]) % 10 == 9) > 0.5)


def _is_null_date(column: Column, number: float, low: float, high: float) -> bool:
    value = column.to_value(number)
    if not isinstance(value, date):
        return False
    day = date(value.year, value.month, value.day)
    return value.year >= 2999 or (
        day in _NULL_DATES and low - number > (high - low) * (1 if value.year == 1970 else 0.2)
    )


def _suspects(tally: Tally) -> list[float]:
    suspects = []
    first, last = float(tally.values[0]), float(tally.values[-1])
    rest = tally.only(slice(1, None))
    step = float(np.diff(rest.values[:200]).min())
    # Zero is suspect below a hump that starts well away from it, not at the foot of a count.
    minority = 2 * tally.counts[0] < tally.rows
    if (
        first == 0
        and minority
        and len(rest) >= 10
        and rest.values[0] > 3 * step
        and rest.quantile(0.01) > 0.12 * rest.quantile(0.5)
    ):
        suspects.append(0.0)
    usual_step = float(np.median(np.diff(tally.values[-12:-1])))
    if (
        _NINES.fullmatch(f"{last:.12g}")
        and not _are_prices(tally)
        and tally.counts[-1] >= 3
        and last - tally.values[-2] > 3 * usual_step
    ):
        suspects.append(last)
    return suspects
