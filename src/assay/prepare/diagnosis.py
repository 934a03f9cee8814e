"""Learning each column's repairs from the examination that `assay profile` makes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from assay._runtime.arrays import Ints
from assay._runtime.blocks import run_blocks
from assay._runtime.errors import AssayError
from assay._runtime.words import listed, quoted
from assay.data import Column, Kind
from assay.data.column import Level, Value
from assay.data.hints import Hints
from assay.data.inference import threads_for
from assay.data.names import resolve
from assay.data.notes import Change, Problem, merged
from assay.data.parsing import Parsing, as_text
from assay.data.table import Table
from assay.io.grid import Raw
from assay.prepare.cells import parse
from assay.prepare.columns import workable
from assay.prepare.losses import warn
from assay.prepare.recipe import blamed
from assay.prepare.repair import Repair, Stages, are_percentages, through
from assay.quality.examination import Examination

_MOST_LEVELS = 50


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """`suspects` holds, by column, the positions of the cells that each kind of problem touches."""

    repairs: dict[str, Repair]
    suspects: dict[str, list[tuple[str, Ints]]]
    changes: tuple[Change, ...]
    problems: tuple[Problem, ...]

    @classmethod
    def of(
        cls,
        table: Table,
        asked: Mapping[str, Repair],
        repairs: dict[str, Repair],
        suspects: dict[str, list[tuple[str, Ints]]],
    ) -> "Diagnosis":
        """The diagnosis, with the table's notes on the columns whose repair was not settled already."""
        settled = {name for name, repair in asked.items() if repair.kind}
        doubts = (
            one for one in table.problems if one.kind == "ambiguous" and settled.isdisjoint(one.columns)
        )
        return cls(
            repairs,
            suspects,
            merged(one for one in table.changes if settled.isdisjoint(one.columns)),
            tuple(doubts),
        )

    def suspects_in(self, stages: Stages) -> list[tuple[str, Ints]]:
        """The suspects in a column."""
        return self.suspects[stages.values.name]


def wishes(
    raw: Raw, mapping: Mapping[str, Mapping[object, Level]], as_is: Iterable[str]
) -> dict[str, Repair]:
    """The repairs that a user has asked for, with the rest of each yet to be learned."""
    names, asked = raw.frame.columns, {}
    for name, pairs in mapping.items():
        if not isinstance(pairs, Mapping):
            raise AssayError('a mapping is given by column, as in {"sex": {"M": 1, "F": 0}}.')
        cells = {as_text(pl.Series([old]))[0]: "" if new is None else new for old, new in pairs.items()}
        asked[resolve(name, names, raw.source)] = Repair(map=cells)
    for name in (resolve(name, names, raw.source) for name in as_is):
        asked[name] = replace(asked.get(name, Repair()), as_is=True)
    return asked


def diagnose(raw: Raw, hints: Hints, given: Mapping[str, Repair], n_jobs: int | None = None) -> Diagnosis:
    """Examine every column. A `given` repair is kept if it is complete, and completed otherwise."""
    if raw.frame.is_empty():
        raise AssayError(f"{raw.source} has column names but no rows.")
    asked = {name: given.get(name, Repair()) for name in raw.frame.columns}
    hints = hints.resolved(raw.frame.columns, raw.source)
    cells = pl.DataFrame([for_examination(values, asked[values.name]) for values in raw.frame])
    table = Table.of(cells, raw.source, with_missing(hints, asked), raw.separator, n_jobs)
    commas = any(column.parsing.decimal == "," for column in table.schema) or hints.decimal == ","

    def examine(column: Column) -> tuple[Repair, list[tuple[str, Ints]]]:
        values, wish = table.frame.get_column(column.name), asked[column.name]
        seen = Examination(column, values, np.empty(len(values)), table.row_numbers, repair=not wish.as_is)
        return learned_repair(seen.column, table, raw.frame, cells, wish, commas=commas), seen.flagged

    examined = run_blocks(examine, table.schema.columns, n_jobs=threads_for(cells, n_jobs))
    repairs, suspects = (dict(zip(asked, part, strict=True)) for part in zip(*examined, strict=True))
    return Diagnosis.of(table, asked, repairs, suspects)


def with_missing(hints: Hints, asked: Mapping[str, Repair]) -> Hints:
    """Hints with the cells that the repairs take for missing."""
    missing: dict[str | None, list[str]] = {
        name: [*hints.missing.get(name, ()), *one.missing] for name, one in asked.items()
    }
    return replace(hints, missing={**hints.missing, **missing})


def learned_repair(
    column: Column, table: Table, written: pl.DataFrame, examined: pl.DataFrame, wish: Repair, *, commas: bool
) -> Repair:
    """The repair of an examined column of `table`, unless the `wish` is complete."""
    if wish.kind:
        return wish
    name = column.name
    repair = _repair_of(workable(column, table.frame[name]), examined[name], wish, commas=commas)
    return replace(repair, tolerant=name in table.unread and repair.stages(written[name]).misread)


def for_examination(cells: pl.Series, repair: Repair) -> pl.Series:
    """Cells after as much of their repair as is settled."""
    if repair.kind:
        with blamed(f"the repair of {quoted(cells.name)}"):
            return repair.stages(cells).values
    present = (
        set(as_text(cells).drop_nulls().unique().str.strip_chars().str.to_lowercase()) if repair.map else ()
    )
    if unused := [old for old in repair.map if old.strip().lower() not in present]:
        warn(f"{quoted(cells.name)} has no {listed(map(quoted, unused), joint='or')} to map.")
    return through(cells, repair.map)


def _repair_of(column: Column, cells: pl.Series, wish: Repair, *, commas: bool) -> Repair:
    parsing = column.parsing
    # Whole numbers show no decimal mark, so the table's is the one to expect later.
    unmarked = commas and parsing.storage == "integer" and not as_text(cells).str.contains("[.,]").any()
    listed_levels = parsing.storage == "string" and (
        len(column.levels) <= _MOST_LEVELS or column.kind == Kind.ORDINAL
    )
    return replace(
        wish,
        kind=column.kind,
        type=parsing.storage,
        missing=parsing.markers,
        decimal="," if unmarked else parsing.decimal,
        percent=parsing.storage in ("integer", "float") and are_percentages(cells),
        formats=parsing.formats,
        placeholders=(*column.placeholders, *_markers_by_value(parsing, cells)),
        levels=tuple(map(str, column.levels)) if listed_levels else (),
        spellings=dict(sorted(column.spellings)),
    )


def _markers_by_value(parsing: Parsing, cells: pl.Series) -> list[Value]:
    """Markers that are values too, as -200 is, must also be found where they are spelled another way."""
    if not parsing.markers or (parsing.storage == "string" and cells.dtype == pl.String):
        return []
    markers, plain = pl.Series(parsing.markers), replace(parsing, markers=())
    by_point, by_own = (parse(markers, one, Kind.NUMERIC) for one in (replace(plain, decimal="."), plain))
    return by_point.fill_null(by_own).drop_nulls().unique(maintain_order=True).to_list()
