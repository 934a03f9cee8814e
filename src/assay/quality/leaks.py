"""Columns that give the target away: by restating it, or by being filled in at all.

Strength alone is no proof, so each test asks for near-perfect agreement that chance cannot explain.
"""

import math

import numpy as np

from assay._runtime.arrays import Bytes, Floats
from assay._runtime.words import counted, quoted
from assay.measures.impurity import MISCLASSIFICATION
from assay.measures.significance import log_fisher
from assay.quality.restatements import rank_correlation
from assay.quality.target import Target
from assay.splits.bins import MISSING, Binning
from assay.splits.counts import cross_table, scan_thresholds

# Each is the share of the errors of always guessing the commonest value that may remain.
_DETERMINES, _RESTATES, _GIVES_AWAY = 0.01, 0.05, 0.05
_LOG_CHANCE = math.log(1e-8)
_SAME_ORDER = 0.995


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
        if reason := self._given_away(table[:MISSING].sum(axis=0), table.sum(axis=0)):
            return reason
        if filled.sum() < self.target.tally.rows / 2 or len(filled) < 2:
            return None
        if _restates(filled):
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

    def _given_away(self, filled: Floats, overall: Floats) -> str | None:
        """Whether the rows in which the column is filled in nearly all share one outcome."""
        rows, all_rows = int(filled.sum()), int(overall.sum())
        if rows in (0, all_rows):
            return None
        sides = [(int(filled.argmax()), True)]
        if self.numeric:
            # An amount that is mostly zero has two outcomes: that value, and any other.
            sides = [
                (code, same)
                for code in [int(overall.argmax())]
                if not np.isnan(self.binning.sole[code])
                for same in (True, False)
            ]
        for code, same in sides:
            hits, all_hits = (
                (int(filled[code]), int(overall[code]))
                if same
                else (rows - int(filled[code]), all_rows - int(overall[code]))
            )
            if (
                rows - hits <= _GIVES_AWAY * rows * (1 - all_hits / all_rows)
                and log_fisher(hits, rows, all_hits, all_rows) < _LOG_CHANCE
            ):
                outcome = self.target.outcome(float(self.binning.sole[code]))
                words = str(outcome) if same else f"{outcome.column.name} is not {outcome.predicate}"
                return (
                    f"its being filled in gives {self.name} away: "
                    f"{words} in {hits:,} of the {counted(rows, 'row')} that have it"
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
    """A cheap screen on the bins, before anything is sorted: most cells of the table are empty."""
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    return bool(
        expected[table == 0].sum() > 0.3 * table.sum()
        or _errors_left(table) < 0.5
        or (table.sum() - table.sum(axis=0).max()) < 0.05 * table.sum()
    )


def _separates(numbers: Floats, labels: Bytes) -> bool:
    """Whether the labels occupy separate stretches of the numbers."""
    order = np.argsort(numbers, kind="stable")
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
        return bool(errors <= _DETERMINES * sizes.min())
    changes = np.flatnonzero(np.diff(classes))
    return len(changes) == len(sizes) - 1 and bool((numbers[changes] < numbers[changes + 1]).all())
