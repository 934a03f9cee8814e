"""What the tally of a column tells: its repairs, its summary, its bins and its problems."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from assay._runtime.arrays import Floats, Mask
from assay._runtime.words import counted, listed, percent, quoted
from assay.conditions.condition import spell
from assay.data import kinds, spellings
from assay.data.column import Column
from assay.data.notes import Change, Problem, option
from assay.data.places import Places
from assay.quality import extremes
from assay.quality.placeholders import find_placeholders
from assay.quality.summary import summarise
from assay.splits.bins import Binning
from assay.splits.tally import Tally

_LOPSIDED = 0.95


@dataclass(frozen=True)
class Flag:
    """A problem with the cells that are one of `labels`, or whose values lie in one of `spans`.

    Its text is `words`, or else has the count of those cells, by the noun in the middle, between the others.
    """

    kind: str
    column: str
    words: tuple[str] | tuple[str, str, str]
    remedy: str
    labels: tuple[str, ...] = ()
    spans: tuple[tuple[float, float], ...] = ()

    def marks(self, cells: pl.Series, values: Floats) -> Mask:
        """Which cells have the problem. Their encoded `values` still hold any placeholders."""
        if self.labels:
            return cells.cast(pl.String).is_in(list(self.labels)).fill_null(False).to_numpy()
        return np.logical_or.reduce([(values >= low) & (values <= high) for low, high in self.spans])  # type: ignore[no-any-return]

    def problem(self, places: Places) -> Problem:
        """The problem, once its cells have been found."""
        before, *rest = self.words
        text = f"{before}{counted(places.size, rest[0])}{rest[1]}" if rest else before
        return places.of_problem(Problem(self.kind, (self.column,), text, self.remedy))


class Appraisal:
    """Appraises on construction a column of numbers, dates or categories, which has `rows` cells.

    With `repair`, clear placeholders become missing and variants in case or spacing become one level.
    """

    def __init__(self, column: Column, tally: Tally, rows: int, *, repair: bool) -> None:
        self.column, self._name = column, quoted(column.name)
        self.changes: list[Change] = []
        self.flags: list[Flag] = []
        if repair and column.categorical and column.parsing.storage == "string":
            tally = self._merge_spellings(tally)
        if repair and len(tally):
            tally = self._remove_placeholders(tally)
        usual = self._check_range(tally) if column.continuous else slice(None)
        self.tally, self.problems = tally, self._imbalance(tally, rows)
        self.summary = summarise(self.column, tally, rows, usual)
        self.binning = Binning.of(self.column, tally)

    def _merge_spellings(self, tally: Tally) -> Tally:
        column = self.column
        counts = {
            str(column.levels[int(code)]): int(count)
            for code, count in zip(tally.values, tally.counts, strict=True)
        }
        # A source that declares both a and A means two things.
        declared = column.reason == kinds.DECLARED
        clear = spellings.clear_variants(
            {label: count for label, count in counts.items() if len(label) > declared}
        )
        if likely := spellings.likely_variants(
            {label: count for label, count in counts.items() if label not in clear}
        ):
            text = f"{self._name} may spell one value in several ways: {_pairs(likely)}."
            remedy = "Correct them if they mean the same."
            self.flags.append(Flag("spelling", column.name, (text,), remedy, tuple(likely)))
        if not clear:
            return tally
        text = f"{self._name} spells one value in several ways: {_pairs(clear)}."
        remedy = f"They are counted as one; {option('--as-is', column.name)} keeps them apart."
        self.flags.append(Flag("spelling", column.name, (text,), remedy, tuple(clear)))
        wording = f"Counted variants in case or spacing as one value in {{columns}}: {_pairs(clear, 2)}."
        self.changes.append(Change(wording, (column.name,)))
        levels = [str(level) for level in column.levels if level not in clear]
        kind, reason, ordered = kinds.kind_of_levels(levels)
        column = replace(column, levels=tuple(levels), spellings=tuple(clear.items()))
        self.column = (
            column
            if column.reason == kinds.ASKED
            else replace(column, kind=kind, reason=reason, levels=ordered)
        )
        return Tally.of_counts(self.column.encode(pl.Series(list(counts))), tally.counts)

    def _remove_placeholders(self, tally: Tally) -> Tally:
        column = self.column
        clear, suspects = find_placeholders(column, tally)
        for number in suspects:
            self._suspect(number)
        if not clear:
            return tally
        self.column = replace(column, placeholders=tuple(column.to_value(number) for number in clear))
        values = listed(map(spell, self.column.placeholders), joint="or")
        words = (f"{self._name} holds {values} as a placeholder for a missing value in ", "row", ".")
        remedy = f"It is counted as missing; {option('--as-is', column.name)} keeps it as a value."
        self.flags.append(
            Flag("placeholder", column.name, words, remedy, spans=tuple(zip(clear, clear, strict=True)))
        )
        self.changes.append(
            Change(f"Counted the placeholder {values} as missing in {{columns}}.", (column.name,))
        )
        return tally.only(~np.isin(tally.values, clear))

    def _suspect(self, number: float) -> None:
        column = self.column
        value = spell(column.to_value(number))
        if column.categorical:
            kind, value, why = "unknown_label", quoted(value), ", which may mean missing."
        else:
            doubt = ", unless it means none" if number == 0 else ""
            kind, why = (
                "placeholder",
                f", apart from all its other values; this looks like a missing value{doubt}.",
            )
        remedy = (
            "It is kept as a value. If it means missing, "
            f"give {option('--missing', f'{column.name}={column.to_value(number)}')}."
        )
        words = (f"{self._name} is {value} in ", "row", why)
        self.flags.append(Flag(kind, column.name, words, remedy, spans=((number, number),)))

    def _check_range(self, tally: Tally) -> slice:
        usual = extremes.usual_range(tally)
        told = np.zeros(len(tally), np.bool_)
        if bounds := extremes.impossible_range(self.column, tally):
            told = (tally.values < bounds[0]) | (tally.values > bounds[1])
            self._flag_values("impossible", tally, told, "that it should not be able to have")
        far = ~told
        far[usual] = False
        if far.any():
            low, high = (spell(self.column.to_value(number)) for number in tally.values[usual][[0, -1]])
            self._flag_values("extreme", tally, far, f"far from the rest, which run from {low} to {high}")
        return usual

    def _flag_values(self, kind: str, tally: Tally, odd: Mask, why: str) -> None:
        shown = listed((spell(self.column.to_value(number)) for number in tally.values[odd]), most=4)
        runs = np.flatnonzero(np.diff(odd, prepend=False, append=False)).reshape(-1, 2)
        spans = tuple((float(tally.values[start]), float(tally.values[end - 1])) for start, end in runs)
        words = (f"{self._name} has ", "value", f" {why}: {shown}.")
        remedy = "Check against the source; no value was changed."
        self.flags.append(Flag(kind, self.column.name, words, remedy, spans=spans))

    def _imbalance(self, tally: Tally, rows: int) -> list[Problem]:
        if not len(tally):
            return []
        share, names = tally.counts.max() / tally.rows, (self.column.name,)
        value = quoted(spell(self.column.to_value(tally.values[tally.counts.argmax()])))
        if len(tally) == 1 and tally.rows == rows > 1:
            return [
                Problem("constant", names, f"{self._name} is {value} in every row.", "It can be left out.")
            ]
        text = f"{self._name} is imbalanced: {percent(share)} of its values are {value}."
        remedy = "As a target, judge it by ROC AUC or recall rather than accuracy."
        return [Problem("imbalance", names, text, remedy)] * bool(
            self.column.categorical and _LOPSIDED <= share < 1
        )


def _pairs(variants: dict[str, str], most: int = 4) -> str:
    return listed((f"{quoted(variant)} for {quoted(usual)}" for variant, usual in variants.items()), most)
