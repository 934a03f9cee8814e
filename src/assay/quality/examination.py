"""One column, examined: its repairs, its encoded values, its summary, its bins and its problems."""

from dataclasses import replace

import numpy as np
import polars as pl

from assay._runtime.arrays import Floats, Ints, Mask
from assay._runtime.words import counted, listed, percent, quoted
from assay.conditions.condition import spell
from assay.data import kinds, spellings
from assay.data.column import Column
from assay.data.notes import Change, Problem, option
from assay.quality import extremes
from assay.quality.placeholders import find_placeholders
from assay.quality.summary import Summary, summarise
from assay.splits.bins import Binning
from assay.splits.tally import Tally

_LOPSIDED = 0.95


class Examination:
    """Examines a column on construction, writing its encoded values into `out`.

    With `repair`, clear placeholders become missing and variants in case or spacing become one level.
    """

    def __init__(
        self, column: Column, cells: pl.Series, out: Floats, row_numbers: Ints, *, repair: bool
    ) -> None:
        self.column, self.values, self._row_numbers = column, out, row_numbers
        self.changes: list[Change] = []
        self.problems: list[Problem] = []
        # A problem lists only its first rows; these are all of them, by position.
        self.flagged: list[tuple[str, Ints]] = []
        self._name = quoted(column.name)
        out[:] = column.encode(cells)
        if not (column.categorical or column.continuous):
            self.summary = Summary(column, cells.null_count(), cells.drop_nulls().n_unique())
            self.binning = Binning.of(column, Tally(np.zeros(1), np.array([cells.count()])))
            return
        tally = Tally.of_codes(out) if column.categorical else Tally.of(out)
        if repair and column.categorical and column.parsing.storage == "string":
            tally = self._merge_spellings(tally, cells)
        if repair and len(tally):
            tally = self._remove_placeholders(tally)
        usual = self._check_range(tally) if column.continuous else slice(None)
        self._check_balance(tally)
        self.summary = summarise(self.column, tally, len(out), usual)
        self.binning = Binning.of(self.column, tally)

    def _merge_spellings(self, tally: Tally, cells: pl.Series) -> Tally:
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
            self._report(
                "spelling",
                text,
                "Correct them if they mean the same.",
                cells.cast(pl.String).is_in(list(likely)).fill_null(False).to_numpy(),
            )
        if not clear:
            return tally
        text = f"{self._name} spells one value in several ways: {_pairs(clear)}."
        remedy = f"They are counted as one; {option('--as-is', column.name)} keeps them apart."
        self._report(
            "spelling", text, remedy, cells.cast(pl.String).is_in(list(clear)).fill_null(False).to_numpy()
        )
        self.changes.append(
            Change(
                f"Counted variants in case or spacing as one value in {{columns}}: {_pairs(clear, 2)}.",
                (column.name,),
            )
        )
        levels = [str(level) for level in column.levels if level not in clear]
        kind, reason, ordered = kinds.kind_of_levels(levels)
        column = replace(column, levels=tuple(levels), spellings=tuple(clear.items()))
        self.column = (
            column
            if column.reason == kinds.ASKED
            else replace(column, kind=kind, reason=reason, levels=ordered)
        )
        self.values[:] = self.column.encode(cells)
        return Tally.of_codes(self.values)

    def _remove_placeholders(self, tally: Tally) -> Tally:
        column = self.column
        clear, suspects = find_placeholders(column, tally)
        for number in suspects:
            value, holes = spell(column.to_value(number)), self.values == number
            if column.categorical:
                text = (
                    f"{self._name} is {quoted(value)} in {counted(holes.sum(), 'row')}, "
                    "which may mean missing."
                )
            else:
                doubt = ", unless it means none" if number == 0 else ""
                text = (
                    f"{self._name} is {value} in {counted(holes.sum(), 'row')}, "
                    f"apart from all its other values; this looks like a missing value{doubt}."
                )
            remedy = (
                "It is kept as a value. If it means missing, "
                f"give {option('--missing', f'{column.name}={column.to_value(number)}')}."
            )
            self._report("unknown_label" if column.categorical else "placeholder", text, remedy, holes)
        if not clear:
            return tally
        self.column = replace(column, placeholders=tuple(column.to_value(number) for number in clear))
        values, holes = listed(map(spell, self.column.placeholders), joint="or"), np.isin(self.values, clear)
        text = (
            f"{self._name} holds {values} as a placeholder for a missing value in "
            f"{counted(holes.sum(), 'row')}."
        )
        self._report(
            "placeholder",
            text,
            f"It is counted as missing; {option('--as-is', column.name)} keeps it as a value.",
            holes,
        )
        self.changes.append(
            Change(f"Counted the placeholder {values} as missing in {{columns}}.", (column.name,))
        )
        self.values[holes] = np.nan
        return tally.only(~np.isin(tally.values, clear))

    def _check_range(self, tally: Tally) -> slice:
        usual = extremes.usual_range(tally)
        told = np.zeros(len(tally), np.bool_)
        if bounds := extremes.impossible_range(self.column, tally):
            told = (tally.values < bounds[0]) | (tally.values > bounds[1])
            self._report_values("impossible", tally.only(told), "that it should not be able to have")
        far = ~told
        far[usual] = False
        if far.any():
            low, high = (spell(self.column.to_value(number)) for number in tally.values[usual][[0, -1]])
            self._report_values(
                "extreme", tally.only(far), f"far from the rest, which run from {low} to {high}"
            )
        return usual

    def _report_values(self, kind: str, odd: Tally, why: str) -> None:
        shown = listed((spell(self.column.to_value(number)) for number in odd.values), most=4)
        text = f"{self._name} has {counted(odd.rows, 'value')} {why}: {shown}."
        self._report(
            kind, text, "Check against the source; no value was changed.", np.isin(self.values, odd.values)
        )

    def _check_balance(self, tally: Tally) -> None:
        if not len(tally):
            return
        share, value = (
            tally.counts.max() / tally.rows,
            spell(self.column.to_value(tally.values[tally.counts.argmax()])),
        )
        if len(tally) == 1 and tally.rows == len(self.values) > 1:
            self.problems.append(
                Problem(
                    "constant",
                    (self.column.name,),
                    f"{self._name} is {quoted(value)} in every row.",
                    "It can be left out.",
                )
            )
        elif self.column.categorical and _LOPSIDED <= share < 1:
            text = f"{self._name} is imbalanced: {percent(share)} of its values are {quoted(value)}."
            remedy = "As a target, judge it by ROC AUC or recall rather than accuracy."
            self.problems.append(Problem("imbalance", (self.column.name,), text, remedy))

    def _report(self, kind: str, text: str, remedy: str, rows: Mask) -> None:
        self.problems.append(Problem(kind, (self.column.name,), text, remedy).at(self._row_numbers[rows]))
        self.flagged.append((kind, np.flatnonzero(rows)))


def _pairs(variants: dict[str, str], most: int = 4) -> str:
    return listed((f"{quoted(variant)} for {quoted(usual)}" for variant, usual in variants.items()), most)
