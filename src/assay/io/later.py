"""A later table, read so that its cells mean what they meant when a model or a finding was made."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import polars as pl

from assay._runtime.arrays import Mask
from assay._runtime.errors import AssayError
from assay._runtime.words import counted, listed, percent, quoted
from assay.data import Column, Matrix, Schema
from assay.data.column import UNSEEN
from assay.data.notes import Change
from assay.data.spellings import folded
from assay.data.table import Table

_MOSTLY = 0.5
_FEW_CELLS = 10


@dataclass(frozen=True, eq=False)
class Later:
    """A later table's `matrix` in the terms of earlier columns, and notes on cells that did not fit."""

    matrix: Matrix
    changes: list[Change]

    @classmethod
    def of(cls, table: Table, columns: Sequence[Column], n_jobs: int | None = None) -> "Later":
        """Match `columns` by name, and their levels by label, in any order or letter case."""
        frame = _parsed(table, columns)
        changes: list[Change] = []
        spelled = [_respelled(column, frame.get_column(column.name), changes) for column in columns]
        matrix = Matrix(tuple(columns), Schema(tuple(spelled)).encode(frame, n_jobs).values)
        for column, codes in zip(columns, matrix.values, strict=True):
            changes += _misfits(table, column, frame.get_column(column.name), codes == UNSEEN)
        return cls(matrix, changes)


def absent_columns(table: Table, names: Sequence[str]) -> list[str]:
    """Those of `names` that the table has no column for."""
    present = {name.strip().casefold() for name in table.frame.columns}
    return [name for name in names if name.strip().casefold() not in present]


def _parsed(table: Table, columns: Sequence[Column]) -> pl.DataFrame:
    if len(absent := absent_columns(table, [column.name for column in columns])) > 1:
        raise AssayError(f"{table.source} lacks the columns {listed(map(quoted, absent))}, which are needed.")
    return pl.DataFrame([_values(table, column).alias(column.name) for column in columns])


def _values(table: Table, column: Column) -> pl.Series:
    """Labels as written. Numbers and dates as this file spells them, or else as the earlier one did."""
    name = table.name_of(column.name)
    return column.parsing.apply((table.cells if column.parsing.storage == "string" else table.frame)[name])


def _respelled(column: Column, values: pl.Series, changes: list[Change]) -> Column:
    if column.parsing.storage != "string" or not column.categorical:
        return column
    known = {str(level): str(level) for level in column.levels} | dict(column.spellings)
    by_fold = {folded(label): level for label, level in reversed(known.items())}
    new = (label for label in values.drop_nulls().unique().sort().to_list() if label not in known)
    variants = tuple((label, by_fold[folded(label)]) for label in new if folded(label) in by_fold)
    if variants:
        example = " as ".join(map(quoted, variants[0]))
        changes.append(Change(f"Matched other spellings in {quoted(column.name)}, such as {example}."))
    return replace(column, spellings=column.spellings + variants)


def _misfits(table: Table, column: Column, values: pl.Series, unseen: Mask) -> list[Change]:
    name, cells = quoted(column.name), table.frame[table.name_of(column.name)]
    if column.categorical and (count := int(unseen.sum())):
        labels = listed(map(quoted, values.filter(unseen).unique(maintain_order=True).head(3)), joint="or")
        return [
            Change(
                f"{name} has a value not seen before, such as {labels}, "
                f"in {counted(count, 'row')} ({percent(count / len(values))})."
            )
        ]
    lost = cells.filter(values.is_null()).drop_nulls().cast(pl.String)
    lost = (
        lost.filter(~lost.is_in(column.parsing.markers)) if column.parsing.storage != "string" else lost[:0]
    )
    holds = (
        "numbers"
        if column.parsing.storage in ("integer", "float")
        else "dates or truths like the earlier ones"
    )
    if len(lost) > max(_FEW_CELLS, _MOSTLY * cells.count()):
        raise AssayError(
            f"{name} should hold {holds}, but in {table.source} it holds cells such as {quoted(lost[0])}."
        )
    if len(lost):
        return [
            Change(
                f"Read {counted(len(lost), 'cell')} of {name} as missing, such as {quoted(lost[0])}: "
                f"it should hold {holds}."
            )
        ]
    return []
