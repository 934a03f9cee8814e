"""Thresholds as users give them, turned into exact counts. Every threshold is inclusive."""

import math
from fractions import Fraction
from numbers import Real
from typing import NamedTuple

import numpy as np

from assay._runtime.arrays import Ints
from assay._runtime.errors import AssayError
from assay._runtime.words import percent

UNLIMITED = 2**30


class Lengths(NamedTuple):
    """The fewest and the most items that a pattern may have."""

    least: int = 1
    most: int = UNLIMITED


def lengths_between(min_length: int, max_length: int | None) -> Lengths:
    """Checked length limits."""
    least = whole("minimum length", min_length)
    most = UNLIMITED if max_length is None else whole("maximum length", max_length)
    if least > most:
        raise AssayError(f"the minimum length, {least}, is above the maximum length, {most}.")
    return Lengths(least, min(most, UNLIMITED))


def whole(name: str, value: float) -> int:
    """`value` as a positive integer."""
    if not isinstance(value, Real) or not 1 <= value < 2**62 or value != int(value):
        raise AssayError(f"the {name} must be a whole number, 1 or more, not {value!r}.")
    return int(value)


def share(name: str, value: float) -> Fraction:
    """The fraction that a number between 0 and 1 stands for: 0.07 is 7/100, and 2 / 3 is two thirds."""
    if not isinstance(value, Real) or not 0 <= value <= 1:
        hint = (
            f" For {value:g}%, give {value / 100:g}." if isinstance(value, Real) and 1 < value <= 100 else ""
        )
        raise AssayError(f"the {name} is a fraction from 0 to 1, not {value!r}.{hint}")
    # Two fractions with such denominators are never the same float, so this one is what was meant.
    simple = Fraction(float(value)).limit_denominator(10**7)
    return simple if float(simple) == value else Fraction(str(value))


def least_count(size: int, min_support: float | None, min_count: float | None) -> int | None:
    """The count that the thresholds ask for among `size` baskets or sequences; None if neither is given."""
    if min_support is not None and min_count is not None:
        raise AssayError("give a minimum support or a minimum count, not both.")
    if min_count is not None:
        if isinstance(min_count, Real) and 0 < min_count < 1:
            raise AssayError(
                f"the minimum count is a whole number. Did you mean a minimum support of {min_count}?"
            )
        return whole("minimum count", min_count)
    if min_support is None:
        return None
    if isinstance(min_support, Real) and 1 < min_support < math.inf and min_support == int(min_support):
        also = f", or a support of {min_support / 100:g}" if min_support <= 100 else ""
        meant = f"a minimum count of {min_support:.0f}{also}"
        raise AssayError(f"the minimum support is a fraction from 0 to 1. Did you mean {meant}?")
    return max(1, math.ceil(share("minimum support", min_support) * size))


def least_hits(counts: Ints, rate: Fraction) -> Ints:
    """For each count, the fewest hits that reach `rate`."""
    exact = counts if rate.numerator < 2**31 and rate.denominator < 2**62 else counts.astype(object)
    return np.asarray(-(-exact * rate.numerator // rate.denominator), np.int64)


def count_in_words(count: int, size: int) -> str:
    """A threshold both ways, as in "a minimum count of 98 (support 1.0%)"."""
    return f"a minimum count of {count:,} (support {percent(count / size)})"
