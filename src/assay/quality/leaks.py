"""Columns that give the target away: by restating it, or by being filled in at all.

Strength alone is no proof, so each test asks for near-perfect agreement that chance cannot explain.
"""

import math
from dataclasses import replace

import numpy as np

from assay._runtime.arrays import Bytes, Floats
from assay._runtime.words import percent, quoted
from assay.conditions.condition import spell
from assay.data.names import words_of
from assay.measures.dependence import cramers_v
from assay.measures.impurity import MISCLASSIFICATION
from assay.measures.significance import log_fisher
from assay.quality.restatements import rank_correlation
from assay.quality.target import Target
from assay.splits.bins import MISSING, Binning
from assay.splits.counts import cross_table, scan_thresholds

# Each is the share of the errors of always guessing the commonest value that may remain.
_DETERMINES, _RESTATES, _GIVES_AWAY, _ABSOLUTE = 0.02, 0.05, 0.05, 0.005
_LOG_CHANCE = math.log(1e-8)
_SAME_ORDER = 0.998


class LeakTest:
    """Tests columns against one target, on the rows that have it."""

    def __init__(self, target: Target) -> None:
        self.target = target
        self.name = quoted(target.column.name)
        self.numeric = target.task == "numeric"
        self.binning = Binning.of(target.column, target.tally, None if self.numeric else MISSING)
        self.codes = self.binning.codes(target.values)

    def reason(self, binning: Binning, codes: Bytes, values: Floats) -> str | None:
        """Why the column is a leak, as the end of a sentence; None if it is not one."""
        table = cross_table(codes, self.codes, 256, len(self.binning.sizes))
        filled = table[: len(binning.sizes)]
        if reason := self._given_away(table, binning):
            return reason
        if filled.sum() < 20 or len(filled) < 2:
            return None
        if _restates(filled) or self._flags_a_class(binning, filled):
            return f"it restates {self.name}"
        both = ~(np.isnan(values) | np.isnan(self.target.values))
        if not _is_close(filled):
            return None
        if self.numeric and binning.column.continuous and len(filled) > 10:
            same = abs(rank_correlation(values, self.target.values)) >= _SAME_ORDER
            return f"it restates {self.name}: the two rank the rows alike" if same else None
        if self.numeric and _separates(self.target.values[both], codes[both]):
            return f"it restates {self.name}: its values are bands of it"
        if not self.numeric and binning.column.continuous and _separates(values[both], self.codes[both]):
            return f"it restates {self.name}: a cut in it separates the classes all but perfectly"
        return None

    def _flags_a_class(self, binning: Binning, filled: Floats) -> bool:
        """Whether a column is named after one of several classes, and marks just that class."""
        if self.numeric or len(filled) != 2:
            return False
        words = set(words_of(binning.column.name))
        labels = (set(words_of(spell(self.target.column.to_value(code)))) for code in self.binning.sole)
        named = (filled[:, position] for position, label in enumerate(labels) if label and label <= words)
        return any(_restates(np.column_stack([own, filled.sum(axis=1) - own])) for own in named)

    def _given_away(self, table: Floats, binning: Binning) -> str | None:
        """Whether one outcome goes with the column's being filled in, blank, or off its default value.

        A blank or a default is often an honest driver, so those must also mark most of a minority class.
        """
        overall, filled = table.sum(axis=0), table[:MISSING].sum(axis=0)
        if found := self._outcome_of(filled, overall, 0):
            return f"its being filled in gives {self.name} away: {found} that have it"
        if found := self._outcome_of(table[MISSING], overall, 0.5 if len(overall) == 2 else 0.95):
            return f"its being blank gives {self.name} away: {found} that lack it"
        usual = int(table[: max(1, len(binning.sizes))].sum(axis=1).argmax())
        is_default = (
            len(binning.sizes) > 2
            and table[usual].sum() > overall.sum() / 2
            and not np.isnan(binning.sole[usual])
        )
        if is_default and (
            found := self._outcome_of(
                filled - table[usual],
                overall,
                0.5 if binning.sole[usual] == 0 and binning.column.continuous else 0.8,
            )
        ):
            default = quoted(spell(binning.column.to_value(binning.sole[usual])))
            return f"its differing from {default} gives {self.name} away: {found} where it does"
        return None

    def _outcome_of(self, group: Floats, overall: Floats, coverage: float) -> str | None:
        """The outcome that nearly all of a group share, in words, if the group holds `coverage` of it."""
        rows, all_rows = int(group.sum()), int(overall.sum())
        code = int((overall if self.numeric else group).argmax())
        if rows in (0, all_rows) or np.isnan(self.binning.sole[code]):
            return None
        outcome = self.target.outcome(float(self.binning.sole[code]))
        sides = [(outcome, int(group[code]), int(overall[code]))]
        if self.numeric:
            # An amount that is mostly zero has two outcomes: that value, and any other.
            sides.append(
                (replace(outcome, operator="not in"), rows - int(group[code]), all_rows - int(overall[code]))
            )
        for side, hits, all_hits in sides:
            minority = 2 * all_hits < all_rows
            tolerance = _GIVES_AWAY if minority and not coverage else _ABSOLUTE
            pure = rows - hits <= tolerance * rows * (1 - all_hits / all_rows)
            if (
                pure
                and hits >= coverage * all_hits
                and (minority or not coverage)
                and log_fisher(hits, rows, all_hits, all_rows) < _LOG_CHANCE
            ):
                return (
                    f"{side} in {percent(all_hits / all_rows)} of all rows, but in {hits:,} of the {rows:,}"
                )
        return None


