"""The steps of a run. One that does not apply is listed as skipped, and the rest still run."""

from collections.abc import Callable, Iterable
from importlib import import_module
from typing import TYPE_CHECKING, TypeVar

from assay._runtime.blocks import meanwhile
from assay._runtime.errors import AssayError
from assay._runtime.parameters import check_count
from assay._runtime.words import counted, listed, percent, quoted
from assay.conditions import Findings
from assay.data.notes import Change, Problem, ranked
from assay.discover.discovery import Discovery, RowList
from assay.discover.groups import Groups
from assay.discover.handling import bias_of, changes_of, dividers_aside
from assay.discover.masking import Masks, concealed, masked, people
from assay.discover.methods import Request
from assay.discover.relevance import links, unrelated
from assay.discover.reversals import find_reversals
from assay.discover.segment_findings import segment_findings
from assay.discover.segments import find_segments
from assay.discover.trends import Trend, date_columns, find_trends
from assay.discover.unusual import find_unusual
from assay.patterns.tabular.associations import find_associations
from assay.patterns.tabular.drivers import check_alpha, find_drivers
from assay.prepare.duplicates.api import profile_duplicates
from assay.quality.profile import Profile
from assay.quality.target import FEWEST_ROWS, Target
from assay.splits.bins import OTHER

if TYPE_CHECKING:
    from assay.discover.modelling import Models
    from assay.privacy.fairness import Bias

Found = TypeVar("Found")

# How the steps that apply divide the chance of a false finding.
_ALPHA_PARTS = {"drivers": 5, "associations": 3, "segments": 2, "trends": 1}
_MOST_RECORDS, _NEARLY_ALL = 100, 0.98


def discover(
    profile: Profile,
    target: str | None,
    *,
    positive: object,
    ignore: Iterable[str],
    keep: Iterable[str],
    group: str | None,
    alpha: float,
    seed: int,
    protected: Iterable[str] = (),
) -> Discovery:
    """Set columns aside, then search the rest."""
    keep = list(keep)
    shown = [*keep, *([] if target is None else [target])]
    profile, personal = concealed(profile, shown)
    masks, goal = Masks.of(profile, personal, shown), _target(profile, target, positive)
    run = _Run(profile, goal, list(ignore), keep, list(protected), group, alpha, seed)
    # Loading scikit-learn takes as long as a small table's other steps, whose kernels leave the GIL free.
    with meanwhile(lambda: goal and import_module("assay.discover.modelling")):
        drivers = run.step("drivers", run.drivers, Findings())
        associations, trivial = run.step("associations", run.associations, (Findings(), list[Problem]()))
        segments, segments_answer = run.step("segments", run.segments, (Findings(), ""))
        unusual = run.step("unusual", run.unusual, RowList())
    drivers, associations, segments = map(masks.spare, (drivers, associations, segments))
    trends = run.step("trends", run.trends, list[Trend]())
    models = run.step("model", lambda: run.models(masks), None)
    told = {name for driver in drivers for name in driver.columns}
    told |= {trend.column for trend in trends if trend.shape != "flat"}
    found = Discovery(
        profile=profile,
        target=goal,
        alpha=alpha,
        columns=profile.columns,
        set_aside=run.aside,
        changes=[*run.thinning(), *changes_of(profile, goal, run.groups)],
        problems=ranked([*profile.problems, *trivial]),
        drivers=drivers,
        associations=associations,
        segments=segments,
        segments_answer=segments_answer,
        trends=trends,
        reversals=find_reversals(run.for_target, goal, drivers, run.links, alpha) if goal else [],
        unrelated=unrelated(goal, run.links, told) if goal else [],
        models=models,
        bias=run.bias(models),
        unusual=unusual,
        duplicates=run.step("duplicates", run.duplicates, RowList()),
        skipped=[*run.skipped.items(), *_partly_done(profile, run.columns, goal, models)],
    )
    return masked(found, masks)


