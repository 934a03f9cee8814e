"""What itemsets, rules and sequential patterns have in common: a table, a summary and notes."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from html import escape
from typing import Any, ClassVar

import numpy as np
import polars as pl

from assay._runtime.words import counted, percent, printable, rounded
from assay.io.text import Location
from assay.io.write import write_text
from assay.patterns.files import patterns_json, write_patterns
from assay.patterns.levels import Levels

_ROWS_SHOWN = 10
_ROWS_AT_ONCE = 100_000
_SPELLINGS: dict[str, Callable[[Any], str]] = {
    "count": "{:,}".format,
    "support": percent,
    "confidence": percent,
    "expected": lambda count: f"{count:,.{int(count < 99.95)}f}",
    "p_adjusted": lambda p: f"{p:.1g}" if p > 1e-99 else "<1e-99",
}


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class PatternTable(ABC):
    """Patterns found in `size` baskets or sequences, each with a count of `min_count` or more.

    `complete` is false if some that reach `min_count` were left out, as `top` does with ties.
    """

    size: int
    min_count: int
    complete: bool = True
    notes: tuple[str, ...] = ()
    unit: ClassVar[str] = "basket"
    noun: ClassVar[str]

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def to_polars(self) -> pl.DataFrame:
        """A row for each pattern."""

    @abstractmethod
    def ranked(self, top: int | None = None) -> pl.DataFrame:
        """The rows of `to_polars`, best first; only the first `top` if that is given."""

    @abstractmethod
    def readable(self, top: int) -> pl.DataFrame:
        """The best `top` patterns with every cell as text, for a person to read."""

    @property
    @abstractmethod
    def summary(self) -> str:
        """One sentence on what was found."""

    def to_json(self) -> str:
        """The summary, the thresholds and every row, best first. An infinite number becomes null."""
        facts = {"summary": self.summary, f"{self.unit}s": self.size, "min_count": self.min_count}
        return patterns_json({**facts, **self._facts(), "notes": self.notes}, f"{self.noun}s", self.ranked())

    def save(self, path: Location) -> None:
        """Write every row, best first: as JSON, or in any format of `assay.write`, by the path's ending."""
        if str(path).lower().endswith(".json"):
            write_text(path, self.to_json())
        else:
            write_patterns(self.ranked(), path)

    def __repr__(self) -> str:
        table = self.readable(_ROWS_SHOWN)
        with pl.Config(
            tbl_hide_column_data_types=True,
            tbl_hide_dataframe_shape=True,
            fmt_str_lengths=100,
            tbl_rows=-1,
            tbl_cols=-1,
        ):
            return "\n".join(
                map(
                    printable,
                    [self.summary, *(str(table).split("\n") if len(self) else []), *self._footnotes()],
                )
            )

    def _repr_html_(self) -> str:
        table = self.readable(_ROWS_SHOWN)
        rows = ["".join(f"<th>{escape(name)}</th>" for name in table.columns)]
        rows += ["".join(f"<td>{escape(cell)}</td>" for cell in row) for row in table.iter_rows()]
        body = f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>" if len(self) else ""
        return f"<p>{escape(self.summary)}</p>{body}" + "".join(
            f"<p>{escape(note)}</p>" for note in self._footnotes()
        )

    def _facts(self) -> dict[str, object]:
        return {"complete": self.complete}

    def _footnotes(self) -> list[str]:
        rest = len(self) - _ROWS_SHOWN
        return [*([f"... and {rest:,} more; to_polars() has them all."] if rest > 0 else []), *self.notes]

    def _threshold(self) -> str:
        if self.min_count > self.size:
            return f"at least {counted(self.min_count, self.unit)}; there are only {self.size:,}"
        support = percent(self.min_count / self.size)
        return f"at least {self.min_count:,} of {counted(self.size, self.unit)} ({support})"


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class HeldTable(PatternTable):
    """A result that holds its whole table, by default in its best order."""

    table: pl.DataFrame

    def __len__(self) -> int:
        return len(self.table)

    def to_polars(self) -> pl.DataFrame:
        return self.table.clone()

    def ranked(self, top: int | None = None) -> pl.DataFrame:
        return self.table.slice(0, top)

    @property
    def summary(self) -> str:
        return f"{counted(len(self), self.noun)} in {self._threshold()}."


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class FrequentPatterns(PatternTable):
    """Patterns ranked by count. `levels` holds their codes; items are named only for a table."""

    levels: Levels
    vocabulary: pl.Series
    kind: str
    top: int | None = None
    column: ClassVar[str]

    @abstractmethod
    def _named(self, levels: Levels) -> pl.Series: ...

    @abstractmethod
    def _worded(self) -> pl.Expr: ...

    def __len__(self) -> int:
        return len(self.levels)

    def to_polars(self) -> pl.DataFrame:
        """A row for each pattern: the most frequent first after `top`, and otherwise the shortest first."""
        return self.ranked() if self.top else self._frame(self.levels)

    def ranked(self, top: int | None = None) -> pl.DataFrame:
        levels = self.levels if top is None else self.levels.top(top)
        order = np.argsort(-levels.counts(), kind="stable")
        # In slices, since reordering a column of lists copies it twice.
        slices = np.array_split(order, len(order) // _ROWS_AT_ONCE + 1)
        return pl.concat(
            [self._frame(levels.at(np.sort(rows)))[rows.argsort().argsort()] for rows in slices],
            rechunk=False,
        )

    def readable(self, top: int) -> pl.DataFrame:
        best = self.ranked(top)
        return best.select(self._worded(), *spelled(best, "count", "support"))

    @property
    def summary(self) -> str:
        noun = self.noun if self.kind == "all" else f"{self.kind} {self.noun}"
        if self.top and len(self):
            return f"The most frequent {counted(len(self), noun)}, each in {self._threshold()}."
        return f"{counted(len(self), noun)} in {self._threshold()}."

    def _frame(self, levels: Levels) -> pl.DataFrame:
        counts = levels.counts()
        return pl.DataFrame(
            {self.column: self._named(levels), "count": counts, "support": counts / self.size}
        )


def in_words(items: pl.Expr) -> pl.Expr:
    """A list of items as "a, b"."""
    return items.cast(pl.List(pl.String)).list.join(", ")


def spelled(table: pl.DataFrame, *names: str) -> list[pl.Series]:
    """Columns of measures as text."""
    cells = {
        name: ["" if value is None else _SPELLINGS.get(name, rounded)(value) for value in table[name]]
        for name in names
    }
    return [pl.Series(name, cells[name], pl.String) for name in names]
