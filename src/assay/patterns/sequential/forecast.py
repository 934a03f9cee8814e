"""Estimates how many patterns a search will meet, by stochastic enumeration (Rubinstein, 2013).

It walks down the search tree with a small random sample of each level. The estimate is unbiased, so
it is seldom many times too high.
"""

from typing import NamedTuple

import numpy as np

from assay._runtime.arrays import Floats, Int32s
from assay._runtime.ragged import Codes
from assay.patterns.sequential import prefixspan
from assay.patterns.sequential.prefixspan import COUNT, FIRST, LAST, WAITING, WRITTEN, Places, Query, Stack

_SAMPLE = 400
# Far more grows from a common pattern than from a rare one, so it is sampled by this power of its count.
_PREFERENCE = 3


class _Sampled(NamedTuple):
    """A pattern's count and projection, and how many patterns of its level it stands for."""

    weight: float
    sequences: int
    ends: Codes
    deadlines: Codes


def forecast(places: Places, query: Query, stack: Stack, out: Int32s, enough: float) -> float:
    """About how many patterns grow from those waiting on `stack`. It stops counting past `enough`."""
    random, total, length = np.random.default_rng(0), float(stack.registers[WAITING]), 1
    level = _some_waiting(stack, 1.0, _SAMPLE, random)
    while level and total <= enough and length < query.max_length:
        weights, counts = np.array([pattern[:2] for pattern in level]).T
        children, length = [], length + 1
        for place, weight in _drawn(weights, counts, _SAMPLE, random):
            _grow_once(places, query, stack, level[place], out)
            total += weight * stack.registers[WAITING]
            children += _some_waiting(stack, weight, 3, random)
        level = children
    return total


def _drawn(
    weights: Floats, counts: Floats, draws: int, random: np.random.Generator
) -> list[tuple[int, float]]:
    """The places of a sample of patterns, each with the weight that keeps totals unbiased."""
    chances = weights * counts**_PREFERENCE
    chances /= chances.sum()
    times = random.multinomial(draws, chances)
    return [
        (place, weights[place] * times[place] / (draws * chances[place]))
        for place in np.flatnonzero(times).tolist()
    ]


def _some_waiting(stack: Stack, weight: float, draws: int, random: np.random.Generator) -> list[_Sampled]:
    waiting, sample = stack.waiting[: stack.registers[WAITING]], []
    if len(waiting):
        for place, share in _drawn(
            np.full(len(waiting), weight), waiting[:, COUNT].astype(float), draws, random
        ):
            matches = slice(waiting[place, FIRST], waiting[place, LAST])
            projection = stack.ends[matches].copy(), stack.deadlines[matches].copy()
            sample.append(_Sampled(share, waiting[place, COUNT], *projection))
    return sample


def _grow_once(places: Places, query: Query, stack: Stack, pattern: _Sampled, out: Int32s) -> None:
    matches = len(pattern.ends)
    stack.ends[:matches], stack.deadlines[:matches] = pattern.ends, pattern.deadlines
    stack.waiting[0] = 0, 0, 1, 0, matches
    stack.registers[WAITING], stack.registers[WRITTEN:] = 1, 0
    # There is room for one record only, so the search pauses after this pattern.
    prefixspan.advance(places, query._replace(max_length=3), stack, out[:3])
