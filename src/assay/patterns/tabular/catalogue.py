"""Every condition that a search may use, with its rows as a bitset."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from assay._runtime.arrays import Ints, Mask, Words
from assay._runtime.bitsets import pack, word_count
from assay._runtime.blocks import run_blocks
from assay.conditions import Condition, Rule
from assay.conditions.condition import Operator
from assay.conditions.contains import Contains, in_own_terms
from assay.data.prose import Prose, Word
from assay.patterns.tabular.counting import bin_bitsets, count_with
from assay.splits.bins import MISSING, Binning, Bins

SMALLEST_GROUP = 5
LEVEL, AT_MOST, OVER, ABSENT, PRESENT = range(5)
# Cuts are tried at these numbers of equal parts, as finely as the budget allows.
_RESOLUTIONS = (12, 6, 3, 2)


@dataclass(frozen=True, eq=False)
class Catalogue:
    """Entry 0 is all rows. Entries 1 to `len(self)` are conditions, and `outcomes` follow them.

    A condition is a `column` of the bins, an `operator` and a bin `code`. Cuts of one column in one
    direction share a `family`; any other condition is a family by itself.
    """

    bins: Bins
    bits: Words
    column: Ints
    operator: Ints
    code: Ints
    family: Ints
    sizes: Ints
    outcomes: Ints
    usable: Ints
    n_jobs: int | None

    @classmethod
    def of(
        cls,
        bins: Bins,
        outcomes: Sequence[Mask] = (),
        n_jobs: int | None = None,
        smallest: int = SMALLEST_GROUP,
    ) -> "Catalogue":
        """The conditions on every column of `bins`. None is chosen by looking at an outcome."""
        rows = bins.codes.shape[1]
        entries = [
            [*_entries(binning, (codes == MISSING).any(), smallest)]
            for binning, codes in zip(bins.binnings, bins.codes, strict=True)
        ]
        starts = np.cumsum([1, *map(len, entries)])
        bits = np.empty((starts[-1] + len(outcomes), word_count(rows)), np.uint64)
        for position, mask in zip(
            [0, *range(starts[-1], len(bits))], [np.ones(rows, np.bool_), *outcomes], strict=True
        ):
            bits[position] = pack(mask)

        def fill(position: int) -> None:
            _fill(
                bits[starts[position] : starts[position + 1]],
                entries[position],
                bin_bitsets(bins.codes[position]),
                bits[0],
            )

        run_blocks(fill, range(len(entries)), n_jobs=n_jobs)
        table = [
            (-1, PRESENT, 0),
            *((position, *entry) for position, some in enumerate(entries) for entry in some),
        ]
        column, operator, code = np.array(table, np.int64).T
        is_cut = (operator == AT_MOST) | (operator == OVER)
        family = np.unique((column * 5 + operator) * 256 + np.where(is_cut, 0, code), return_inverse=True)[1]
        sizes = count_with(bits, np.arange(len(bits))[:, None], np.zeros(1, np.int64), n_jobs)[:, 0]
        usable = _distinct(bits, sizes, len(table), is_cut | _lacking(bins, column, code), smallest)
        return cls(
            bins,
            bits,
            column,
            operator,
            code,
            family,
            sizes,
            np.arange(len(table), len(bits)),
            usable,
            n_jobs,
        )

    def __len__(self) -> int:
        return len(self.usable)

    @property
    def rows(self) -> int:
        """The number of rows."""
        return int(self.sizes[0])

    def count(self, rules: Ints, candidates: Ints) -> Ints:
        """The rows that meet each rule and each candidate."""
        return count_with(self.bits, rules, candidates, self.n_jobs)

    def coarse(self, most: int) -> Ints:
        """Up to about `most` conditions: every level and gap, and evenly spread cuts."""
        for parts in _RESOLUTIONS:
            wanted = np.zeros((len(self.bins.binnings), 256), np.bool_)
            for position, binning in enumerate(self.bins.binnings):
                wanted[position, binning.spread_cuts(parts) if binning.ordered else slice(None)] = True
            cut = np.isin(self.operator[self.usable], (AT_MOST, OVER))
            chosen = self.usable[~cut | wanted[self.column[self.usable], self.code[self.usable]]]
            # Small levels give way before cuts grow too coarse.
            if np.count_nonzero(self.sizes[chosen] > self.rows / 50) <= most:
                break
        return chosen

    def ladders(self, columns: Ints) -> Ints:
        """Cuts that follow the slope of each ordered one of `columns`: even steps, and the tails."""
        cuts = np.flatnonzero((self.operator == AT_MOST) & np.isin(self.column, columns))
        wanted = np.zeros((len(self.bins.binnings), 256), np.bool_)
        for position in np.unique(self.column[cuts]):
            binning = self.bins.binnings[position]
            wanted[position, [*binning.spread_cuts(10), *binning.spread_cuts(50)[[0, -1]]]] = True
        return np.extract(wanted[self.column[cuts], self.code[cuts]], cuts)

    def rule_counts(self, *, ranges: bool, flags: int = 0) -> list[int]:
        """The number of rules of one, two and three conditions. With `ranges`, two may share a column.

        `flags` more columns of yes and no are counted, which a screen kept out of the catalogue.
        """
        counts = [1, 0, 0, 0]
        by_operator = np.zeros((len(self.bins.binnings), 5), np.int64)
        np.add.at(by_operator, (self.column[self.usable], self.operator[self.usable]), 1)
        for own in [*by_operator.tolist(), *[[2, 0, 0, 0, 0]] * flags]:
            ways = [1, sum(own), own[AT_MOST] * own[OVER] * ranges, 0]
            counts = [
                sum(ways[used] * counts[length - used] for used in range(length + 1)) for length in range(4)
            ]
        return counts[1:]

    def without_lacking(self) -> "Catalogue":
        """The catalogue less the tests that a word is absent, which describe a group by the others."""
        return replace(self, usable=self.usable[~_lacking(self.bins, self.column, self.code)[self.usable]])

    def kin(self, condition: int) -> Ints:
        """The conditions that differ from this one only in where they cut."""
        return np.extract(self.family[self.usable] == self.family[condition], self.usable)

    def rule(self, conditions: Ints) -> Rule:
        """The rule that some entries make."""
        return Rule(tuple(self.condition(int(index)) for index in conditions if index))

    def condition(self, index: int) -> Condition:
        """An entry in the column's own terms. A cut that leaves one value on its side names that value."""
        binning, operator, code = (
            self.bins.binnings[self.column[index]],
            self.operator[index],
            int(self.code[index]),
        )
        column = binning.column
        if operator in (ABSENT, PRESENT):
            gap: Operator = "missing" if operator == ABSENT else "present"
            return Contains(Prose.of(column), gap) if isinstance(column, Prose) else Condition(column, gap)
        side = {
            LEVEL: binning.sole[code : code + 1],
            AT_MOST: binning.sole[: code + 1],
            OVER: binning.sole[code + 1 :],
        }[operator]
        if len(side) == 1 and not np.isnan(side[0]):
            return in_own_terms(Condition(column, "in", (column.to_value(side[0]),)))
        threshold = column.to_value((binning.cuts if column.continuous else binning.sole)[code])
        return Condition(column, "<=" if operator == AT_MOST else ">", (threshold,))


