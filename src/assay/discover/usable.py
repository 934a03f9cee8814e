"""The columns that a search by distance uses."""

from collections.abc import Iterable

from assay._runtime.errors import AssayError
from assay._runtime.words import counted
from assay.data import Matrix
from assay.quality.profile import Profile
from assay.quality.set_aside import SetAside, set_aside


def usable(
    profile: Profile, ignore: Iterable[str], keep: Iterable[str], *, copies: bool
) -> tuple[Matrix, list[SetAside]]:
    """The matrix without ids, text and constants, and what was left out. `copies` keeps restated columns."""
    source = profile.table.source
    if profile.rows < 2:
        raise AssayError(
            f"too few rows: {source} has {counted(profile.rows, 'row')}, and none to compare it with."
        )
    aside = [
        one for one in set_aside(profile, None, ignore, keep) if not (copies and one.reason == "redundant")
    ]
    left_out = {one.column for one in aside}
    kept = [position for position, column in enumerate(profile.matrix.columns) if column.name not in left_out]
    if not kept:
        raise AssayError(
            f"no column of {source} tells its rows apart. {' '.join(one.text for one in aside[:3])}"
        )
    return Matrix(
        tuple(profile.matrix.columns[position] for position in kept), profile.matrix.values[kept]
    ), aside
