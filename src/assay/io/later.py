"""A later table, read so that its cells mean what they meant when a model or a finding was made."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import polars as pl

from assay._runtime.arrays import Mask
from assay._runtime.errors import AssayError
from assay._runtime.words import counted, listed, percent, quoted
from assay.data import Column, Matrix, Schema
from assay.data.column import UNSEEN
from assay.data.notes import Change, Problem, merged
from assay.data.spellings import folded
from assay.data.table import Table

if TYPE_CHECKING:
    from assay.io.partitioned import PartitionedTable

_MOSTLY = 0.5
_FEW_CELLS = 10
_TRUTHS = {
    **dict.fromkeys(["yes", "y", "true", "1"], "yes"),
    **dict.fromkeys(["no", "n", "false", "0"], "no"),
}
_HOLDS = {"integer": "numbers", "float": "numbers", "boolean": "true or false", "datetime": "dates"}


class Partition(Table):
    """Some rows of a larger table. What is true of most of them need not be true of the table."""


@dataclass(frozen=True, kw_only=True)
class Misfit(Change):
    """A note on `cells` of a column that do not hold what it `holds`; if that is empty, a known label."""

    name: str
    holds: str
    cells: int
    examples: tuple[object, ...]

    @classmethod
    def of(cls, name: str, holds: str, cells: int, examples: Iterable[object], rows: int) -> "Misfit":
        """The note for a table of `rows` rows."""
        some = tuple(dict.fromkeys(examples))[: 1 if holds else 3]
        shown = listed(map(quoted, some), joint="or")
        extent = f"{counted(cells, 'row')} ({percent(cells / rows)})"
        wording = (
            f"{quoted(name)} should hold {holds}, "
            f"so {counted(cells, 'cell')} such as {shown} counted as missing."
            if holds
            else f"{quoted(name)} has a value not seen before, such as {shown}, in {extent}."
        )
        return cls(wording, name=name, holds=holds, cells=cells, examples=some)


@dataclass(frozen=True)
class Misfits:
    """The notes on some partitions, which add up."""

    notes: Sequence[Change] = ()

    def __add__(self, other: "Misfits") -> "Misfits":
        return Misfits([*self.notes, *other.notes])

    def of_table(self, rows: int) -> list[Change]:
        """The notes on the table, of `rows` rows, that the partitions make."""
        groups: dict[tuple[str, str], list[Misfit]] = {}
        for one in self.notes:
            if isinstance(one, Misfit):
                groups.setdefault((one.name, one.holds), []).append(one)
        totals = (
            Misfit.of(
                *key, sum(one.cells for one in some), (cell for one in some for cell in one.examples), rows
            )
            for key, some in groups.items()
        )
        return [*merged(one for one in self.notes if not isinstance(one, Misfit)), *totals]


@dataclass(frozen=True, eq=False)
class Later:
    """A later table's `frame` and `matrix` in the terms of earlier columns, with notes on misfits."""

    frame: pl.DataFrame
    matrix: Matrix
    changes: list[Change]

    @classmethod
    def of(cls, table: Table, columns: Sequence[Column], n_jobs: int | None = None) -> "Later":
        """Match `columns` by name, and their levels by label, in any order or letter case."""
        if len(absent := absent_columns(table, [column.name for column in columns])) > 1:
            raise AssayError(
                f"{table.source} lacks the columns {listed(map(quoted, absent))}, which are needed."
            )
        changes: list[Change] = []
        frame = pl.DataFrame([_respelled(column, _values(table, column), changes) for column in columns])
        matrix = Schema(tuple(columns)).encode(frame, n_jobs)
        for column, values, codes in zip(columns, frame, matrix.values, strict=True):
            changes += _unseen(column, values, codes == UNSEEN) + _unread(table, column, values)
        return cls(frame, matrix, Misfits(changes).of_table(frame.height))


def open_problems(table: "Table | PartitionedTable", columns: Iterable[str]) -> list[Problem]:
    """The table's problems, less any ambiguity in `columns`, which the earlier table's spelling settles."""
    settled = {name.strip().casefold() for name in columns}
    return [
        problem
        for problem in table.problems
        if problem.kind != "ambiguous"
        or not settled.issuperset(name.strip().casefold() for name in problem.columns or [""])
    ]


def absent_columns(table: Table, names: Sequence[str]) -> list[str]:
    """Those of `names` that the table has no column for."""
    present = {name.strip().casefold() for name in table.frame.columns}
    return [name for name in names if name.strip().casefold() not in present]


def _values(table: Table, column: Column) -> pl.Series:
    """Labels as written. Numbers and dates as this file spells them, or else as the earlier one did."""
    cells = table.cells if column.parsing.storage == "string" else table.frame
    return column.parsing.apply(cells.get_column(table.name_of(column.name))).alias(column.name)


def _respelled(column: Column, values: pl.Series, changes: list[Change]) -> pl.Series:
    if column.parsing.storage != "string" or not column.categorical:
        return values
    known = {str(level): str(level) for level in column.levels} | dict(column.spellings)
    key = _matcher(known)
    by_fold = {key(label): level for label, level in reversed(known.items())}
    new = (label for label in values.drop_nulls().unique().sort().to_list() if label not in known)
    if not (variants := {label: by_fold[key(label)] for label in new if key(label) in by_fold}):
        return values
    changes.append(Change("Matched labels that are only spelled another way in {columns}.", (column.name,)))
    return values.replace(variants)


def _matcher(known: Mapping[str, str]) -> Callable[[str], str]:
    """What labels are compared by. Programs also respell yes and no, and drop leading zeros."""
    key = _truth if all(folded(label) in _TRUTHS for label in known) else _unpadded
    return key if len(set(map(key, known))) >= len(set(known.values())) else folded


def _truth(label: str) -> str:
    return _TRUTHS.get(folded(label), label)


def _unpadded(label: str) -> str:
    return label.lstrip("0") if label.isdigit() else folded(label)


def _unseen(column: Column, values: pl.Series, unseen: Mask) -> list[Change]:
    if not (column.categorical and (count := int(unseen.sum()))):
        return []
    labels = values.filter(unseen).unique(maintain_order=True).head(3)
    return [Misfit.of(column.name, "", count, labels, len(values))]


def _unread(table: Table, column: Column, values: pl.Series) -> list[Change]:
    """A note on the cells that are not of the column's type; an error if most are not."""
    if (storage := column.parsing.storage) == "string":
        return []
    name, cells = quoted(column.name), table.frame.get_column(table.name_of(column.name))
    lost = cells.filter(values.is_null()).drop_nulls().cast(pl.String)
    if not len(lost := lost.filter(~lost.is_in(column.parsing.markers))):
        return []
    holds, example = _HOLDS.get(storage, f"{storage}s"), quoted(lost[0])
    if len(lost) > max(_FEW_CELLS, _MOSTLY * cells.count()) and not isinstance(table, Partition):
        raise AssayError(
            f"{name} should hold {holds}, but in {table.source} it holds cells such as {example}."
        )
    return [Misfit.of(column.name, holds, len(lost), lost.head(1), len(values))]
