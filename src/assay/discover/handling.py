"""What `mine` and `learn` leave out of a table, and what they tell about it."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from assay._runtime.arrays import Ints
from assay._runtime.errors import AssayError
from assay._runtime.words import counted, quoted
from assay.data.notes import Change
from assay.discover.groups import Groups
from assay.privacy.protected import protected_aside, protected_names
from assay.quality.profile import Profile
from assay.quality.set_aside import SetAside, set_aside
from assay.quality.target import Target

if TYPE_CHECKING:
    from assay.evaluate.held_out import HeldOut
    from assay.privacy.fairness import Bias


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
    profile: Profile,
    target: Target | None,
    dividers: list[str],
    ignore: Iterable[str],
    keep: Iterable[str],
    protected: Iterable[str] = (),
) -> list[SetAside]:
    """The usual columns, the protected ones, and those that divide the folds, whose values are all unseen."""
    goal = target.column.name if target else None
    if goal in dividers:
        raise AssayError(f"{quoted(goal)} is the target, so it cannot also divide the rows.")
    kept = set(map(profile.table.name_of, keep))
    reasons = {
        name: SetAside(name, "ignored", f"{quoted(name)} only divides the rows, and is not used itself.")
        for name in dividers
        if name not in kept
    }
    reasons |= protected_aside(profile, protected_names(profile, protected, goal, keep), {*kept, goal or ""})
    return [reasons.get(one.column, one) for one in set_aside(profile, target, [*ignore, *reasons], keep)]


def bias_of(
    profile: Profile,
    protected: Iterable[str],
    columns: list[str],
    made: "tuple[str, HeldOut, Ints] | None",
) -> "Bias | None":
    """How a model of `columns` treats the protected groups. `made` is as `fairness.Predictions`."""
    if not (names := protected_names(profile, protected, None)):
        return None
    from assay.privacy.fairness import Bias, Predictions

    return Bias.of(profile, names, columns, Predictions(*made) if made else None)
