"""The result of `sequences`, and the "A, then B" rules that follow from it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import polars as pl

from assay._runtime.arrays import Ints
from assay._runtime.ragged import Codes
from assay.data.sequences import Sequences
from assay.measures.rules import rule_measures
from assay.patterns.levels import Level, Levels, RowFinder, named
from assay.patterns.records import Records
from assay.patterns.result import FrequentPatterns, HeldTable, in_words, spelled
from assay.patterns.sequential.matches import find_matches
from assay.patterns.sequential.windows import Windows
from assay.patterns.thresholds import least_hits, share


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class SequentialPatterns(FrequentPatterns):
    """Sequential patterns, with the columns `pattern` (a list of events), `count` and `support`."""

    sequences: Sequences
    windows: Windows
    search_all: Callable[[], Records] | None = None
    unit: ClassVar[str] = "sequence"
    column: ClassVar[str] = "pattern"
    noun: ClassVar[str] = "pattern"

    @property
    def summary(self) -> str:
        limits = self.windows.description
        return f"{super().summary[:-1]}, with {limits}." if limits else super().summary

    def matches(self, pattern: Iterable[Any]) -> pl.DataFrame:
        """The sequences that hold `pattern` within the limits, and the positions of its events, from 1."""
        return find_matches(self.sequences, self.windows, pattern)

    def rules(self, min_confidence: float = 0) -> "SequentialRules":
        """For each pattern of two events or more, the rule that its last event follows the others."""
        floor = share("minimum confidence", min_confidence)
        frequent = self.search_all().expand(None) if self.search_all else self.levels
        known = {level.length: level for level in frequent.levels}
        parts = [part for level in self.levels.levels for part in _split(level, known)]
        left, right = Levels.of(part[0] for part in parts), Levels.of(part[1] for part in parts)
        counts = np.concatenate([np.empty(0, np.int64), *(part[2] for part in parts)])
        sides = {"antecedent": self._named(left), "consequent": self._named(right).list.first()}
        measures = rule_measures(counts, left.counts(), right.counts(), self.size)
        scores = {name: measures[name] for name in ("support", "confidence", "lift")}
        every = pl.DataFrame({**sides, "count": counts, **scores})
        table = every.filter(counts >= least_hits(left.counts(), floor))
        notes = self.notes if len(table) else (_why_none(scores["confidence"].max(initial=0)),)
        table = table.sort("lift", "confidence", "count", descending=True, maintain_order=True)
        return SequentialRules(
            table=table, size=self.size, min_count=self.min_count, complete=self.complete, notes=notes
        )

    def _named(self, levels: Levels) -> pl.Series:
        parts = [_nested(level.table, self.vocabulary) for level in levels.levels]
        return pl.concat(parts) if parts else pl.Series(dtype=pl.List(pl.List(self.vocabulary.dtype)))

    def _worded(self) -> pl.Expr:
        return events_in_words(pl.col("pattern"))


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class SequentialRules(HeldTable):
    """Rules "antecedent, then consequent", by lift: the confidence over the consequent's support."""

    unit: ClassVar[str] = "sequence"
    noun: ClassVar[str] = "rule"

    def readable(self, top: int) -> pl.DataFrame:
        best = self.ranked(top)
        sides = (
            events_in_words(pl.col("antecedent")).alias("first"),
            in_words(pl.col("consequent")).alias("then"),
        )
        return best.select(*sides, *spelled(best, "count", "confidence", "lift"))


def events_in_words(pattern: pl.Expr) -> pl.Expr:
    """A list of events as "a → b, c"."""
    return pattern.list.eval(in_words(pl.element())).list.join(" → ")


def _nested(table: Codes, vocabulary: pl.Series) -> pl.Series:
    """Patterns of one length as lists of events."""
    if not (table & 1).any():
        return (
            named(table.reshape(-1, 1) >> np.uint32(1), vocabulary)
            .reshape((*table.shape, 1))
            .cast(pl.List(pl.List(vocabulary.dtype)))
        )
    codes, rows = table.ravel(), np.repeat(np.arange(len(table)), table.shape[1])
    cells = pl.DataFrame({"row": rows, "event": np.cumsum(~codes & 1), "item": vocabulary.gather(codes >> 1)})
    events = cells.group_by("event", maintain_order=True).agg(pl.first("row"), "item")
    return events.group_by("row", maintain_order=True).agg("item")["item"].alias("")


def _split(level: Level, known: dict[int, Level]) -> list[tuple[Level, Level, Ints]]:
    """Patterns cut before their last event, by the place of the cut: both sides, and the whole's counts."""
    cuts = level.length - 1 - np.argmin(level.table[:, ::-1] & 1, axis=1)
    parts = []
    for cut in np.unique(cuts[cuts > 0]):
        table, counts = level.where(cuts == cut)
        left, right = (known[side.shape[1]] for side in (table[:, :cut], table[:, cut:]))
        parts.append(
            (
                left.where(RowFinder(left.table).find(table[:, :cut])),
                right.where(RowFinder(right.table).find(table[:, cut:])),
                counts,
            )
        )
    return parts


def _why_none(best_confidence: float) -> str:
    if best_confidence:
        return (
            f"No rule reaches the minimum confidence; {int(best_confidence * 1000) / 1000:g} gives something."
        )
    return "No pattern has two events; lower the minimum support or count."
