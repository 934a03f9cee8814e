"""Stacking several files by column name."""

from collections.abc import Callable
from dataclasses import replace

import polars as pl

from assay._runtime.errors import AssayError
from assay._runtime.words import counted, listed, quoted
from assay.data import numbers
from assay.data.notes import Change, Problem
from assay.data.parsing import as_text
from assay.data.table import Table
from assay.io.grid import Raw


def stack(raws: list[Raw], parse: Callable[[Raw], Table]) -> Raw:
    """The files one below the other. Each is parsed by its own conventions first.

    A column that the files type differently, such as dates that one alone leaves ambiguous, is stacked
    as raw text instead, to be decided on all its cells.
    """
    raws = with_common_names(raws)
    tables = [parse(raw) for raw in raws]
    names = list(dict.fromkeys(name for raw in raws for name in raw.frame.columns))
    undecided = {name for name in names if not _agree(name, raws, tables)}
    parts = [
        pl.DataFrame(
            [
                as_text(raw.frame.get_column(values.name)) if values.name in undecided else values
                for values in table.frame
                if values.name in undecided or values.count()
            ]
            or table.frame
        )
        for raw, table in zip(raws, tables, strict=True)
    ]
    stacked = pl.concat([pl.DataFrame(schema=dict.fromkeys(names, pl.Null)), *parts], how="diagonal_relaxed")
    result = Raw(
        stacked.with_columns(pl.selectors.by_dtype(pl.Null).cast(pl.String)),
        listed((raw.source for raw in raws), most=3),
        raws[0].separator,
    )
    result.changes.append(Change(f"Stacked {counted(len(raws), 'file')} by column name."))
    above = 0
    for table in tables:
        result.changes += [
            change
            for change in table.changes
            if not undecided.issuperset(change.columns) or not change.columns
        ]
        result.problems += [
            _moved(problem, above, table.source)
            for problem in table.problems
            if undecided.isdisjoint(problem.columns) and problem.kind != "ambiguous"
        ]
        result.problems += absences(names, table.frame, table.source)
        above += table.frame.height
    return result


def absences(names: list[str], frame: pl.DataFrame, source: str) -> list[Problem]:
    """The problem of a file that lacks some of the stacked columns, if it does."""
    absent = tuple(name for name in names if name not in frame.columns)
    text = f"{source} has no {listed(map(quoted, absent))}; its rows are missing there."
    return [Problem("absent_columns", absent, text, "Check that the files use the same names.")] * bool(
        absent
    )


def with_common_names(raws: list[Raw]) -> list[Raw]:
    """The files with names that differ only in case spelled as in the first file that has them."""
    spelled: dict[str, str] = {}
    result = []
    for raw in raws:
        folded = [name.casefold() for name in raw.frame.columns]
        if spelled and spelled.keys().isdisjoint(folded):
            raise AssayError(
                f"{raw.source} has no column in common with {raws[0].source}, "
                "so they cannot be stacked. To join files, give --query."
            )
        clash = len(set(folded)) < len(folded)
        names = {name: spelled.setdefault(name.casefold(), name) for name in raw.frame.columns}
        result.append(raw if clash else replace(raw, frame=raw.frame.rename(names)))
    return result


def _agree(name: str, raws: list[Raw], tables: list[Table]) -> bool:
    """Whether the files, each read alone, leave nothing about a column for the others to settle."""
    parts = [
        (raw.frame.get_column(name), table)
        for raw, table in zip(raws, tables, strict=True)
        if name in table.frame.columns and table.frame.get_column(name).count()
    ]
    dtypes = [table.frame.schema[name] for _, table in parts]
    if not all(dtype.is_numeric() for dtype in dtypes):
        return all(dtype == dtypes[0] for dtype in dtypes)
    written = [cells.drop_nulls().head(1000) for cells, _ in parts if cells.dtype == pl.String]
    if len({sign for cells in written for sign in numbers.units(cells)}) > 1:
        return False
    marks = {table.schema[name].parsing.decimal for _, table in parts}
    return len(marks) < 2 or not any(
        cells.str.contains(r"^[0-9]{1,3}(\.[0-9]{3})?$").all() for cells in written
    )


def _moved(problem: Problem, above: int, source: str) -> Problem:
    return replace(
        problem, text=f"In {source}: {problem.text}", rows=tuple(row + above for row in problem.rows)
    )
