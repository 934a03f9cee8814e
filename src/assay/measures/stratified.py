"""The exact test of several 2 x 2 tables at once (Birch, 1964): the tail of a sum of hypergeometrics.

The sum's distribution is a convolution. It is computed with each term tilted by an odds ratio that
moves the mean to the observed total, so only a narrow window of each matters and nothing underflows.
"""

import math
from typing import NamedTuple

import numpy as np

from assay._runtime.arrays import Floats, Int32s
from assay._runtime.steps import kernel_loop, kernel_step, widened
from assay.measures.significance import log_hypergeometric

_NEGLIGIBLE = 1e-18
_LARGEST_TILT = 64.0


class Tables(NamedTuple):
    """A row for each test and a column for each stratum: hits among `rows` rows of a larger whole."""

    hits: Int32s
    rows: Int32s
    all_hits: Int32s
    all_rows: Int32s


def mantel_haenszel_z(tables: Tables) -> Floats:
    """For each test, how many standard deviations its hits lie above their expectation."""
    scores = np.zeros(len(tables.hits))
    _score_all(tables, scores)
    return scores


def log_stratified_fisher(tables: Tables) -> Floats:
    """For each test, the log of the chance of as many hits or more."""
    logs = np.zeros(len(tables.hits))
    most = np.minimum(tables.rows, tables.all_hits).sum(axis=1).max(initial=0)
    _test_all(tables, np.empty((3, most + 1)), logs)
    return logs


@kernel_loop
def _score_all(tables: Tables, scores: Floats) -> None:
    for test in range(len(scores)):
        excess = variance = 0.0
        for stratum in range(tables.hits.shape[1]):
            rows, whole = float(tables.rows[test, stratum]), float(tables.all_rows[test, stratum])
            if 0 < rows < whole:
                rate = tables.all_hits[test, stratum] / whole
                excess += tables.hits[test, stratum] - rows * rate
                variance += rows * rate * (1 - rate) * (whole - rows) / (whole - 1)
        scores[test] = excess / math.sqrt(variance) if variance > 0 else 0.0


@kernel_loop
def _test_all(tables: Tables, scratch: Floats, logs: Floats) -> None:
    for test in range(len(logs)):
        observed = 0
        for hits in tables.hits[test]:
            observed += hits
        tilt = _find_tilt(tables, test, observed, scratch[2])
        logs[test] = min(0.0, _log_tail(tables, test, observed, tilt, scratch))


@kernel_step
def _find_tilt(tables: Tables, test: int, observed: int, weights: Floats) -> float:
    """A log odds ratio, 0 or more, under which the observed total is typical: Newton's method, damped."""
    tilt = 0.0
    while tilt < _LARGEST_TILT:
        mean = variance = 0.0
        for stratum in range(tables.hits.shape[1]):
            low, width, _ = _window(tables, test, stratum, math.exp(tilt), weights)
            first = second = 0.0
            for place in range(width):
                first, second = first + place * weights[place], second + place * place * weights[place]
            mean, variance = mean + low + first, variance + max(0.0, second - first * first)
        if observed - mean < 0.5 + math.sqrt(variance):
            break
        tilt += min(1.0, math.log1p((observed - mean) / variance))
    return tilt


@kernel_loop
def _window(tables: Tables, test: int, stratum: int, odds: float, weights: Floats) -> tuple[int, int, int]:
    """Write a stratum's tilted distribution where it matters. Return its lowest count, width and mode."""
    rows, hits, whole = _margins(tables, test, stratum)
    slack = whole - rows - hits
    least, most = max(0, -slack), min(rows, hits)
    low, mode = least, most
    while low < mode:
        middle = (low + mode) // 2
        low, mode = (middle + 1, mode) if odds * _rise(middle, rows, hits, slack) > 1 else (low, middle)
    weight = 1.0
    while low > least and weight > _NEGLIGIBLE:
        low -= 1
        weight /= odds * _rise(low, rows, hits, slack)
    width, total = 0, 0.0
    while low + width <= most and (low + width <= mode or weight > _NEGLIGIBLE):
        weights[width], total = weight, total + weight
        weight *= odds * _rise(low + width, rows, hits, slack)
        width += 1
    for place in range(width):
        weights[place] /= total
    return int(low), width, int(mode)


@kernel_step
def _margins(tables: Tables, test: int, stratum: int) -> tuple[int, int, int]:
    at = test, stratum
    return widened(tables.rows[at]), widened(tables.all_hits[at]), widened(tables.all_rows[at])


@kernel_step
def _rise(count: int, rows: int, hits: int, slack: int) -> float:
    """The hypergeometric chance of `count + 1` over that of `count`."""
    return float(rows - count) * (hits - count) / ((count + 1.0) * (slack + count + 1.0))


@kernel_step
def _log_tail(tables: Tables, test: int, observed: int, tilt: float, scratch: Floats) -> float:
    total, spare, weights = scratch[0], scratch[1], scratch[2]
    total[0], least, length, log_scale = 1.0, 0, 1, 0.0
    for stratum in range(tables.hits.shape[1]):
        low, width, mode = _window(tables, test, stratum, math.exp(tilt), weights)
        rows, hits, whole = _margins(tables, test, stratum)
        log_scale += log_hypergeometric(mode, rows, hits, whole)
        log_scale += mode * tilt - math.log(weights[mode - low])
        dropped, length = _convolve(total[:length], weights[:width], spare)
        for place in range(length):
            total[place] = spare[dropped + place]
        least += low + dropped
    tail = _NEGLIGIBLE
    for place in range(max(0, observed - least), length):
        tail += total[place] * math.exp(-tilt * (least + place - observed))
    return log_scale - tilt * observed + math.log(tail)


@kernel_step
def _convolve(total: Floats, weights: Floats, spare: Floats) -> tuple[int, int]:
    """Write the sum's distribution into `spare`. Return the start and length of the part that matters."""
    start, stop = 0, len(total) + len(weights) - 1
    for place in range(stop):
        spare[place] = 0.0
    for shift in range(len(weights)):
        shifted, weight = spare[shift:], weights[shift]
        for place in range(len(total)):
            shifted[place] += weight * total[place]
    while spare[start] < _NEGLIGIBLE:
        start += 1
    while spare[stop - 1] < _NEGLIGIBLE:
        stop -= 1
    return start, stop - start
