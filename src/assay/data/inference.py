"""From raw columns to values and their descriptions: the one path that every source takes."""

from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from assay._runtime.arrays import Ints
from assay._runtime.blocks import run_blocks
from assay._runtime.words import counted, listed, quoted
from assay.data import kinds
from assay.data.column import Column, Kind
from assay.data.deliberation import Deliberation
from assay.data.hints import Hints
from assay.data.names import suggests_code, suggests_identifier
from assay.data.notes import Change, Problem, option
from assay.data.numbers import parse_numbers
from assay.data.parsing import Parsing, as_text, finite, storage_of
from assay.data.places import Places
from assay.data.storage import parse
from assay.data.survey import Conventions, Survey, conventions_of

_COMPACT_DATE = Parsing("date", formats=("%Y%m%d",))
_LONG_COLUMN = 50_000


@dataclass(frozen=True)
class Inferred:
    """One column, read. Its problems count rows from 1 in the frame that was given."""

    values: pl.Series
    column: Column
    changes: list[Change]
    problems: list[Problem]
    unread: dict[int, str] = field(default_factory=dict)


def infer(
    frame: pl.DataFrame, hints: Hints, separator: str = "", n_jobs: int | None = None
) -> list[Inferred]:
    """Parse and describe each column of `frame`, in time linear in its cells."""

    def look(values: pl.Series) -> Survey | pl.Series:
        if values.dtype != pl.String and not _conflicts(values, hints):
            return values
        survey = Survey(as_text(values), hints.markers(values.name))
        _ = survey.decimal  # The costly part of the conventions, done here on the threads.
        return survey

    n_jobs = threads_for(frame, n_jobs)
    looks = run_blocks(look, frame.get_columns(), n_jobs=n_jobs)
    surveys = [seen for seen in looks if isinstance(seen, Survey)]
    typed = [seen for seen in looks if isinstance(seen, pl.Series)]
    conventions = conventions_of(surveys, typed, separator)
    return run_blocks(lambda seen: _infer_one(seen, conventions, hints), looks, n_jobs=n_jobs)


def threads_for(frame: pl.DataFrame, n_jobs: int | None) -> int | None:
    """`n_jobs`, or one thread for short columns, whose time goes to Python."""
    return n_jobs if frame.height >= _LONG_COLUMN else 1


def _conflicts(values: pl.Series, hints: Hints) -> bool:
    """Whether typed values must go back to text to become the kind that was asked for."""
    kind = hints.kind(values.name)
    if kind in (Kind.NUMERIC, Kind.DATETIME):
        return not (values.dtype.is_numeric() if kind == Kind.NUMERIC else values.dtype.is_temporal())
    return kind is not None and not isinstance(values.dtype, pl.Enum)


def _infer_one(seen: Survey | pl.Series, conventions: Conventions, hints: Hints) -> Inferred:
    if isinstance(seen, pl.Series):
        return _settle(seen, Parsing(storage_of(seen.dtype)), hints)
    if hints.kind(seen.cells.name) is None and seen.words is not None:
        return _settle(seen.cells, Parsing("string"), hints, seen.words)
    decision = Deliberation(seen, conventions, hints)
    parsing, values = parse(decision)
    distinct = (
        parsing.apply(seen.tally["raw"]).drop_nulls().unique().sort() if parsing.storage == "string" else None
    )
    settled = _settle(values, parsing, hints, distinct)
    column = settled.column
    if decision.why_labels and column.categorical and column.reason != kinds.ASKED:
        column = replace(column, reason=decision.why_labels)
    unread = unread_cells(seen.cells, parsing, values)
    places = Places.of(np.array(list(unread)), unread.values())
    problems = [*decision.problems, *bad_cells(values.name, parsing, places), *settled.problems]
    return Inferred(settled.values, column, decision.changes + settled.changes, problems, unread)


