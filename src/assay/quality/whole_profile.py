"""The profile of a partitioned table: columns from all its rows, and what lies between them from a sample."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from assay._runtime.arrays import Ints
from assay._runtime.words import counted, percent, quoted
from assay.data import Column
from assay.data.notes import Change, Problem, merged, ranked
from assay.data.places import Places
from assay.io.partitioned import PartitionedTable
from assay.quality.census import Census, Located
from assay.quality.gaps import CAVEAT, Gaps
from assay.quality.pairs import Pair
from assay.quality.profile import Profile
from assay.quality.restatements import Restatement
from assay.quality.summary import Summary
from assay.splits.bins import Bins


def profile_of_partitions(table: PartitionedTable, as_is: str | Iterable[str] = ()) -> "WholeProfile":
    """Describe a partitioned table, in two passes."""
    census = Census.of(table, as_is)
    sample, locator = Profile.of(census.sample, table.schema.names, table.driver.threads), census.locator
    located = table.sum(locator, locator.columns, "finding rows") if locator.columns else {}
    return WholeProfile.joined(census, sample, located)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class WholeProfile(Profile):
    """`table`, `matrix` and the codes of `bins` are those of the `part` that was sampled."""

    part: Profile
    all_rows: int
    places_of_gaps: dict[str, Places]

    @classmethod
    def joined(cls, census: Census, part: Profile, located: Located) -> "WholeProfile":
        """A census with the profile of its sample, in which some columns may have been given other kinds."""
        pairs = list(zip(census.summaries, part.columns, strict=True))
        kept = {whole.column.name for whole, own in pairs if _alike(whole.column, own.column)}
        found = {name: one for name, one in census.appraisals.items() if name in kept}
        columns = [whole if whole.column.name in kept else _recast(whole, own) for whole, own in pairs]
        binnings = (
            found[one.column.name].binning if one.column.name in found else one for one in part.bins.binnings
        )
        problems = (
            problem
            for name, one in found.items()
            for problem in (*(flag.problem(located[name, flag]) for flag in one.flags), *one.problems)
        )
        repairs = (change for one in found.values() for change in one.changes)
        return cls(
            part.table,
            columns,
            merged([*part.table.changes, *repairs, *_estimates(columns, part.rows)]),
            part.matrix,
            Bins(tuple(binnings), part.bins.codes),
            tuple(problems),
            part.n_jobs,
            part=part,
            all_rows=census.rows,
            places_of_gaps={
                name: places for (name, flag), places in located.items() if places.size and not flag
            },
        )

    @property
    def rows(self) -> int:
        """The number of rows in the whole table."""
        return self.all_rows

    @property
    def sample_rows(self) -> int:
        """The number of rows in the sample."""
        return self.part.rows

    @cached_property
    def gaps(self) -> dict[str, Gaps]:
        """The gaps of all rows, with the pattern that those of the sample show."""
        return {name: self._gaps(name, places) for name, places in self.places_of_gaps.items()}

    @cached_property
    def restatements(self) -> list[Restatement]:
        """The columns that restate each other in the sample."""
        return [replace(one, problem=self.of_sample(one.problem)) for one in self.part.restatements]

    @cached_property
    def copied_rows(self) -> Ints:
        """None: copies are not sought among all rows."""
        return np.arange(0)

    @cached_property
    def _pairs(self) -> tuple[list[Pair], int]:
        return self.part.pairs, self.part.pair_rows

    @cached_property
    def problems(self) -> list[Problem]:
        """Everything found wrong, most harmful first."""
        between = [
            *(gaps.problem for gaps in self.gaps.values()),
            *(one.problem for one in self.restatements),
        ]
        repeats = [self.of_sample(one) for one in self.part.problems if one.kind == "duplicates"]
        return ranked([*self.table.problems, *self.column_problems, *between, *repeats])

    def of_sample(self, problem: Problem) -> Problem:
        """A problem that says it was found in the sample."""
        return replace(problem, text=self.in_sample(problem.text))

    def in_sample(self, text: str) -> str:
        """A statement that says it is about the sample."""
        return f"In a sample of {counted(self.sample_rows, 'row')}: {text}" if text else ""

    def _gaps(self, name: str, places: Places) -> Gaps:
        extent = f"{counted(places.size, 'row')} ({percent(places.size / self.rows)})"
        text = f"{quoted(name)} is missing in {extent}."
        own = self.part.gaps.get(name)
        if own and places.size == self.rows:
            return replace(own, problem=places.of_problem(own.problem))
        if own is None or own.pattern == "unknown":
            own = Gaps("unknown", (), Problem("missing", (name,), text, CAVEAT))
        else:
            pattern = own.problem.text.partition("%). ")[2]
            own = replace(own, problem=replace(own.problem, text=f"{text} {self.in_sample(pattern)}"))
        return replace(own, problem=places.of_problem(own.problem))


def _alike(first: Column, second: Column) -> bool:
    return (first.kind, first.reason) == (second.kind, second.reason)


def _recast(whole: Summary, own: Summary) -> Summary:
    """The sample's summary of a column under another kind, with the counts that all rows give."""
    counts = ("distinct",) * bool(whole.approximate)
    shown = (*own.statistics, *["histogram"] * bool(own.histogram), *["commonest"] * bool(own.commonest))
    return replace(own, missing=whole.missing, distinct=whole.distinct, approximate=(*counts, *shown))


def _estimates(columns: list[Summary], sample_rows: int) -> list[Change]:
    counts = tuple(one.column.name for one in columns if "distinct" in one.approximate)
    shapes = tuple(one.column.name for one in columns if "median" in one.approximate)
    sample = f"a uniform sample of {counted(sample_rows, 'row')}"
    changes = [
        Change("Estimated the distinct values of {columns}, to within about 1%.", counts),
        Change(f"Estimated the quartiles, mode and histogram of {{columns}} from {sample}.", shapes),
    ]
    return [
        *(change for change in changes if change.columns),
        Change(f"Sought repeated rows, related columns and the patterns of gaps in {sample}."),
    ]
