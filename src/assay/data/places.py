"""Where something occurs in a table, in a form that adds up over its partitions."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice

from assay._runtime.arrays import Ints
from assay.data.notes import ROWS_LISTED, Problem

# Past this many different cells they are no longer counted, and only a few are kept to quote.
_MOST_EXAMPLES, _QUOTED = 1000, 5


@dataclass(frozen=True)
class Places:
    """The first `rows` of `size`, and the different `cells` that are there."""

    rows: tuple[int, ...] = ()
    size: int = 0
    cells: tuple[object, ...] = ()

    @classmethod
    def of(cls, row_numbers: Ints, cells: Iterable[object] = ()) -> "Places":
        """The places of some rows, in order."""
        return cls(tuple(row_numbers[:ROWS_LISTED].tolist()), len(row_numbers), _distinct(cells))

    def __add__(self, later: "Places") -> "Places":
        rows = (self.rows + later.rows)[:ROWS_LISTED]
        return Places(rows, self.size + later.size, _distinct(self.cells + later.cells))

    @property
    def examples(self) -> tuple[object, ...]:
        """The different cells, or the first few if there are too many to count."""
        return self.cells if len(self.cells) < _MOST_EXAMPLES else self.cells[:_QUOTED]

    def of_problem(self, problem: Problem) -> Problem:
        """A problem, placed here."""
        return replace(problem, rows=self.rows, count=self.size)


def _distinct(cells: Iterable[object]) -> tuple[object, ...]:
    return tuple(islice(dict.fromkeys(cells), _MOST_EXAMPLES))
