"""Everything that a run found, and its answer."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from assay._runtime.words import counted, listed, percent, rounded
from assay.conditions import Findings
from assay.data.notes import Change, Problem
from assay.discover.reversals import Reversal
from assay.discover.trends import Trend
from assay.quality.profile import Profile
from assay.quality.set_aside import SetAside
from assay.quality.summary import Summary
from assay.quality.target import Target

if TYPE_CHECKING:
    from assay.discover.modelling import Models
    from assay.discover.questions import Question
    from assay.privacy.fairness import Bias


@dataclass(frozen=True)
class RowList:
    """What a step has to say about single rows: a sentence, how many there are, and the first records."""

    answer: str = ""
    count: int = 0
    records: list[dict[str, Any]] = field(default_factory=list)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Discovery:
    """`columns` describes the table. `skipped` pairs a step with why it did not run, or not whole.

    `masked` holds the cells that must not be shown.
    """

    profile: Profile
    target: Target | None
    alpha: float
    columns: list[Summary]
    set_aside: list[SetAside]
    changes: list[Change]
    problems: list[Problem]
    drivers: Findings
    associations: Findings
    segments: Findings
    segments_answer: str
    trends: list[Trend]
    reversals: list[Reversal]
    unrelated: list[str]
    models: "Models | None"
    unusual: RowList
    duplicates: RowList
    skipped: list[tuple[str, str]]
    bias: "Bias | None" = None
    shows_rows: bool = True
    masked: frozenset[str] = frozenset()

    @property
    def source(self) -> str:
        """The table's name."""
        return self.profile.table.source

    @property
    def lists(self) -> dict[str, Findings]:
        """The kinds of finding, in the order in which they are numbered."""
        if self.target:
            return {"drivers": self.drivers, "segments": self.segments, "associations": self.associations}
        return {"associations": self.associations, "segments": self.segments}

    @property
    def findings(self) -> Findings:
        """All findings, by kind, and within a kind best first."""
        lists = self.lists.values()
        return Findings(tuple(one for found in lists for one in found), sum(found.tested for found in lists))

    def first_number(self, kind: str) -> int:
        """The number of the first finding in one of `lists`."""
        return 1 + sum(map(len, list(self.lists.values())[: list(self.lists).index(kind)]))

    @property
    def leading(self) -> Findings:
        """The findings that answer the run's question: drivers if it has a target, else any."""
        return self.drivers if self.target else self.associations or self.segments

    @property
    def questions(self) -> "list[Question]":
        """What the reader should confirm about the columns that carry much of the model's score."""
        return self.models.questions if self.models else []

    @property
    def warnings(self) -> list[Problem]:
        """The problems of reading that need a decision, as far as they may be shown."""
        read = {(one.kind, one.columns) for one in self.profile.table.problems}
        return [one for one in self.problems if self.shows_rows and (one.kind, one.columns) in read]

    @property
    def leaks_first(self) -> list[SetAside]:
        """The columns set aside, with the ones that a reader must know about first."""
        return sorted(self.set_aside, key=lambda aside: aside.reason != "leak")

    @property
    def rows_without_target(self) -> int:
        """The rows that the search for drivers could not use."""
        return self.profile.rows - self.target.tally.rows if self.target else 0

    @property
    def overview(self) -> str:
        """The size of the table and the usual level of the target, in a sentence."""
        size = f"{counted(self.profile.rows, 'row')} and {counted(len(self.columns), 'column')}"
        sampled = self.profile.sample_rows
        size += f", searched in a sample of {sampled:,} rows and counted on all." if sampled else "."
        if self.target is None:
            return size
        target, tally = self.target, self.target.tally
        if target.task == "multiclass":
            return f"{size} {target.column.name} has {len(tally)} classes."
        if target.task == "numeric":
            summary = self.columns[self.profile.matrix.positions[target.column.name]]
            mean, median = (rounded(float(summary.statistics[name])) for name in ("mean", "median"))  # type: ignore[arg-type]
            about = "about " * ("median" in summary.approximate)
            return f"{size} {target.column.name} averages {mean}; its median is {about}{median}."
        hits = int(tally.counts[tally.values == target.classes[0]][0])
        return (
            f"{size} {target.outcome(target.classes[0])} in {hits:,} of {tally.rows:,} "
            f"({percent(hits / tally.rows)})."
        )

    @property
    def answer(self) -> str:
        """The answer in one sentence."""
        if self.leading is self.segments and self.segments:
            return self.segments_answer
        if self.leading:
            return self.leading[0].text
        sought = (
            f"no group of rows differs in {self.target.column.name}"
            if self.target
            else "no values go together"
        )
        return f"Nothing reliable found: in the columns searched, {sought} by more than chance would give."

    @property
    def unrelated_answer(self) -> str:
        """What did not matter, in a sentence; nothing if everything did."""
        if not (self.target and self.unrelated):
            return ""
        verbs = ("shows", "is") if len(self.unrelated) == 1 else ("show", "are")
        link = f"link with {self.target.column.name}{' in the sample' * bool(self.profile.sample_rows)}"
        return (
            f"{listed(self.unrelated, 30)} {verbs[0]} no reliable {link}, and {verbs[1]} part of no driver."
        )