def _entries(binning: Binning, has_gaps: bool, smallest: int) -> Iterator[tuple[int, int]]:
    if binning.ordered:
        yield from (
            (operator, code) for operator in (AT_MOST, OVER) for code in range(len(binning.sizes) - 1)
        )
    if binning.column.categorical:
        inner = range(1, len(binning.sizes) - 1) if binning.ordered else range(len(binning.sizes))
        yield from ((LEVEL, code) for code in inner if binning.sizes[code] >= smallest)
    if has_gaps:
        yield from ((ABSENT, 0), (PRESENT, 0))


def _fill(out: Words, entries: list[tuple[int, int]], by_bin: Words, everything: Words) -> None:
    present = everything & ~by_bin[MISSING]
    cuts = sum(operator == AT_MOST for operator, _ in entries)
    for code in range(cuts):
        out[code] = by_bin[code] | out[code - 1] if code else by_bin[code]
    np.bitwise_xor(out[:cuts], present, out=out[cuts : 2 * cuts])
    for position, (operator, code) in enumerate(entries[2 * cuts :], 2 * cuts):
        out[position] = (
            by_bin[code] if operator == LEVEL else by_bin[MISSING] if operator == ABSENT else present
        )


def _lacking(bins: Bins, column: Ints, code: Ints) -> Mask:
    """Which entries test that a word is absent."""
    is_word = np.array([*(isinstance(one.column, Word) for one in bins.binnings), False])
    return np.asarray(is_word[column] & (code == 0))


def _distinct(bits: Words, sizes: Ints, entries: int, is_oblique: Mask, smallest: int) -> Ints:
    """The conditions with enough rows on both sides, and one of any that select the same rows."""
    testable = np.flatnonzero((sizes[:entries] >= smallest) & (sizes[:entries] <= sizes[0] - smallest))
    first: dict[tuple[int, int], int] = {}
    rivals = np.bincount(sizes[testable]) if len(testable) else sizes
    # A named level reads better than a cut, or the lack of a word, that happens to select the same rows.
    for index in testable[np.argsort(is_oblique[testable], kind="stable")].tolist():
        size = int(sizes[index])
        first.setdefault((size, hash(bits[index].tobytes()) if rivals[size] > 1 else 0), index)
    return np.array(sorted(first.values()), np.int64)
