"""The process on a partitioned table: search a uniform sample, then count on every row."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from assay._runtime.parameters import check_count
from assay._runtime.words import counted, listed, quoted
from assay.conditions import Finding, Findings
from assay.data.notes import ranked
from assay.data.table import Table
from assay.discover.discovery import Discovery
from assay.discover.groups import Groups
from assay.discover.handling import changes_of
from assay.discover.masking import Masks, concealed, masked, people
from assay.discover.process import discover
from assay.discover.recounting import Claim, Counts, recounted, retested
from assay.io.partitioned import PartitionedTable
from assay.patterns.tabular.drivers import _outcomes, check_alpha
from assay.quality.census import Census, Locator
from assay.quality.profile import Profile
from assay.quality.set_aside import SetAside
from assay.quality.target import Target, default_class
from assay.quality.whole_profile import WholeProfile
from assay.splits.levels import Level

# Alpha is divided among up to three lengths of rule, and a search gets at least 3 of its 11 parts.
_MOST_SHARES = 3 * 11 / 3


def discover_in_partitions(
    table: PartitionedTable, target: str | None, as_is: list[str], **options: Any
) -> Discovery:
    """What `discover`, whose `options` these are, finds in a sample, with the counts of all rows."""
    check_alpha(options["alpha"])
    for name in filter(None, [target, options["group"], *options["ignore"], *options["keep"]]):
        table.name_of(name)
    census = Census.of(table, as_is, check_count("the seed", options["seed"], 0))
    appraisal = census.appraisals.get(table.name_of(target)) if target else None
    if appraisal and len(appraisal.tally) == 2 and options["positive"] is None:
        options["positive"] = appraisal.column.to_value(default_class(appraisal.column, appraisal.tally))
    sample = Profile.of(census.sample.searching(options["keep"]), table.schema.names, table.driver.threads)
    found = discover(sample, target, **options)
    groups = Groups.of(found.profile, found.set_aside, options["group"]) or people(
        found.profile, found.target
    )
    shown = [*options["keep"], *filter(None, [target])]
    masks = Masks.of(found.profile, concealed(sample, shown)[1], shown)
    return masked(_Recount(table, census, found, groups).run(), masks)


@dataclass(frozen=True, eq=False)
class _Recount:
    table: PartitionedTable
    census: Census
    found: Discovery
    groups: Groups | None

    def run(self) -> Discovery:
        found, target, locator = self.found, self.found.target, self.census.locator
        cuts = _cuts(target) if target and not target.classes else ()
        claims = [Claim.of(finding, cuts) for finding in found.findings]
        used = [name for one in found.findings for name in (*one.rule.columns, one.outcome.column.name)]
        columns = [*locator.columns, *used] or self.table.schema.names[:1]
        counts = self.table.sum(partial(_count, locator, claims), columns, "counting findings")
        located = {key: places for key, places in counts.items() if isinstance(key, tuple)}
        whole = WholeProfile.joined(self.census, found.profile, located)
        dependent, numbers = self._are_dependent(), iter(range(len(claims)))
        lists = {
            kind: [self._finding(one, counts[next(numbers)], findings.tested, dependent) for one in findings]
            for kind, findings in found.lists.items()
        }
        standing = {
            kind: Findings(tuple(one for one in items if self._stands(one)), found.lists[kind].tested)
            for kind, items in lists.items()
        }
        run = replace(_described(found, whole, self._target(), self.groups), **standing)  # type: ignore[arg-type]
        skipped = [_sampling(run, whole, dependent), *(one for one in found.skipped if one[0] != "all rows")]
        return replace(run, reversals=_renumbered(run, found), skipped=skipped)

    def _finding(self, finding: Finding, counts: Counts, tested: int, dependent: bool) -> Finding:
        name, whole = finding.outcome.column.name, None
        if counts.amounts and self.found.target:
            whole = Level.of_digest(self.census.digests[name], self.found.target.tally, finding.statistic)
        counted_ = recounted(finding, counts, self.found.profile, whole)
        if dependent or finding.kind == "segment":
            return counted_
        return replace(counted_, p_adjusted=retested(counted_, counts, tested * _MOST_SHARES))

    def _stands(self, finding: Finding) -> bool:
        return finding.kind == "segment" or finding.p_adjusted <= self.found.alpha

    def _are_dependent(self) -> bool:
        """Whether rows copy or resemble each other, so that their number overstates the evidence."""
        profile = self.found.profile
        names = [
            one.column.name for one in profile.columns if one.column.categorical or one.column.continuous
        ]
        others = [name for name in names if self.groups and name != self.groups.column]
        return bool(len(profile.copied_rows) or (self.groups and any(self.groups.likeness(profile, others))))

    def _target(self) -> Target | None:
        target = self.found.target
        appraisal = target and self.census.appraisals.get(target.column.name)
        return replace(target, tally=appraisal.tally) if target and appraisal else target


def _cuts(target: Target) -> tuple[float, ...]:
    """The values that the search tested a numeric target for lying above."""
    return tuple(float(np.nanmax(target.values[~above])) for above in _outcomes(target, None))


def _count(locator: Locator, claims: list[Claim], table: Table) -> dict[Any, Any]:
    return {**locator(table), **{number: claim.count(table) for number, claim in enumerate(claims)}}


def _described(
    found: Discovery, whole: WholeProfile, target: Target | None, groups: Groups | None
) -> Discovery:
    """The run with its account of the data from all rows, and whatever is left from the sample marked so."""
    own = {(one.kind, one.columns) for one in found.profile.problems}
    trivial = [whole.of_sample(one) for one in found.problems if (one.kind, one.columns) not in own]
    return replace(
        found,
        profile=whole,
        target=target,
        columns=whole.columns,
        changes=changes_of(whole, target, groups),
        problems=ranked([*whole.problems, *trivial]),
        set_aside=[_aside(one, whole) for one in found.set_aside],
        segments_answer=whole.in_sample(found.segments_answer),
        trends=[replace(one, text=whole.in_sample(one.text)) for one in found.trends],
        reversals=[replace(one, text=whole.in_sample(one.text)) for one in found.reversals],
        unusual=replace(found.unusual, answer=whole.in_sample(found.unusual.answer)),
        duplicates=replace(found.duplicates, answer=whole.in_sample(found.duplicates.answer)),
    )


def _aside(aside: SetAside, whole: WholeProfile) -> SetAside:
    summary = whole.columns[whole.matrix.positions[aside.column]]
    varies = aside.reason == "constant" and summary.distinct + (summary.missing > 0) > 1
    return (
        replace(aside, text=whole.in_sample(aside.text))
        if varies or aside.reason in ("leak", "redundant")
        else aside
    )


def _renumbered(run: Discovery, before: Discovery) -> list[Any]:
    """The reversals, with the numbers that their drivers have now that some may have fallen."""
    numbers = {(one.rule, one.outcome): number for number, one in enumerate(run.drivers, 1)}
    now = {old: numbers.get((one.rule, one.outcome)) for old, one in enumerate(before.drivers, 1)}
    return [replace(one, finding=now.get(one.finding or 0)) for one in run.reversals]


def _sampling(run: Discovery, whole: WholeProfile, dependent: bool) -> tuple[str, str]:
    parts = ["trends"] * bool(run.trends) + ["the tests and traits of segments"] * bool(run.segments)
    parts += ["the comparison of protected groups"] * bool(run.bias) + ["unusual rows", "duplicates"]
    figures = "counts and rates" if dependent else "counts, rates and p-values"
    text = (
        f"Searched a uniform sample of {whole.sample_rows:,} of the {counted(whole.rows, 'row')}. "
        f"The findings' {figures} come from all rows; {listed(parts)} come from the sample."
    )
    if dependent:
        text += " So do the p-values, since rows repeat or resemble each other."
    if run.models:
        text += f" The models learned from {counted(run.models.rows, 'row')} of it."
    if run.target and any(one.statistic == "median" for one in run.findings):
        position = whole.matrix.positions[run.target.column.name]
        text += f" Medians of {quoted(run.target.column.name)} are estimates." * bool(
            whole.columns[position].approximate
        )
    return "all rows", text
