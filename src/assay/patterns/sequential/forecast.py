"""Estimates how many patterns a search will meet, by stochastic enumeration (Rubinstein, 2013).

It walks down the search tree with a small random sample of each level. The estimate is unbiased, so
it is seldom many times too high.
"""

from typing import NamedTuple

import numpy as np

from assay._runtime.arrays import Int32s
from assay._runtime.ragged import Codes
from assay.patterns.sequential import prefixspan
from assay.patterns.sequential.prefixspan import FIRST, LAST, WAITING, WRITTEN, Places, Query, Stack

_SAMPLE = 64


class _Sampled(NamedTuple):
    """A pattern's projection, and how many patterns of its level it stands for."""

    weight: float
    ends: Codes
    deadlines: Codes


def forecast(places: Places, query: Query, stack: Stack, out: Int32s, enough: float) -> float:
    """About how many patterns grow from those waiting on `stack`. It stops counting past `enough`."""
    random, total, length = np.random.default_rng(0), 0.0, 1
    level = _some_waiting(stack, 1.0, _SAMPLE, random)
    while level and total <= enough and length <= query.max_length:
        weights = np.array([pattern.weight for pattern in level])
        total, length, children = total + weights.sum(), length + 1, []
        for place in random.choice(len(level), _SAMPLE, p=weights / weights.sum()):
            _grow_once(places, query, stack, level[place], out)
            children += _some_waiting(stack, weights.sum() / _SAMPLE, 2, random)
        level = children
    return total


def _some_waiting(stack: Stack, weight: float, most: int, random: np.random.Generator) -> list[_Sampled]:
    waiting = stack.registers[WAITING]
    chosen = stack.waiting[random.permutation(waiting)[:most]]
    spans = [slice(pattern[FIRST], pattern[LAST]) for pattern in chosen]
    return [
        _Sampled(weight * waiting / len(spans), stack.ends[span].copy(), stack.deadlines[span].copy())
        for span in spans
    ]


def _grow_once(places: Places, query: Query, stack: Stack, pattern: _Sampled, out: Int32s) -> None:
    matches = len(pattern.ends)
    stack.ends[:matches], stack.deadlines[:matches] = pattern.ends, pattern.deadlines
    stack.waiting[0] = 0, 0, 1, 0, matches
    stack.registers[WAITING], stack.registers[WRITTEN] = 1, 0
    # There is room for one record only, so the search pauses after this pattern.
    prefixspan.advance(places, query._replace(max_length=3), stack, out[:3])
