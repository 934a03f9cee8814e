from collections import Counter

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from assay.data import Column, Kind
from assay.measures.impurity import GINI
from assay.splits.bins import MISSING, OTHER, Binning
from assay.splits.counts import cross_table, scan_thresholds
from assay.splits.tally import Tally
from assay.splits.thresholds import short_number

NUMBER = Column("x", Kind.NUMERIC)
finite = st.floats(allow_nan=False, allow_infinity=False)
columns = st.lists(
    st.one_of(finite, st.integers(0, 5).map(float), st.just(np.nan)), min_size=1, max_size=300
).map(np.array)


@pytest.mark.parametrize(
    ("low", "high", "cut"),
    [
        (1.9, 3.0, 2),
        (0.31, 0.47, 0.4),
        (-3, 8, 0),
        (48_211, 51_900, 50_000),
        (1.0000001, 1.0000002, 1.0000001),
        (-7.2, -6.9, -7),
    ],
)
def test_thresholds_are_short(low, high, cut):
    assert short_number(low, high) == cut


@given(finite, finite)
def test_a_threshold_lies_in_its_gap(low, high):
    assume(low < high)
    assert low <= short_number(low, high) < high


@given(columns)
def test_bins_agree_with_their_cuts(values):
    binning = Binning.of(NUMBER, Tally.of(values))
    expected = [MISSING if np.isnan(value) else sum(cut < value for cut in binning.cuts) for value in values]
    assert binning.codes(values).tolist() == expected
    assert binning.sizes.tolist() == [expected.count(code) for code in range(len(binning.sizes))]
    assert binning.sizes.all()


def test_a_common_value_gets_a_bin_of_its_own():
    values = np.concatenate([np.zeros(900), np.arange(100.0, 200)])
    binning = Binning.of(NUMBER, Tally.of(values))
    assert (binning.sole[0], binning.sizes[0]) == (0, 900)
    assert len(binning.sizes) > 10


def test_the_rarest_of_very_many_levels_share_a_bin():
    values = np.concatenate([np.arange(300.0), np.arange(46.0, 300), [np.nan]])
    binning = Binning.of(Column("x", Kind.NOMINAL, levels=tuple(map(str, range(300)))), Tally.of(values))
    assert binning.codes(values)[[0, 45, 46, 299, -1]].tolist() == [OTHER, OTHER, 0, 253, MISSING]


@given(st.lists(st.integers(-20, 20), min_size=1), st.floats(0, 1))
def test_quantiles_agree_with_numpy(values, share):
    assert Tally.of(np.array(values, float)).quantile(share) == pytest.approx(
        np.quantile(values, share), abs=1e-9
    )


def test_cross_table_counts_pairs():
    left, right = np.random.default_rng(0).integers(0, 5, (2, 200), np.uint8)
    pairs = Counter(zip(left.tolist(), right.tolist(), strict=True))
    assert cross_table(left, right, 4, 3).tolist() == [[pairs[a, b] for b in range(3)] for a in range(4)]


def test_w21_gini_at_each_midpoint():
    income = np.array([125.0, 100, 70, 120, 95, 60, 220, 85, 75, 90])
    labels = np.array([0, 0, 0, 0, 1, 0, 0, 1, 0, 1])[income.argsort()]
    scores = scan_thresholds(np.sort(income), labels, 2, GINI)
    assert scores.round(3).tolist() == [0.4, 0.375, 0.343, 0.417, 0.4, 0.3, 0.343, 0.375, 0.4]


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 2)), min_size=2))
def test_the_scan_equals_scoring_each_cut_alone(rows):
    values, labels = map(np.array, zip(*sorted(rows), strict=True))

    def mixed(part):
        return len(part) * (1 - sum((count / len(part)) ** 2 for count in Counter(part).values()))

    expected = [
        (mixed(labels[:cut]) + mixed(labels[cut:])) / len(rows) if values[cut - 1] < values[cut] else np.inf
        for cut in range(1, len(rows))
    ]
    assert scan_thresholds(values.astype(float), labels, 3, GINI).tolist() == pytest.approx(expected)
