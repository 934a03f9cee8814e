"""The review sheet of suspect and missing cells, and the corrections that a person writes in it."""

import logging
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from assay._runtime.arrays import Ints
from assay._runtime.errors import AssayError
from assay._runtime.words import counted, quoted
from assay.data import Kind, numbers
from assay.data.names import resolve
from assay.data.parsing import Parsing
from assay.io.text import Location, decode, is_workbook, read_bytes, source_name
from assay.prepare import cells as reading
from assay.prepare.log import shown
from assay.prepare.repair import Repair, Stages, through

BLANK = "(blank)"
MOST_LINES = 1_000_000
# A cell is listed once, under the first of these that applies.
_PROBLEMS = {
    "unreadable": "unreadable",
    "impossible": "impossible",
    "extreme": "far from the rest",
    "spelling": "may be misspelled",
    "placeholder": "may mean missing",
    "unknown_label": "may mean missing",
    "missing": "missing",
}
_NO_DOUBT = pl.DataFrame(schema={"row": pl.Int64, "rank": pl.Int8, "column": pl.String})
_NEEDED = ("row", "column", "correction")
# For a table of which only the columns are in memory: its rows, and what gives the `checks` of some.
Whole = tuple[int, Callable[[Ints], pl.Series]]


@dataclass(frozen=True)
class Correction:
    """A cell's right value, as it was typed. `check` ties it to the row that it was written for."""

    row: int
    column: str
    value: str
    check: str


def doubtful_cells(stages: Stages, suspects: Sequence[tuple[str, Ints]]) -> pl.DataFrame:
    """The `row`, `column` and `rank` of a column's unreadable, suspect and missing cells."""
    if not suspects and not stages.values.has_nulls():
        return _NO_DOUBT
    gaps = stages.values.is_null().to_numpy()
    untouched = stages.values.is_not_null()
    if stages.values.dtype in (pl.String, pl.Enum):
        untouched = (shown(stages.parsed) == shown(stages.values)).fill_null(False)
    ranks, order = np.full(len(gaps), -1, np.int8), list(_PROBLEMS)
    for kind, positions in sorted(suspects, key=lambda found: -order.index(found[0])):
        ranks[positions[untouched.gather(positions).to_numpy()]] = order.index(kind)
    ranks[gaps] = order.index("missing")
    ranks[stages.unreadable.to_numpy()] = order.index("unreadable")
    at = np.flatnonzero(ranks >= 0)
    return pl.DataFrame({"row": at + 1, "rank": ranks[at]}).with_columns(
        column=pl.lit(stages.values.name, pl.String)
    )


def review_sheet(
    doubtful: pl.DataFrame, written: pl.DataFrame, repairs: Mapping[str, Repair]
) -> pl.DataFrame:
    """The sheet for a person to fill in, worst first. `record` is the row's id, if the table has one."""
    lines = doubtful.sort("rank", "row", maintain_order=True).head(MOST_LINES).with_row_index()
    values = pl.repeat(None, lines.height, dtype=pl.String, eager=True)
    for (name,), part in lines.partition_by("column", as_dict=True).items():
        values = values.scatter(part["index"], shown(written.get_column(name).gather(part["row"] - 1)))
    ids = [name for name, repair in repairs.items() if repair.kind == Kind.IDENTIFIER]
    places = lines["column"].cast(pl.Enum(written.columns)).to_physical().cast(pl.String)
    record = {"record": shown(written.get_column(ids[0]).gather(lines["row"] - 1))} if ids else {}
    return pl.DataFrame(
        {
            "row": lines["row"],
            **record,
            "column": lines["column"],
            "value": values,
            "problem": pl.Series(list(_PROBLEMS.values())).gather(lines["rank"]),
            "correction": values.clear(lines.height),
            "check": checks(written, lines["row"].to_numpy()) + "-" + places,
        }
    )


def worst_lines(sheet: pl.DataFrame) -> pl.DataFrame:
    """The sheets of several partitions as one."""
    rank = pl.col("problem").cast(pl.Enum([*dict.fromkeys(_PROBLEMS.values())]))
    return sheet.sort(rank, "row", maintain_order=True).head(MOST_LINES)


def checks(written: pl.DataFrame, rows: Ints) -> pl.Series:
    """A digest of each row's cells, in any order of columns. The r keeps it text in a spreadsheet."""
    if not len(rows):
        return pl.Series(dtype=pl.String)
    distinct, back = np.unique(rows, return_inverse=True)
    cells = pl.DataFrame(
        [shown(one) for one in sorted(written[distinct - 1], key=lambda one: one.name.casefold())]
    )
    records = (
        cells.select(pl.concat_str(pl.all().fill_null(""), separator="\x1f")).to_series().cast(pl.Binary)
    )
    return pl.Series([f"r{zlib.crc32(record):08x}" for record in records.to_list()], dtype=pl.String).gather(
        back
    )


