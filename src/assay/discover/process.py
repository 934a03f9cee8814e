"""The steps of a run, and what they found."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from assay._runtime.errors import AssayError
from assay._runtime.words import counted, listed, percent, quoted, rounded
from assay.conditions import Findings
from assay.data.notes import Change, Problem, ranked
from assay.patterns.tabular.associations import find_associations
from assay.patterns.tabular.drivers import check_alpha, find_drivers
from assay.quality.profile import Profile
from assay.quality.set_aside import SetAside, set_aside
from assay.quality.target import FEWEST_ROWS, Target
from assay.splits.bins import OTHER

FORMAT = 1


@dataclass(frozen=True, eq=False, repr=False)
class Discovery:
    """Everything that a run found. `skipped` pairs a step with the reason that it did not run."""

    profile: Profile
    target: Target | None
    alpha: float
    set_aside: list[SetAside]
    drivers: Findings
    associations: Findings
    problems: list[Problem]
    skipped: list[tuple[str, str]]

    @property
    def findings(self) -> Findings:
        """The drivers, then the associations, each best first."""
        return Findings((*self.drivers, *self.associations), self.drivers.tested + self.associations.tested)

    @property
    def leading(self) -> Findings:
        """The findings that answer the run's question: drivers if it has a target, else associations."""
        return self.drivers if self.target else self.associations

    @property
    def leaks_first(self) -> list[SetAside]:
        """The columns set aside, with the ones that a reader must know about first."""
        return sorted(self.set_aside, key=lambda aside: aside.reason != "leak")

    @property
    def rows_without_target(self) -> int:
        """The rows that the search for drivers could not use."""
        return self.profile.rows - self.target.tally.rows if self.target else 0

    @property
    def changes(self) -> list[Change]:
        """What was done to the data on the way to the findings."""
        # Repairs to values matter more to a reader than the details of reading.
        changes = sorted(self.profile.changes, key=lambda change: change in self.profile.table.changes)
        if self.target and self.rows_without_target:
            rows, name = counted(self.rows_without_target, "row"), quoted(self.target.column.name)
            changes.insert(0, Change(f"Left {rows} with no {name} out of the search for drivers."))
        if copies := len(self.profile.copied_rows):
            changes.append(
                Change(
                    f"Gave {counted(copies, 'copy', 'copies')} of other rows no weight in "
                    "the tests; the counts include them."
                )
            )
        return changes

    @property
    def overview(self) -> str:
        """The size of the table and the usual level of the target, in a sentence."""
        size = f"{counted(self.profile.rows, 'row')} and {counted(len(self.profile.columns), 'column')}."
        if self.target is None:
            return size
        target, tally = self.target, self.target.tally
        if target.task == "multiclass":
            return f"{size} {target.column.name} has {len(tally)} classes."
        if target.task == "numeric":
            statistics = self.profile.columns[self.profile.matrix.positions[target.column.name]].statistics
            mean, median = (rounded(float(statistics[name])) for name in ("mean", "median"))  # type: ignore[arg-type]
            return f"{size} {target.column.name} averages {mean}; its median is {median}."
        hits = int(tally.counts[tally.values == target.classes[0]][0])
        return (
            f"{size} {target.outcome(target.classes[0])} in {hits:,} of {tally.rows:,} "
            f"({percent(hits / tally.rows)})."
        )

    @property
    def answer(self) -> str:
        """The answer in one sentence."""
        if self.leading:
            return self.leading[0].text
        sought = (
            f"no group of rows differs in {self.target.column.name}"
            if self.target
            else "no values go together"
        )
        return f"Nothing reliable found: in the columns searched, {sought} by more than chance would give."

    def to_dict(self) -> dict[str, Any]:
        """What findings.json holds."""
        return {
            "format": FORMAT,
            "target": self.target.column.name if self.target else None,
            "task": self.target.task if self.target else None,
            "answer": self.answer,
            "alpha": self.alpha,
            "tested": {"drivers": self.drivers.tested, "associations": self.associations.tested},
            "rows_without_target": self.rows_without_target,
            "findings": [finding.to_dict() for finding in self.findings],
            "set_aside": [vars(aside) for aside in self.set_aside],
            "questions": [],
            "model": None,
            "unusual": [],
            "skipped": [{"step": step, "text": text} for step, text in self.skipped],
            **self.profile.to_dict(pairs=False),
            "problems": [problem.to_dict() for problem in self.problems],
            "changes": [change.to_dict() for change in self.changes],
        }


def discover(
    profile: Profile,
    target: str | None,
    *,
    positive: object,
    ignore: Iterable[str],
    keep: Iterable[str],
    alpha: float,
) -> Discovery:
    """Set columns aside, then search the rest. The searches that run share `alpha` equally."""
    check_alpha(alpha)
    if target is not None:
        profile.table.name_of(target)
    elif positive is not None:
        raise AssayError("--positive names a class of the target, so it needs --target.")
    if profile.rows < FEWEST_ROWS:
        raise AssayError(
            f"too few rows: {profile.table.source} has {counted(profile.rows, 'row')}, "
            f"and at least {FEWEST_ROWS} are needed."
        )
    goal = None if target is None else Target.of(profile, target, positive)
    aside = set_aside(profile, goal, ignore, keep)
    left_out = {one.column for one in aside} | ({goal.column.name} if goal else set())
    columns = [name for name in profile.table.schema.names if name not in left_out]
    skipped = _skipped(goal, len(columns))
    share = 1 / max(1, 2 - len(skipped))
    skipped += _rare_levels(profile, columns)
    drivers = find_drivers(profile, goal, columns, alpha, share) if goal and columns else Findings()
    associations, trivial = (
        find_associations(profile, columns, alpha, share) if len(columns) > 1 else (Findings(), [])
    )
    return Discovery(
        profile, goal, alpha, aside, drivers, associations, ranked([*profile.problems, *trivial]), skipped
    )


def _rare_levels(profile: Profile, columns: list[str]) -> list[tuple[str, str]]:
    summaries = (profile.columns[profile.matrix.positions[name]] for name in columns)
    crowded = [
        quoted(one.column.name) for one in summaries if one.column.categorical and one.distinct > OTHER
    ]
    return (
        [("rare levels", f"Only the {OTHER} commonest levels of {listed(crowded)} were searched.")]
        if crowded
        else []
    )


def _skipped(target: Target | None, columns: int) -> list[tuple[str, str]]:
    skipped = []
    if target is None:
        skipped.append(("drivers", "No target was named; --target COL finds the drivers of a column."))
    elif not columns:
        skipped.append(("drivers", "No column is left to explain the target with."))
    if columns < 2:
        skipped.append(("associations", "Associations need two usable columns besides the target."))
    return skipped
