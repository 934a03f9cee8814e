"""MDL cuts against Weka's, and against the paper's recursion written plainly."""

import math
from collections import Counter

import numpy as np
import pytest

import assay
from assay.splits.mdl import mdl_cuts

WEKA = {
    "iris": [[5.55, 6.15], [2.95, 3.35], [2.45, 4.75], [0.8, 1.75]],
    "diabetes": [[6.5], [99.5, 127.5, 154.5], [], [], [14.5, 121], [27.85], [0.5275], [28.5]],
}


def entropy(rows):
    shares = [count / len(rows) for count in Counter(label for _, label in rows).values()]
    return -sum(share * math.log2(share) for share in shares)


def plain_cuts(rows):
    places = [at for at in range(1, len(rows)) if rows[at - 1][0] < rows[at][0]]
    if not places:
        return []

    def mixed(at):
        return round(at * entropy(rows[:at]) + (len(rows) - at) * entropy(rows[at:]), 8)

    at = min(places, key=mixed)
    left, right = rows[:at], rows[at:]
    whole, low, high = (len({label for _, label in part}) * entropy(part) for part in (rows, left, right))
    delta = math.log2(3 ** len({label for _, label in rows}) - 2) - (whole - low - high)
    if len(rows) * entropy(rows) - mixed(at) <= math.log2(len(rows) - 1) + delta:
        return []
    return [*plain_cuts(left), (left[-1][0] + right[0][0]) / 2, *plain_cuts(right)]


def drawn(seed):
    random = np.random.default_rng(seed)
    classes = random.integers(0, random.integers(2, 10), 120).astype(float)
    return (classes * random.uniform(0, 3) + random.normal(size=120)).round(seed % 3), classes


@pytest.mark.parametrize("name", WEKA)
def test_cuts_equal_wekas(data, name):
    *columns, target = assay.read(data / f"classify/{name}.arff")
    classes = target.to_physical().to_numpy().astype(float)
    for column, expected in zip(columns, WEKA[name], strict=True):
        assert mdl_cuts(column.to_numpy().astype(float), classes).tolist() == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(24))
def test_cuts_equal_the_plain_recursion(seed):
    values, classes = drawn(seed)
    expected = plain_cuts(sorted(zip(values, classes, strict=True)))
    assert mdl_cuts(values, classes).tolist() == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(6))
def test_a_weight_counts_as_that_many_rows(seed):
    values, classes = drawn(seed)
    times = np.random.default_rng(seed).integers(0, 4, len(values))
    repeated = mdl_cuts(values.repeat(times), classes.repeat(times))
    assert mdl_cuts(values, classes, times.astype(float)).tolist() == repeated.tolist()


def test_gaps_are_left_out():
    values, classes = np.arange(40.0), np.repeat([0.0, 1.0], 20)
    values[19], classes[20] = np.nan, np.nan
    assert mdl_cuts(values, classes).tolist() == [19.5]
    assert mdl_cuts(values * np.nan, classes).tolist() == []
    assert mdl_cuts(values[:1], classes[:1]).tolist() == []
