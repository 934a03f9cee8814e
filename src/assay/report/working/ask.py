"""What was asked for: the rows to explain on, and how much to show."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from assay._runtime.arrays import Floats, Ints
from assay.report.working.blocks import Table
from assay.report.working.numerals import cell

_WHOLE, _FIRST = 40, 10
NEEDS_TABLE = "To see the steps on the rows, pass them: assay.show_work(model, X)."
NEEDS_BOTH = "To see the steps on the rows, pass them with their target: assay.show_work(model, X, y)."


@dataclass(frozen=True, eq=False)
class Ask:
    """The arguments of `show_work`. A command adds the `row_numbers` and `clusters` that it prints."""

    X: Any = None
    y: Any = None
    row: int = 1
    most: int | None = None
    start: Any = None
    row_numbers: Ints | None = None
    clusters: Ints | None = None

    def rows(self, total: int) -> int:
        """How many lines of a table to show: all of a small one, and the first of a large one."""
        return min(total, self.most or (_WHOLE if total <= _WHOLE else _FIRST))

    def telling(self, scores: Floats | Ints) -> Ints:
        """The positions to show: all in order if they are few, and else those with the highest scores."""
        count = self.rows(len(scores))
        return np.arange(count) if count == len(scores) else np.argsort(-scores, kind="stable")[:count]

    def first(self, total: int, usual: int) -> int:
        """How many of some steps to show."""
        return min(total, max(usual, self.most or 0))

    def table(
        self, names: Sequence[str], rows: Iterable[Sequence[Any]], total: int | None = None, noun: str = "row"
    ) -> Table:
        """A table of the first rows. Given their `total`, the others are never made."""
        if total is None:
            total = len(rows := list(rows))
        shown = tuple(tuple(map(cell, row)) for row in islice(rows, self.rows(total)))
        return Table(tuple(names), shown, rest(total - len(shown), noun))

    def number_of(self, position: int) -> int:
        """The number by which a user knows the row at a position."""
        return int(position + 1 if self.row_numbers is None else self.row_numbers[position])


def rest(count: int, noun: str, plural: str | None = None) -> str:
    """The words for what is left out, if anything is."""
    return f"… and {count:,} more {noun if count == 1 else plural or noun + 's'}." if count > 0 else ""