def _settle(values: pl.Series, parsing: Parsing, hints: Hints, distinct: pl.Series | None = None) -> Inferred:
    name, kind = values.name, hints.kind(values.name)
    problems = infinities(name, Places.of(infinite_at(values) + 1))
    values, changes = without_declared(finite(values), hints.markers(name), parsing)
    parsing = replace(parsing, markers=tuple(dict.fromkeys((*hints.markers(name), *parsing.markers))))
    if kind is None and _holds_compact_dates(values):
        parsing = replace(_COMPACT_DATE, markers=parsing.markers)
        values = parsing.apply(values)
        changes.append(Change("Read numbers such as 20240131 as dates in {columns}.", (name,)))
    if kind is None:
        return Inferred(values, kinds.describe(values, parsing, distinct), changes, problems)
    column = kinds.impose(values, parsing, kind, hints.order.get(name))
    if kind in (Kind.NOMINAL, Kind.ORDINAL, Kind.BINARY):
        values = values.cast(pl.String).cast(pl.Enum([str(level) for level in column.levels]))
    return Inferred(values, column, changes, problems)


def without_declared(
    values: pl.Series, declared: list[str], parsing: Parsing
) -> tuple[pl.Series, list[Change]]:
    """Declared markers are matched by value as well as by spelling, so -200 also removes -200.0."""
    if not declared:
        return values, []
    if values.dtype.is_numeric():
        cells = pl.Series(declared)
        numbers = pl.concat([parse_numbers(cells, mark, whole=False) for mark in (".", parsing.decimal)])
        holes = values.cast(pl.Float64).is_in(
            numbers.head(len(cells)).fill_null(numbers.tail(len(cells))).drop_nulls().to_list()
        )
    else:
        holes = values.cast(pl.String).is_in(declared)
    if not holes.any():
        return values, []
    kept = pl.select(pl.when(~holes).then(values)).to_series().alias(values.name)
    if isinstance(kept.dtype, pl.Enum):
        kept = kept.cast(pl.String).cast(
            pl.Enum([level for level in kept.dtype.categories if level not in declared])
        )
    return kept, [Change(f"Read {listed(map(quoted, declared))} as missing in {{columns}}.", (values.name,))]


def _holds_compact_dates(values: pl.Series) -> bool:
    if not values.dtype.is_numeric() or not values.count():
        return False
    if not all(19000101 <= value <= 20991231 for value in values.head(100).to_list() if value is not None):
        return False
    if suggests_identifier(values.name) or suggests_code(values.name):
        return False
    distinct = values.drop_nulls().unique()
    valid = distinct.is_between(19000101, 20991231).all() and not _COMPACT_DATE.apply(distinct).has_nulls()
    return valid and len(distinct) >= 3 and bool((distinct % 100 > 1).any() or (distinct % 100 == 1).all())


def infinities(name: str, places: Places) -> list[Problem]:
    """The problem of a column's infinite values, if it has any."""
    text = f"{quoted(name)} is infinite in {counted(places.size, 'row')}, read as missing."
    problem = Problem("infinite", (name,), text, "Look for a division by zero upstream.")
    return [places.of_problem(problem)] * bool(places.size)


def infinite_at(values: pl.Series) -> Ints:
    """The positions of the infinite values."""
    if not values.dtype.is_float():
        return np.arange(0)
    return values.is_infinite().arg_true().to_numpy().astype(np.int64)


def unread_cells(written: pl.Series, parsing: Parsing, values: pl.Series) -> dict[int, str]:
    """The cells, by row, that became missing without being a marker."""
    if parsing.storage == "string" or values.null_count() == written.null_count():
        return {}
    lost = values.is_null().arg_true()
    cells = as_text(written.gather(lost)).str.strip_chars()
    bad = ~cells.is_in(["", *parsing.markers]).fill_null(True)
    return dict(zip(lost.filter(bad) + 1, cells.filter(bad), strict=True))


def bad_cells(name: str, parsing: Parsing, places: Places) -> list[Problem]:
    """The problem of a column's unread cells, if it has any."""
    if not places.size:
        return []
    expected = "finite number" if parsing.storage in ("integer", "float") else "date or time"
    text = (
        f"{quoted(name)} has {counted(places.size, 'cell')} with no {expected}, read as missing: "
        f"{listed((quoted(cell, 30) for cell in places.examples), most=5)}."
    )
    remedy = f"Correct the cells, or keep the column as labels with {option('--kind', f'{name}=nominal')}."
    return [places.of_problem(Problem("bad_cells", (name,), text, remedy))]