class _Run:
    """What the steps share: the columns to search, and the reason for each step that is skipped."""

    def __init__(
        self,
        profile: Profile,
        target: Target | None,
        ignore: list[str],
        keep: list[str],
        protected: list[str],
        group: str | None,
        alpha: float,
        seed: int,
    ) -> None:
        check_alpha(alpha)
        self.profile, self.target, self.ignore, self.keep = profile, target, ignore, keep
        self.protected, self.alpha, self.seed = protected, alpha, check_count("the seed", seed, 0)
        self.aside = dividers_aside(
            profile, target, [profile.table.name_of(group)] if group else [], ignore, keep, protected
        )
        self.left_out = {one.column for one in self.aside} | ({target.column.name} if target else set())
        self.columns = [name for name in profile.table.schema.names if name not in self.left_out]
        self.links = links(profile, target, self.columns) if target else []
        self.groups = Groups.of(profile, self.aside, group) or people(profile, target)
        self.for_target, self.for_columns = self._evidence()
        self.skipped = self._inapplicable()

    def step(self, name: str, work: Callable[[], Found], nothing: Found) -> Found:
        """What `work` finds; `nothing` if the step does not apply, or refuses this table."""
        try:
            return nothing if name in self.skipped else work()
        except AssayError as error:
            self.skipped[name] = f"Skipped the {name} step: {error}"
            return nothing

    def share(self, name: str) -> float:
        """A step's share of alpha."""
        applying = _ALPHA_PARTS.keys() - self._inapplicable().keys()
        return _ALPHA_PARTS[name] / sum(_ALPHA_PARTS[step] for step in applying)

    def drivers(self) -> Findings:
        assert self.target
        return find_drivers(self.for_target, self.target, self.columns, self.alpha, self.share("drivers"))

    def associations(self) -> tuple[Findings, list[Problem]]:
        return find_associations(self.for_columns, self.columns, self.alpha, self.share("associations"))

    def segments(self) -> tuple[Findings, str]:
        share = self.share("segments")
        keep = [name for name in self.keep if self.profile.table.name_of(name) not in self.left_out]
        request, ignore = Request(seed=self.seed), sorted(self.left_out)
        found = find_segments(self.for_columns, request, ignore=ignore, keep=keep, alpha=self.alpha * share)
        if found.segments and (largest := found.segments[0].share) > _NEARLY_ALL:
            return Findings(), f"There are no clear segments: {percent(largest)} of the rows form one group."
        return segment_findings(found, self.target, share), found.answer

    def trends(self) -> list[Trend]:
        profile = self.for_target if self.target else self.for_columns
        return find_trends(profile, self.target, self.columns, self.alpha, self.share("trends"))

    def models(self, masks: Masks) -> "Models":
        from assay.discover.modelling import find_models

        assert self.target
        return find_models(masks.withheld(self.profile), self.target, self.links, self.groups, self.seed)

    def bias(self, models: "Models | None") -> "Bias | None":
        if not (self.protected and self.target and models):
            return bias_of(self.profile, self.protected, self.columns, None)
        rows = self.profile.sample(models.rows, self.target.values)
        made = self.target.column.name, models.best.validation.held_out, rows
        return bias_of(self.profile, self.protected, self.columns, made)

    def unusual(self) -> RowList:
        found = find_unusual(
            self.profile, most=_MOST_RECORDS, ignore=self.ignore, keep=self.keep, seed=self.seed
        )
        return RowList(found.answer, int(found.flagged.sum()), found.records(_MOST_RECORDS))

    def duplicates(self) -> RowList:
        found = profile_duplicates(self.profile, self.ignore)
        if found.reason:
            raise AssayError(f"{found.reason}.")
        records = [
            {"rows": group.rows[:_MOST_RECORDS], "text": group.evidence}
            for group in found.groups[:_MOST_RECORDS]
        ]
        return RowList(found.summary, len(found), records)

    def thinning(self) -> list[Change]:
        """What to tell if some rows of a group were no evidence."""
        kept = min(len(profile.records) for profile in (self.for_target, self.for_columns))
        if not self.groups or kept == len(self.profile.records):
            return []
        return [
            Change(
                f"The rows of one {quoted(self.groups.column)} resemble each other, so tests use as few as "
                f"{counted(kept, 'row')}, spread over all of them. Counts come from every row."
            )
        ]

    def _evidence(self) -> tuple[Profile, Profile]:
        """The profile for tests of the target, and that for tests among the other columns."""
        profile, groups = self.profile, self.groups
        if groups is None:
            return profile, profile
        first, second = [*groups.likeness(profile, self.columns), 0, 0][:2]
        own = groups.likeness(profile, [self.target.column.name])[0] if self.target else 0
        return groups.thinned(profile, own * first), groups.thinned(profile, first * second)

    def _inapplicable(self) -> dict[str, str]:
        reasons = {}
        if self.target is None:
            reasons["drivers"] = "No target was named; --target COL finds the drivers of a column."
            reasons["model"] = "No target was named, so there is no model."
        elif not self.columns:
            reasons["drivers"] = "No column is left to explain the target with."
            reasons["model"] = "No column is left to predict the target from."
        if len(self.columns) < 2:
            reasons["associations"] = "Associations need two usable columns besides the target."
        if not self.columns:
            reasons["segments"] = "Segments need a usable column besides the target."
        if not date_columns(self.profile, self.columns):
            reasons["trends"] = "Trends need a column of dates, filled in for 50 rows or more."
        return reasons


def _target(profile: Profile, name: str | None, positive: object) -> Target | None:
    if name is not None:
        profile.table.name_of(name)
    elif positive is not None:
        raise AssayError("--positive names a class of the target, so it needs --target.")
    if profile.rows < FEWEST_ROWS:
        raise AssayError(
            f"too few rows: {profile.table.source} has {counted(profile.rows, 'row')}, "
            f"and at least {FEWEST_ROWS} are needed."
        )
    return None if name is None else Target.of(profile, name, positive)


def _partly_done(
    profile: Profile, columns: list[str], target: Target | None, models: "Models | None"
) -> Iterable[tuple[str, str]]:
    """The work that a budget cut short."""
    summaries = (profile.columns[profile.matrix.positions[name]] for name in columns)
    if crowded := [
        quoted(one.column.name) for one in summaries if one.column.categorical and one.distinct > OTHER
    ]:
        yield "rare levels", f"Only the {OTHER} commonest levels of {listed(crowded)} were searched."
    if target and models and models.rows < target.tally.rows - len(profile.copied_rows):
        yield (
            "all rows",
            f"The models learned from a sample of {models.rows:,} rows. Counts come from all rows.",
        )
