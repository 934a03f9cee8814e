"""Putting the rules of all classes in one list."""

import numpy as np

from assay._runtime.arrays import Words
from assay.predict.c45rules.coverage import Rows, weigh
from assay.predict.c45rules.selection import Subset
from assay.predict.c45rules.simplifying import Candidate

_TOLERANCE = 1e-9


def in_order(subsets: list[Subset]) -> list[Candidate]:
    """The rules class by class, starting with the class that takes the fewest bits."""
    return [rule for subset in sorted(subsets, key=lambda one: round(one.bits, 6)) for rule in subset.rules]


def decided(rules: list[Candidate], rows: Rows) -> Words:
    """The rows that each rule is the first to cover, and then those that none covers."""
    covers = np.array([*(rule.covers for rule in rules), rows.everyone])
    covers[1:] &= ~np.bitwise_or.accumulate(covers[:-1])
    return covers


def without_idle(rules: list[Candidate], rows: Rows) -> list[Candidate]:
    """Drop each rule, from the last up, whose rows the rules below and the default would get as right."""
    while True:
        firsts = decided(rules, rows)
        default = np.lexsort((-rows.counts(rows.everyone), -rows.counts(firsts[-1])))[0]
        right_below, kept = rows.of_class[default], []
        for rule, first in zip(rules[::-1], firsts[-2::-1], strict=True):
            own = rows.of_class[rule.label]
            if weigh(first, own, rows.weights) > weigh(first, right_below, rows.weights) + _TOLERANCE:
                right_below = right_below & ~rule.covers | own & rule.covers
                kept.append(rule)
        if len(kept) == len(rules):
            return rules
        rules = kept[::-1]