def _errors_left(table: Floats) -> float:
    """The share of guessing errors on the column class that remain once the row class is known."""
    sizes = table.sum(axis=1)
    guessing = table.sum() - table.sum(axis=0).max()
    # A level seen once predicts its own row only by hindsight.
    errors = (sizes - table.max(axis=1)).sum() + np.count_nonzero(sizes == 1) * guessing / table.sum()
    return float(errors / guessing) if guessing else 1.0


def _beats_chance(table: Floats) -> bool:
    commonest = table.sum(axis=0).argmax()
    other = table.argmax(axis=1) != commonest
    rows, all_rows = int(table[other].sum()), int(table.sum())
    log_p = log_fisher(
        rows - int(table[other, commonest].sum()), rows, all_rows - int(table[:, commonest].sum()), all_rows
    )
    # Any set of that many levels could have been the one that goes with the rarer classes.
    levels = np.count_nonzero(table.sum(axis=1))
    return log_p + min(levels * math.log(2), int(other.sum()) * math.log(levels)) < _LOG_CHANCE / 2


def _restates(table: Floats) -> bool:
    forward = _errors_left(table)
    return (forward <= _DETERMINES or max(forward, _errors_left(table.T)) <= _RESTATES) and _beats_chance(
        table
    )


def _is_close(table: Floats) -> bool:
    """A cheap screen before anything is sorted. A very rare class may hide inside one bin."""
    return cramers_v(table) > 0.6 or bool(table.sum(axis=0).max() > 0.95 * table.sum())


def _separates(numbers: Floats, labels: Bytes) -> bool:
    """Whether the labels occupy separate stretches of the numbers."""
    order = np.lexsort((labels, numbers))
    numbers, classes = numbers[order], np.unique(labels[order], return_inverse=True)[1]
    sizes = np.bincount(classes)
    if (
        len(sizes) < 2
        or math.lgamma(len(classes) + 1) - sum(map(math.lgamma, sizes + 1)) - math.lgamma(len(sizes) + 1)
        < -_LOG_CHANCE
    ):
        return False
    if len(sizes) == 2:
        errors = scan_thresholds(numbers, classes, 2, MISCLASSIFICATION).min() * len(classes)
        return bool(errors <= _DETERMINES / 2 * sizes.min())
    # Laid end to end in the order of their mean ranks, the labels would have to fall just so.
    by_rank = np.argsort(np.bincount(classes, np.arange(len(classes))) / sizes)
    misplaced = np.count_nonzero(classes != np.repeat(by_rank, sizes[by_rank]))
    # Equal numbers on both sides of a change were only put in order by the sort, so they count against it.
    changes = np.cumsum(sizes[by_rank])[:-1]
    tied = np.searchsorted(numbers, numbers[changes], "right") - np.searchsorted(numbers, numbers[changes])
    return bool(
        misplaced + (tied[numbers[changes] == numbers[changes - 1]] - 1).sum() / 4
        <= _DETERMINES * (len(classes) - sizes.max())
    )
