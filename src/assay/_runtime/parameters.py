"""Checks of the values that users give to methods."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

from assay._runtime.errors import AssayError, suggestion


def check_count(name: str, value: Any, lowest: int = 1) -> int:
    """`value`, if it is a whole number of at least `lowest`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < lowest:
        raise AssayError(f"{name} must be a whole number of at least {lowest}, not {value!r}.")
    return int(value)


def check_amount(name: str, value: Any) -> float:
    """`value`, if it is a finite number that is not negative."""
    if not isinstance(value, Real) or not 0 <= float(value) < math.inf:
        raise AssayError(f"{name} must be a finite number of at least 0, not {value!r}.")
    return float(value)


def check_choice(name: str, value: Any, known: Collection[str]) -> str:
    """`value`, if it is one of the `known` words."""
    if not isinstance(value, str) or value not in known:
        raise AssayError(f'no {name} "{value}". {suggestion(str(value), known)}')
    return value
