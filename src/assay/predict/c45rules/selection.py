"""Choosing each class's rules by description length (Quinlan, 1995)."""

import math
from typing import NamedTuple

import numpy as np

from assay._runtime.arrays import Floats, Ints, Mask, Words
from assay._runtime.steps import kernel_loop
from assay.measures.coding import THEORY_WEIGHT, exception_bits, rule_bits
from assay.predict.c45rules.coverage import Rows, count_to_two, weigh
from assay.predict.c45rules.simplifying import Candidate

_BALANCE = 0.5
_TOLERANCE = 1e-7


class Subset(NamedTuple):
    """The rules chosen for one class, best first, and the bits that describe them and their exceptions."""

    bits: float
    rules: list[Candidate]


class _Class(NamedTuple):
    """The rows of one class against the others, and the bits that name the class of a row put wrongly."""

    everyone: Words
    own: Words
    weights: Floats
    naming: float


def best_subset(candidates: list[Candidate], rows: Rows, possible: int) -> Subset:
    """The rules of one class with the least description length, given the number of `possible` tests.

    The search starts twice: from no rule, and from those left once each that does not pay is removed.
    """
    rules = sorted(candidates, key=lambda one: round(one.error, 12))
    covers = np.array([one.covers for one in rules])
    prices = THEORY_WEIGHT * np.array([rule_bits(float(len(one.tests)), float(possible)) for one in rules])
    naming = math.log2(max(len(rows.of_class) - 1, 1))
    side = _Class(rows.everyone, rows.of_class[rules[0].label], rows.weights, naming)
    starts = np.zeros(len(rules), np.bool_), _thinned(covers, prices, side)
    bits, chosen = min(
        (_climb(start, covers, prices, side) for start in starts), key=lambda end: round(end[0], 6)
    )
    return Subset(bits, [rules[at] for at in np.flatnonzero(chosen)])


def _thinned(covers: Words, prices: Floats, side: _Class) -> Mask:
    """Which rules save their price, each tried without it, from the last to the first."""
    earlier, later = np.bitwise_or.accumulate(covers), np.zeros_like(side.own)
    chosen, totals = np.zeros(len(covers), np.bool_), _weights_of(side.everyone, side)
    bits = _exceptions(*_weights_of(earlier[-1], side), *totals, side.naming)
    for at in reversed(range(len(covers))):
        without = _exceptions(
            *_weights_of(earlier[at - 1] | later if at else later, side), *totals, side.naming
        )
        if without > bits + prices[at] + _TOLERANCE:
            chosen[at], later = True, later | covers[at]
        else:
            bits = without
    return chosen


def _weights_of(members: Words, side: _Class) -> tuple[float, float]:
    return weigh(members, members, side.weights), weigh(members, side.own, side.weights)


def _climb(chosen: Mask, covers: Words, prices: Floats, side: _Class) -> tuple[float, Mask]:
    """Add or remove the one rule that saves the most bits, until none saves any."""
    lengths, room = np.empty(len(covers)), np.empty((4, len(side.own)), np.uint64)
    while True:
        bits = _switch_each(covers, chosen, np.flatnonzero(chosen), side, room, lengths)
        savings = bits - lengths + np.where(chosen, prices, -prices)
        if savings.max() <= 2 * _TOLERANCE * max(bits, 1):
            return bits + prices[chosen].sum(), chosen
        chosen[np.argmax(savings >= savings.max() - _TOLERANCE)] ^= True


@kernel_loop
def _switch_each(
    covers: Words, chosen: Mask, listed: Ints, side: _Class, room: Words, lengths: Floats
) -> float:
    """The bits for the exceptions of the chosen rules; and in `lengths`, with each rule switched."""
    everyone, own, weights, naming = side
    count_to_two(covers, listed, np.uint64(0), room[0], room[1], everyone)
    for word in range(len(own)):
        room[2, word], room[3, word] = room[0, word] & own[word], room[1, word] & own[word]
    total, positives = weigh(everyone, everyone, weights), weigh(own, own, weights)
    covered, right = total - weigh(room[0], everyone, weights), positives - weigh(room[0], own, weights)
    for rule in range(len(covers)):
        # A new rule takes the rows that none covers. A removed one gives up those that it alone covers.
        part, sign = (1, -1.0) if chosen[rule] else (0, 1.0)
        now_covered = covered + sign * weigh(covers[rule], room[part], weights)
        now_right = right + sign * weigh(covers[rule], room[2 + part], weights)
        lengths[rule] = _exceptions(now_covered, now_right, total, positives, naming)
    return _exceptions(covered, right, total, positives, naming)


@kernel_loop
def _exceptions(covered: float, right: float, total: float, positives: float, naming: float) -> float:
    wrong, missed = covered - right, positives - right
    return exception_bits(covered, total - covered, wrong, missed, _BALANCE) + naming * (wrong + missed)
