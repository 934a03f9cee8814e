"""A verdict on each column of a table, with its reason."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from assay._runtime.arrays import Ints, Mask
from assay._runtime.words import counted, listed, percent, quoted
from assay.data import Kind, Matrix
from assay.data.notes import Change
from assay.discover.usable import usable
from assay.features.clusters import Clusters
from assay.features.coded import part_of
from assay.features.goal import Goal
from assay.features.screening import Screening, screen
from assay.quality.profile import Profile
from assay.quality.set_aside import SetAside, set_aside
from assay.quality.target import Target

KEEP = "keep"
_VERDICTS = (KEEP, "redundant", "irrelevant", "leak", "identifier", "constant", "text", "ignored")
_NEAR_MISS = 0.05


@dataclass(frozen=True)
class Verdict:
    """`strength` and `p_value` are those of the column's own link with the target, where it was tested."""

    column: str
    verdict: str
    reason: str
    strength: float | None = None
    p_value: float | None = None


@dataclass(frozen=True, eq=False)
class Review:
    """`matrix` holds the columns that are not set `aside`, on the table's `rows` that count as evidence."""

    profile: Profile
    target: Target | None
    aside: list[SetAside]
    rows: Ints
    matrix: Matrix
    fixed: Mask

    @classmethod
    def of(
        cls, profile: Profile, target: Target | None, ignore: Iterable[str], keep: Iterable[str]
    ) -> "Review":
        """The review of a table. `ignore` and `keep` overrule its tests."""
        rows = np.arange(profile.rows)
        if target is None:
            aside = usable(profile, ignore, keep, copies=False)[1]
        else:
            aside = set_aside(profile, target, ignore, keep, words=False)
            rows = np.setdiff1d(target.rows, profile.copied_rows, assume_unique=True)
        gone = {one.column for one in aside} | ({target.column.name} if target else set())
        positions = [at for name, at in profile.matrix.positions.items() if name not in gone]
        matrix = part_of(profile.matrix, positions, None if len(rows) == profile.rows else rows)
        kept = set(map(profile.table.name_of, keep))
        return cls(
            profile, target, aside, rows, matrix, np.array([name in kept for name in matrix.positions], bool)
        )

    @property
    def changes(self) -> list[Change]:
        """What to tell about the rows that were not tested."""
        texts = []
        if spare := self.profile.rows - len(self.rows):
            texts.append(
                f"Left {counted(spare, 'row')} out of the tests, for lacking the target or copying another."
            )
        if self.clusters:
            name, clusters = self.clusters
            texts.append(
                f"Rows that share {quoted(name)} are alike in the target, so columns that they tend to share "
                f"too were tested on {counted(len(clusters.thinned()), 'row')}."
            )
        return list(map(Change, texts))

    @cached_property
    def clusters(self) -> tuple[str, Clusters] | None:
        """The identifier whose repeats make the rows least independent, if there is one."""
        if (goal := self.goal) is None:
            return None
        table = self.profile.table
        ids = (table.frame[column.name] for column in table.schema if column.kind == Kind.IDENTIFIER)
        found = [
            (one.name, clusters) for one in ids if (clusters := Clusters.of(_keys(one)[self.rows], goal))
        ]
        return max(found, key=lambda pair: pair[1].inflation, default=None)

    @cached_property
    def goal(self) -> Goal | None:
        """The target on `rows`."""
        target = self.target
        return None if target is None else Goal.of(target.values[self.rows], target.task == "numeric")

    @cached_property
    def screening(self) -> Screening:
        """The tests of the columns of `matrix`."""
        return screen(
            self.matrix, self.goal, self.fixed, self.profile.n_jobs, self.clusters and self.clusters[1]
        )

    @cached_property
    def verdicts(self) -> list[Verdict]:
        """Every column but the target: those to keep first, and the strongest first among equals."""
        tested = [self._tested(int(at)) for at in self.screening.links.order]
        return sorted(
            [*tested, *map(self._set_aside, self.aside)], key=lambda one: _VERDICTS.index(one.verdict)
        )

    def _set_aside(self, one: SetAside) -> Verdict:
        # The verdict stands beside the name and the reason, which need not repeat either.
        reason = one.text.removeprefix(f"{quoted(one.column)} ")
        before, colon, why = reason.partition(": ")
        reason = why if colon and before.endswith(one.reason) else f"it {reason}"
        verdict = "irrelevant" if one.reason == "constant" and self.target else one.reason
        return Verdict(one.column, verdict, reason[0].upper() + reason[1:])

    def _tested(self, at: int) -> Verdict:
        name, links = self.matrix.columns[at].name, self.screening.links
        figures = (float(links.strengths[at]), float(links.p_values[at])) if self.target else ()
        return Verdict(name, *self._judged(at), *figures)

    def _judged(self, at: int) -> tuple[str, str]:
        found = self.screening
        if at in found.redundant:
            return "redundant", self._restated(*found.redundant[at])
        if self.fixed[at]:
            return KEEP, "It is kept, as asked."
        if self.target is None:
            return (
                (KEEP, "It says something of its own.")
                if found.alone[at]
                else ("constant", "It does not vary.")
            )
        target = quoted(self.target.column.name)
        if found.alone[at]:
            return KEEP, f"It goes with {target} by itself."
        if found.beside[at]:
            return KEEP, f"It goes with {target} once the stronger columns are allowed for."
        if at in found.partners:
            return KEEP, f"It goes with {target} only together with {self._names(found.partners[at])}."
        if found.links.p_values[at] < _NEAR_MISS:
            among = counted(len(self.fixed), "column")
            return "irrelevant", f"Its link with {target} is too weak to tell from chance among {among}."
        return "irrelevant", f"No link with {target} shows in {counted(len(self.rows), 'row')}."

    def _restated(self, sources: tuple[int, ...], share: float) -> str:
        names, verb = self._names(sources), "holds" if len(sources) == 1 else "hold"
        said = (
            f"It is a finer form of {names}"
            if math.isnan(share)
            else f"{names} {verb} {percent(round(share, 4))} of it"
        )
        return said + (
            f", and it adds nothing about {quoted(self.target.column.name)}." if self.target else "."
        )

    def _names(self, positions: Iterable[int]) -> str:
        return listed(quoted(self.matrix.columns[at].name) for at in positions)


def _keys(ids: pl.Series) -> Ints:
    """A number for each id. A row without one stands alone."""
    if ids.n_unique() == len(ids):
        return np.arange(len(ids))
    ranks = ids.rank("dense").cast(pl.Int64).fill_null(0).to_numpy()
    return np.where(ranks > 0, ranks, -np.arange(len(ids)))
