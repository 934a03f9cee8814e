"""What keeps a search finite: a limit on the patterns it may meet, and thresholds found by trial.

The limit counts patterns, not seconds, so a search that finishes on one machine does on any.
"""

import math
import threading
from collections.abc import Callable, Sized
from typing import NamedTuple, TypeVar

from assay._runtime.errors import AssayError
from assay._runtime.words import percent
from assay.patterns.thresholds import count_in_words

Found = TypeVar("Found", bound=Sized)
# Takes a minimum count and a limit; raises OverBudget past the limit.
Search = Callable[[int, int], Found]

DEFAULT_LIMIT = 10_000_000
DEFAULT_TOP = 100
_CELLS_PER_PATTERN = 16


class OverBudget(Exception):
    """A search met more patterns than its limit, or was told to stop."""


class TooManyPatternsError(AssayError):
    """A search was given up. `min_count` is a threshold at which it finishes, if one was found."""

    def __init__(self, message: str, min_count: int | None = None) -> None:
        super().__init__(message)
        self.min_count = min_count


class Budget:
    """The patterns that the threads of one search may still meet. Very long ones use it up sooner."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self._left: float = limit
        self._cells_left = max(limit, DEFAULT_LIMIT) * _CELLS_PER_PATTERN
        self._lock = threading.Lock()

    def spend(self, patterns: float, cells: int = 0) -> None:
        with self._lock:
            self._left -= patterns
            self._cells_left -= cells
        if self._left < 0 or self._cells_left < 0:
            raise OverBudget

    def cancel(self) -> None:
        with self._lock:
            self._left = -math.inf


class Refusal(NamedTuple):
    """How to tell of a search over `size` baskets or sequences that exceeds its limit.

    A trial takes time in proportion to its patterns and their counts; `effort` caps that product.
    """

    size: int
    things: str
    advice: str
    effort: int = 2_000_000_000


def within_limit(search: Search[Found], min_count: int, limit: int, refusal: Refusal) -> Found:
    """The whole answer at `min_count`, or an error that names a threshold which works."""
    if (found := attempt(search, min_count, limit)) is not None:
        return found
    size, things, advice, effort = refusal

    def briefly(count: int, limit: int) -> Found:
        return search(count, min(limit, max(effort // count, 2000)))

    problem = f"stopped at the limit of {limit:,} {things}: {count_in_words(min_count, size)} is too low."
    count, found = lowest_count(briefly, min_count + 1, size, min(limit, 1_000_000))
    if not found:
        raise TooManyPatternsError(f"{problem} No higher one helps; {advice}, or raise the limit.")
    works = f"A minimum count of {count:,} (support {percent(count / size)}) gives {len(found):,}"
    raise TooManyPatternsError(f"{problem} {works}. You can also {advice}, or raise the limit.", count)


def lowest_count(search: Search[Found], low: int, high: int, limit: int) -> tuple[int, Found | None]:
    """About the lowest count from `low` to `high` at which `search` stays within `limit`, and its answer."""
    best: tuple[int, Found | None] = (high, None)
    while low <= high and not (best[1] and high < low * 1.1):
        count = _middle(low, high)
        if (found := attempt(search, count, limit)) is None:
            low = count + 1
        else:
            best, high = (count, found), count - 1
    return best


def top_count(search: Search[Found], top: int, low: int, high: int, limit: int) -> int:
    """A count from `low` to `high` that admits the `top` most frequent patterns, and not many more."""
    while low < high:
        # Too low a guess costs far more than too high a one, so come down in steps.
        count = max(low + 1, _middle(low, high), high * 7 // 10)
        found = attempt(search, count, limit)
        if found is None:
            low = count
        elif len(found) < top:
            high = count - 1
        else:
            return count
    return low


def attempt(search: Search[Found], min_count: int, limit: int) -> Found | None:
    """The answer, or None past the limit."""
    try:
        return search(min_count, limit)
    except OverBudget:
        return None


def _middle(low: int, high: int) -> int:
    return math.isqrt(low * high)
