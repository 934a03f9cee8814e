"""The columns that a search by distance uses."""

from collections.abc import Iterable

import numpy as np

from assay._runtime.arrays import Ints
from assay._runtime.errors import AssayError
from assay._runtime.words import counted, quoted
from assay.data import Kind, Matrix
from assay.data.notes import option
from assay.data.prose import Prose
from assay.quality.profile import Profile
from assay.quality.set_aside import SetAside, set_aside


def usable(
    profile: Profile, ignore: Iterable[str], keep: Iterable[str], *, copies: bool
) -> tuple[Matrix, list[SetAside]]:
    """The matrix without ids, text and constants, and what was left out. `copies` keeps restated columns."""
    kept, aside = usable_columns(profile, ignore, keep, copies=copies)
    return part_of(profile.matrix, kept), aside


def part_of(matrix: Matrix, columns: list[int], rows: Ints | None = None) -> Matrix:
    """Some columns of a matrix, in order, and some rows. A run of whole columns is not copied."""
    run = matrix.values[columns[0] : columns[-1] + 1]
    whole = rows is None and len(run) == len(columns)
    values = (
        run
        if whole
        else matrix.values[columns]
        if rows is None
        else matrix.values[np.array(columns)[:, None], rows]
    )
    return Matrix(tuple(matrix.columns[position] for position in columns), values)


def usable_columns(
    profile: Profile, ignore: Iterable[str], keep: Iterable[str], *, copies: bool
) -> tuple[list[int], list[SetAside]]:
    """The positions of the columns that `usable` keeps, and what it leaves out."""
    source = profile.table.source
    if profile.rows < 2:
        raise AssayError(
            f"too few rows: {source} has {counted(profile.rows, 'row')}, and none to compare it with."
        )
    aside = [
        one for one in set_aside(profile, None, ignore, keep) if not (copies and one.reason == "redundant")
    ]
    aside += _row_names(profile, {*(one.column for one in aside), *map(profile.table.name_of, keep)})
    left_out = {one.column for one in aside}
    kept = [position for position, column in enumerate(profile.matrix.columns) if column.name not in left_out]
    if not kept:
        texts = [
            one.column
            for one in aside
            if isinstance(profile.table.schema[one.column], Prose) and one.reason == "text"
        ]
        advice = [f"assay cluster and assay outliers take {option('--embed', name)}." for name in texts[:1]]
        why = " ".join([*(one.text for one in aside[:3]), *advice])
        raise AssayError(f"no column of {source} tells its rows apart. {why}")
    return kept, aside


def _row_names(profile: Profile, settled: set[str]) -> list[SetAside]:
    """A first column of labels that never repeat, in a table too short for it to show as an identifier."""
    first = profile.columns[0]
    names_rows = (
        first.column.kind == Kind.NOMINAL and first.distinct == profile.rows and len(profile.columns) > 1
    )
    if not names_rows or first.column.name in settled:
        return []
    return [SetAside(first.column.name, "identifier", f"{quoted(first.column.name)} names the rows.")]
