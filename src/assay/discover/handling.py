"""What `mine` and `learn` leave out of a table, and what they tell about it."""

from collections.abc import Iterable

from assay._runtime.errors import AssayError
from assay._runtime.words import counted, quoted
from assay.data.notes import Change
from assay.discover.groups import Groups
from assay.quality.profile import Profile
from assay.quality.set_aside import SetAside, set_aside
from assay.quality.target import Target


def changes_of(profile: Profile, target: Target | None, groups: Groups | None) -> list[Change]:
    """What was done to the data. Repairs to values matter more to a reader than the details of reading."""
    changes = sorted(profile.changes, key=lambda change: change in profile.table.changes)
    if target and groups and not groups.asked:
        changes.insert(
            0, Change(f"Kept the rows of each {quoted(groups.column)} in one fold, as it repeats.")
        )
    if target and (blank := profile.rows - target.tally.rows):
        rows, name = counted(blank, "row"), quoted(target.column.name)
        changes.insert(0, Change(f"Left {rows} with no {name} out of all that concerns it."))
    if copies := len(profile.copied_rows):
        rows = counted(copies, "copy", "copies")
        changes.append(
            Change(f"Gave {rows} of other rows no weight in tests and models; counts include them.")
        )
    return changes


def dividers_aside(
    profile: Profile, target: Target | None, dividers: list[str], ignore: Iterable[str], keep: Iterable[str]
) -> list[SetAside]:
    """The usual columns, and those that divide the folds: a model would meet only unseen values there."""
    if target and target.column.name in dividers:
        raise AssayError(f"{quoted(target.column.name)} is the target, so it cannot also divide the rows.")
    kept = set(map(profile.table.name_of, keep))
    dividing = [name for name in dividers if name not in kept]
    return [
        SetAside(
            one.column, "ignored", f"{quoted(one.column)} only divides the rows, and is not used itself."
        )
        if one.column in dividing
        else one
        for one in set_aside(profile, target, [*ignore, *dividing], keep)
    ]
