"""What reading and profiling have to tell the user."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from assay._runtime.arrays import Ints
from assay._runtime.words import listed, quoted

ROWS_LISTED = 100
# Most harmful first: what was misread, what would mislead, then what is merely untidy.
_SERIOUS = ["ambiguous", "absent_columns", "bad_cells", "infinite", "placeholder", "impossible", "spelling"]
_LESSER = [
    "duplicates", "wide", "extreme", "missing", "short_rows", "unknown_label",
    "redundant", "repeated_value", "dependency", "imbalance", "constant",
]  # fmt: skip


@dataclass(frozen=True)
class Change:
    """Something that assay did to the input. `{columns}` in the wording stands for the columns' names."""

    wording: str
    columns: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        """The change in a sentence."""
        head, mark, tail = self.wording.rpartition("{columns}")
        return head + listed(map(quoted, self.columns)) + tail if mark and self.columns else self.wording

    def __str__(self) -> str:
        return self.text

    def to_dict(self) -> dict[str, Any]:
        """The form that JSON output takes."""
        return {"columns": list(self.columns), "text": str(self)}


@dataclass(frozen=True)
class Problem:
    """Something wrong with the data. `rows` holds the first of the `count` rows that it touches."""

    kind: str
    columns: tuple[str, ...]
    text: str
    remedy: str = ""
    rows: tuple[int, ...] = ()
    count: int = 0

    def at(self, row_numbers: Ints) -> "Problem":
        """This problem, placed at the given rows."""
        return replace(self, rows=tuple(row_numbers[:ROWS_LISTED].tolist()), count=len(row_numbers))

    @property
    def serious(self) -> bool:
        """Whether values are wrong, as opposed to missing or untidy."""
        return self.kind in _SERIOUS

    @property
    def place(self) -> str:
        """The first few rows, in words; empty where the problem has none."""
        if not self.rows:
            return ""
        shown = [*map(str, self.rows[:5]), *([f"{self.count - 5:,} more"] if self.count > 5 else [])]
        return f"Row{'s' * (self.count > 1)} {listed(shown)}."

    def __str__(self) -> str:
        return " ".join(part for part in (self.text, self.place, self.remedy) if part)

    def to_dict(self) -> dict[str, Any]:
        """The form that JSON output takes."""
        return {**vars(self), "columns": list(self.columns), "rows": list(self.rows)}


def ranked(problems: Iterable[Problem]) -> list[Problem]:
    """Problems by the harm of their kind, then by the rows that they touch."""
    return sorted(problems, key=lambda problem: ([*_SERIOUS, *_LESSER].index(problem.kind), -problem.count))


def merged(changes: Iterable[Change]) -> tuple[Change, ...]:
    """Changes with those that differ only in their column joined into one."""
    columns: dict[str, dict[str, None]] = {}
    for change in changes:
        columns.setdefault(change.wording, {}).update(dict.fromkeys(change.columns))
    return tuple(Change(text, tuple(names)) for text, names in columns.items())


def option(flag: str, value: str) -> str:
    """A command-line option as it would be typed."""
    plain = all(letter.isalnum() or letter in "_=.,-" for letter in value)
    return f"{flag} {value}" if plain else f"{flag} {quoted(value, most=200)}"
