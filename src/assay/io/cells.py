"""A table's cells as they were written, for a caller that parses them itself."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import polars as pl

from assay._runtime.errors import AssayError
from assay._runtime.words import counted, listed
from assay.data.notes import Change
from assay.data.parsing import as_text
from assay.data.table import Table
from assay.io import limits, sources
from assay.io.grid import Raw
from assay.io.locations import expand
from assay.io.options import ReadOptions
from assay.io.reader import open_raw
from assay.io.stacking import absences, with_common_names
from assay.io.text import Location


@dataclass(frozen=True, eq=False)
class Cells:
    """`raw` holds the cells to parse. They are those `written`, except in the `mixed` columns.

    There, stacked files disagree on the decimal mark or the order of day and month, so each file's cells
    were read by its own conventions.
    """

    raw: Raw
    written: pl.DataFrame
    paths: tuple[str, ...]
    mixed: tuple[str, ...] = ()


def read_cells(
    files: Sequence[Location], options: ReadOptions, mixed: Collection[str] | None = None
) -> Cells:
    """The cells of some files. Unless the `mixed` columns are given, they are found."""
    files = expand(files)
    paths = tuple(map(sources.path_of, files))
    if len(files) == 1 or options.query or any(map(sources.is_database, files)):
        raws = [open_raw(list(files), options)]
    else:
        raws = with_common_names(sources.open_files(files, options))
    raw = raws[0] if len(raws) == 1 else _stacked(raws)
    if not raw.frame.width:
        raise AssayError(f"{raw.source} has no columns.")
    limits.check_shape(raw.source, raw.frame.height, raw.frame.width)
    written = raw.frame
    if mixed or (mixed is None and len(raws) > 1):
        tables = [_parsed_alone(one, options) for one in raws]
        mixed = [
            name for name in written.columns if (name in mixed if mixed else _disagree(name, raws, tables))
        ]
        own = _one_below_another([table.with_unread_cells() for table in tables])
        raw.frame = written.with_columns(own.get_column(name) for name in mixed)
    return Cells(raw, written, paths, tuple(mixed or ()))


def _stacked(raws: list[Raw]) -> Raw:
    frame = _one_below_another([raw.frame for raw in raws])
    return Raw(
        frame,
        listed((raw.source for raw in raws), most=3),
        raws[0].separator,
        [
            Change(f"Stacked {counted(len(raws), 'file')} by column name."),
            *(one for raw in raws for one in raw.changes),
        ],
        [one for raw in raws for one in (*raw.problems, *absences(frame.columns, raw.frame, raw.source))],
    )


def _one_below_another(frames: list[pl.DataFrame]) -> pl.DataFrame:
    dtypes: dict[str, set[pl.DataType]] = {}
    for values in (values for frame in frames for values in frame):
        dtypes.setdefault(values.name, set()).add(values.dtype)
    alike = [
        pl.DataFrame([as_text(one) if len(dtypes[one.name]) > 1 else one for one in frame])
        for frame in frames
    ]
    return pl.concat(alike, how="diagonal")


def _parsed_alone(raw: Raw, options: ReadOptions) -> Table:
    return Table.of(
        raw.frame, raw.source, options.hints().within(raw.frame.columns), raw.separator, options.n_jobs
    )


def _disagree(name: str, raws: list[Raw], tables: list[Table]) -> bool:
    habits = set()
    for raw, table in zip(raws, tables, strict=True):
        if name in raw.frame.columns:
            parsing = table.schema[name].parsing
            habits |= {spelling[:2] for spelling in parsing.formats if "%m" in spelling}
            if (
                parsing.storage in ("integer", "float")
                and as_text(raw.frame[name]).str.contains("[0-9][.,][0-9]").any()
            ):
                habits.add(parsing.decimal)
    return habits >= {".", ","} or habits >= {"%d", "%m"}
