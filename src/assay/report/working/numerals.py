"""Numbers, sums and names as working writes them."""

import math
from collections.abc import Iterable, Sequence
from numbers import Integral, Real
from typing import Any

from assay._runtime.words import exact, short
from assay.conditions.condition import spell
from assay.data import Column

MOST_TERMS = 20
_FIRST_TERMS, _LONGEST_NAME = 6, 40


def number(value: Any, places: int | None = None) -> str:
    """A short number in full, and any other to about four digits, or to `places` decimals."""
    value = float(value) + 0.0
    if not math.isfinite(value):
        return "?" if math.isnan(value) else "∞" if value > 0 else "-∞"
    size = abs(value)
    grouping = "," if size >= 10_000 else ""
    if size >= 1e15 or (places is None and 0 < size < 0.001):
        return f"{value:.4g}"
    if places is not None:
        return f"{round(value, places) + 0.0:{grouping}.{places}f}"
    if math.isclose(tidy := float(f"{value:.10g}"), value, rel_tol=1e-13) and round(tidy, 6) == tidy:
        return exact(tidy)
    if value.is_integer():
        return exact(value)
    return f"{value:{grouping}.{4 if size < 1 else 3 if size < 100 else 2}f}"


def operand(value: Any) -> str:
    """A number that the reader goes on calculating with. A small one keeps four digits, however far down."""
    text = number(value)
    return f"{float(value):.4g}" if 0 < abs(value) < 0.1 and float(text) != value else text


def term(value: Any) -> str:
    """A number inside a formula, where a negative one needs brackets."""
    text = operand(value)
    return f"({text})" if text.startswith("-") else text


def share(value: float) -> str:
    """A share as a percentage, to two decimals at most."""
    return f"{number(round(100 * value, 2))}%"


def cell(value: Any) -> str:
    """Anything, as a table shows it. A gap is a question mark."""
    if value is None:
        return "?"
    if isinstance(value, bool | str) or not isinstance(value, Real):
        return short(spell(value), 400)
    return spell(int(value)) if isinstance(value, Integral) else number(value)


def named(value: Any) -> str:
    """A column's name or a label, cut short if it is long."""
    return short(cell(value), _LONGEST_NAME)


def decoded(column: Column, code: float) -> str:
    """A cell of a matrix in the table's own terms."""
    if math.isnan(code):
        return "?"
    if column.categorical and not 0 <= code < len(column.levels):
        return "a new value"
    return named(column.to_value(code))


def dates_in(columns: Iterable[Column]) -> str:
    """How dates enter the arithmetic, if any of the columns holds them."""
    units = {"date": "A date counts in days", "datetime": "A time counts in microseconds"}
    stored = {column.parsing.storage for column in columns if not column.categorical}
    return " ".join(f"{words} from 1970-01-01." for storage, words in units.items() if storage in stored)


def series(values: Sequence[Any] | Any, joint: str = ", ", most: int = MOST_TERMS) -> str:
    """Values in a row. Of too many, the first few and the last."""
    kept = values if len(values) <= most else [*values[: min(most - 1, _FIRST_TERMS)], "…", values[-1]]
    return joint.join(map(named if joint == ", " else _as_term, kept))


def added(values: Sequence[Any] | Any) -> str:
    """Numbers or terms as a sum."""
    return series(values, " + ") or "0"


def averaged(values: Sequence[Any] | Any, size: float | None = None) -> str:
    """A sum over its number of terms, or over `size`."""
    total = added(values) if len(values) < 2 else f"({added(values)})"
    return f"{total} / {number(len(values) if size is None else size)}"


def products(left: Iterable[Any], right: Iterable[Any]) -> list[str]:
    """The terms of a dot product."""
    return [f"{term(one)} × {term(other)}" for one, other in zip(left, right, strict=True)]


def braced(values: Sequence[Any] | Any) -> str:
    """Values as a set."""
    return "{" + series(values) + "}"


def _as_term(value: Any) -> str:
    return value if isinstance(value, str) else term(value)
