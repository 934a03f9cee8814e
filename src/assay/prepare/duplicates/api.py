"""Finding the rows that describe the same person, firm or thing."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from assay._runtime.blocks import run_blocks
from assay._runtime.errors import AssayError
from assay.data.names import as_names, resolve
from assay.data.table import Table
from assay.io.options import ReadOptions
from assay.io.reader import load_table
from assay.prepare.duplicates.alignment import paired_columns, stacked
from assay.prepare.duplicates.conflicts import MOST_FIELDS
from assay.prepare.duplicates.copies import find_copies
from assay.prepare.duplicates.fields import Field
from assay.prepare.duplicates.headings import Role
from assay.prepare.duplicates.matching import match, match_copies
from assay.prepare.duplicates.obstacles import ANONYMOUS, history, obstacle
from assay.prepare.duplicates.result import Duplicates
from assay.prepare.duplicates.roles import Census, assign_roles

if TYPE_CHECKING:
    from assay.quality.profile import Profile

# At most about three seconds of one core. Names cost the most, so a narrow table is little quicker.
_MOST_CELLS, _FEWEST_COLUMNS = 1_500_000, 15


def find_duplicates(
    table: Any, other: Any = None, *, ignore: str | Iterable[str] = (), **options: Any
) -> Duplicates:
    """Group the rows of `table` that describe one entity, or link them to the rows of `other`.

    The tables and `options` are those of `assay.read`. Columns named in `ignore` are not compared.
    Time is O(n log n) and memory linear in the rows.
    """
    reading = ReadOptions.of(options)
    tables = [load_table(source, reading) for source in ([table] if other is None else [table, other])]
    for one in tables:
        if one.frame.is_empty():
            raise AssayError(f"{one.source} has column names but no rows.")
    ignored = _ignored(tables, ignore)
    columns = [_count(one, ignored, reading.n_jobs) for one in tables]
    if other is None:
        return _search(tables, columns[0], reading.n_jobs)
    if not (pairs := paired_columns(*columns)):
        raise AssayError(
            f"{tables[0].source} and {tables[1].source} have no column in common, by name or by values. "
            "Give the same name to the columns that hold the same thing."
        )
    partners = {theirs.column.name: ours.column.name for ours, theirs in pairs}
    return _search(tables, [stacked(*pair) for pair in pairs], reading.n_jobs, partners)


def profile_duplicates(profile: "Profile", ignore: str | Iterable[str] = ()) -> Duplicates:
    """The duplicates of a profiled table, as one step among many. A table that would take long is refused."""
    ignored = _ignored([profile.table], ignore)
    columns = [
        Census(summary.column, cells, summary.distinct, summary.distinct + summary.missing == len(cells))
        for summary, cells in zip(profile.columns, profile.table.frame, strict=True)
        if cells.name not in ignored
    ]
    most = _MOST_CELLS // min(max(len(columns), _FEWEST_COLUMNS), MOST_FIELDS)
    if profile.rows <= most:
        return _search([profile.table], columns, profile.n_jobs)
    reason = obstacle(columns, assign_roles(columns))
    if reason and not (reason == ANONYMOUS and len(profile.copied_rows)):
        return Duplicates((profile.table,), {}, reason=reason)
    raise AssayError(
        f"the search for duplicates takes up to {most:,} rows of this width here, and the table has "
        f"{profile.rows:,}. Run assay dedupe, which has no limit."
    )


def _ignored(tables: Sequence[Table], ignore: str | Iterable[str]) -> set[str]:
    """The columns meant, in whichever of the tables have them."""
    names = list(dict.fromkeys(name for table in tables for name in table.frame.columns))
    source = " or ".join(table.source for table in tables)
    ignored = set()
    for given in as_names(ignore):
        alike = [name for name in names if len(tables) > 1 and name.casefold() == given.casefold()]
        ignored.update(alike or [resolve(given, names, source)])
    if any(ignored.issuperset(table.frame.columns) for table in tables):
        raise AssayError("every column is ignored, so there is nothing to compare. Ignore fewer.")
    return ignored


def _count(table: Table, ignored: set[str], n_jobs: int | None) -> list[Census]:
    columns = zip(table.schema, table.with_unread_cells(), strict=True)
    kept = [(column, cells) for column, cells in columns if column.name not in ignored]
    return run_blocks(lambda pair: Census.of(*pair), kept, n_jobs=n_jobs)


def _search(
    tables: Sequence[Table],
    columns: Sequence[Census],
    n_jobs: int | None,
    partners: dict[str, str] | None = None,
) -> Duplicates:
    roles = assign_roles(columns)
    if reason := obstacle(columns, roles):
        if reason == ANONYMOUS and not partners and (copies := find_copies(tables[0], columns, n_jobs)):
            plain = {one.column.name: Role.OTHER for one in copies.columns if one.distinct}
            fields = _fields(copies.columns, plain | roles, n_jobs)
            return Duplicates(tuple(tables), {}, match_copies(fields, copies.roots, copies.odds))
        return Duplicates(tuple(tables), partners or {}, reason=reason)
    split = tables[0].frame.height if partners else 0
    matching = match(_fields(columns, roles, n_jobs), split, n_jobs)
    if not split and (reason := history(matching)):
        return Duplicates(tuple(tables), {}, reason=reason)
    return Duplicates(tuple(tables), partners or {}, matching)


def _fields(columns: Sequence[Census], roles: dict[str, Role], n_jobs: int | None) -> list[Field]:
    """The fields of the columns that have a role; of the most telling, if there are too many."""
    usable = [one for one in columns if one.column.name in roles]
    ranked = sorted(usable, key=lambda one: (roles[one.column.name] == Role.OTHER, -one.distinct))
    cells = [one.cells for one in usable if one in ranked[:MOST_FIELDS]]
    return run_blocks(lambda one: Field.of(one, roles[one.name]), cells, n_jobs=n_jobs)