def filled_lines(location: Location) -> pl.DataFrame:
    """The lines of a review sheet that hold a correction. Sorting may have moved even the header."""
    cells = pl.DataFrame([values.str.strip_chars() for values in _grid(location)])
    heads = cells.filter(pl.any_horizontal(pl.all().str.to_lowercase() == "correction"))
    for head in heads.iter_rows():
        places = {str(cell).lower(): at for at, cell in reversed(list(enumerate(head)))}
        if places.keys() >= set(_NEEDED):
            lines = pl.DataFrame(
                {name: cells.to_series(places[name]) for name in (*_NEEDED, "check") if name in places}
            )
            lines = lines if "check" in places else lines.with_columns(check=pl.lit(None, pl.String))
            return lines.filter(
                pl.col("correction") != "", pl.col("row").str.to_lowercase().ne_missing("row")
            )
    raise AssayError(
        f'{source_name(location)} is not a review sheet: it needs the columns "row", '
        '"column" and "correction".'
    )


def read_corrections(
    location: Location, written: pl.DataFrame, whole: Whole | None = None
) -> list[Correction]:
    """The corrections in a sheet, each checked against the row that it names."""
    lines, source = filled_lines(location), source_name(location)
    height, checks_of = whole or (written.height, partial(checks, written))
    rows = lines["row"].str.strip_suffix(".0").str.replace_all(",", "").cast(pl.Int64, strict=False)
    if (stray := ~rows.is_between(1, height).fill_null(False)).any():
        row, _, value, _ = lines.filter(stray).row(0)
        raise AssayError(
            f"in {source}, the correction {quoted(value)} is for row {quoted(row or '')}, "
            f"and the table's rows run from 1 to {height:,}."
        )
    found: dict[tuple[int, str], Correction] = {}
    for row, own, (_, column, value, check) in zip(
        rows, checks_of(rows.to_numpy()), lines.rows(), strict=True
    ):
        digest, _, place = (check or own).lower().partition("-")
        if digest != own:
            raise AssayError(
                f"in {source}, the line for row {row:,} was not made from that row of this table. "
                "Give the file that the sheet was made from, and sort the sheet only by whole lines."
            )
        new = Correction(row, _column_of(column or "", place, written.columns), value, own)
        if found.setdefault((row, new.column), new) != new:
            raise AssayError(
                f"{source} has two corrections for {quoted(new.column)} in row {row:,}. Keep one."
            )
    return [found[cell] for cell in sorted(found)]


def applicable(
    corrections: Sequence[Correction], written: pl.DataFrame, whole: Whole | None = None
) -> list[Correction]:
    """The corrections whose rows are here, unchanged and in their place. Other files get none."""
    height, checks_of = whole or (written.height, partial(checks, written))
    within = [one for one in corrections if 1 <= one.row <= height and one.column in written.columns]
    found = checks_of(np.array([one.row for one in within], np.int64))
    fitting = [one for one, check in zip(within, found, strict=True) if one.check == check]
    if left := len(corrections) - len(fitting):
        logging.getLogger("assay").info(
            "Left out %s made for other rows than these.", counted(left, "correction")
        )
    return fitting


def corrected(values: pl.Series, repair: Repair, corrections: Sequence[Correction]) -> pl.Series:
    """A column with its corrections in place."""
    if not corrections:
        return values
    typed = _typed(through(pl.Series([one.value for one in corrections]), repair.map), repair, corrections)
    lines = pl.repeat(None, len(values), dtype=pl.Int64, eager=True)
    lines = lines.scatter([one.row - 1 for one in corrections], range(len(corrections)))
    values = shown(values) if typed.dtype == pl.String and values.dtype.is_numeric() else values
    return reading.put(values, typed.gather(lines), lines.is_not_null())


def _typed(cells: pl.Series, repair: Repair, corrections: Sequence[Correction]) -> pl.Series:
    """Corrections are written as the file writes its cells, or in any way that has only one reading."""
    cells, kind = cells.set(cells.str.to_lowercase() == BLANK, None), repair.kind or Kind.TEXT
    values = reading.parse(cells, repair.parsing, kind)
    if values.dtype.is_numeric():
        other = "," if repair.decimal == "." else "."
        unclear = numbers.reads_either_way(cells) & cells.str.contains(other, literal=True)
        _refuse(unclear, corrections, f'could be read in two ways. Use "{repair.decimal}" as its only mark')
        values = reading.put(
            values, reading.parse(cells, Parsing("float", decimal=other), kind), values.is_null()
        )
    advice = f"cannot be read. Write it as the column's other cells are, or as {BLANK} for no value"
    _refuse(reading.unreadable(cells, values, repair.parsing), corrections, advice)
    return repair.respelled(values)


def _refuse(bad: pl.Series, corrections: Sequence[Correction], why: str) -> None:
    if bad.any():
        one = corrections[bad.arg_true()[0]]
        raise AssayError(
            f"the correction {quoted(one.value)} in row {one.row:,} of {quoted(one.column)} {why}."
        )


def _column_of(name: str, place: str, names: list[str]) -> str:
    # A spreadsheet rewrites a name such as 007 or Jan-24, so the check also holds the column's position.
    if name not in names and place.isdecimal() and int(place) < len(names) and any(map(str.isdigit, name)):
        return names[int(place)]
    return resolve(name, names, "the table")


def _grid(location: Location) -> pl.DataFrame:
    from assay.io.delimited import read_delimited
    from assay.io.sheets import read_sheet

    data, source = read_bytes(location), source_name(location)
    return (
        read_sheet(data, source, None)[0] if is_workbook(data) else read_delimited(decode(data, source, None))
    ).cells
