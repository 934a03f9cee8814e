"""The textbook's arithmetic, and the edges at which libraries get it wrong, through the public names."""

import numpy as np
import polars as pl
import pytest

import assay
from assay.prepare import Discretizer, Encoder, Imputer, Scaler, Smoother

PRICES = [4, 8, 9, 15, 21, 21, 24, 25, 26, 28, 29, 34]
SKEWED = [12, 15, 18, 20, 22, 25, 28, 30, 35, 40, 45, 100]
NINE = [8, 15, 22, 25, 31, 38, 44, 51, 67]


def through(step, values, y=None):
    return step.fit_transform(pl.DataFrame({"x": values}), y)["x"].to_list()


@pytest.mark.parametrize(
    ("strategy", "extra", "expected"),
    [("mean", [], 31.6), ("median", [], 30), ("mean", [200], 59.667), ("median", [200], 32.5)],
)
@pytest.mark.parametrize("written", [False, True])
def test_w1_imputing(strategy, extra, expected, written):
    known = [25, 30, None, 35, 40, None, 28, *extra]
    cells = ["?" if value is None else str(value) for value in known] if written else known
    filled = [expected if value is None else value for value in known]
    assert through(Imputer(strategy), cells) == pytest.approx(filled, abs=5e-4)


def test_w2_w3_smoothing():
    assert through(Smoother("means", depth=4), PRICES) == [9] * 4 + [22.75] * 4 + [29.25] * 4
    assert through(Smoother("medians", depth=4), PRICES)[:4] == [8.5] * 4
    assert through(Smoother("boundaries", depth=4), PRICES)[:4] == [4, 4, 4, 15]


def test_w4_w5_smoothing_with_a_far_value():
    assert through(Smoother("means", depth=4), SKEWED) == [16.25] * 4 + [26.25] * 4 + [55] * 4
    assert through(Smoother("boundaries", bins=3), SKEWED) == [
        12,
        12,
        20,
        20,
        22,
        22,
        30,
        30,
        35,
        35,
        35,
        100,
    ]
    assert through(Smoother("boundaries", depth=3), [0.1, 0.4, 0.7]) == [0.1, 0.1, 0.7]


def test_w6_min_max():
    assert through(Scaler("minmax"), SKEWED)[5] == pytest.approx(0.1477, abs=5e-5)


def test_w7_equal_width():
    step = Discretizer("equal_width", 3)
    assert through(step, NINE) == ["< 27.6667"] * 4 + ["[27.6667, 47.3333)"] * 3 + [">= 47.3333"] * 2
    assert step.cuts_["x"] == pytest.approx([27.667, 47.333], abs=5e-4)
    tenths = [value / 10 for value in range(11)]
    assert through(Discretizer("equal_width", 10, encode="ordinal"), tenths) == [*range(10), 9]


def test_w8_equal_frequency():
    assert through(Discretizer("equal_frequency", 3, encode="ordinal"), NINE) == [0, 0, 0, 1, 1, 1, 2, 2, 2]


@pytest.mark.parametrize(("method", "expected"), [("minmax", 0.7163), ("zscore", 1.225), ("decimal", 0.736)])
def test_w9_scaling(method, expected):
    # Fifteen values with the stated extremes, mean and deviation.
    pair = np.roots([1, 2000, (2000**2 - (15 * 16_000**2 - 42_000**2 - 44_000**2)) / 2])
    column = pl.DataFrame({"x": [12_000.0, 98_000, *(54_000 + pair), *[54_000] * 11]})
    scaled = Scaler(method).fit(column).transform(pl.DataFrame({"x": [73_600]}))
    assert scaled.item() == pytest.approx(expected, abs=5e-5)


def test_w10_one_far_value_crowds_the_rest():
    values = [10, 12, 11, 13, 1000]
    assert through(Scaler("minmax"), values) == pytest.approx([0, 0.002, 0.001, 0.003, 1], abs=5e-5)
    assert any("1000" in problem.text for problem in assay.profile({"x": values}).problems)


def test_w11_decimal_scaling_stays_inside_one():
    assert through(Scaler("decimal"), [-1000, 5, 999]) == [-0.1, 0.0005, 0.0999]


def test_w12_ranks():
    sizes = pl.DataFrame({"size": ["high", "medium", "low"]})
    assert Encoder("integer").fit_transform(sizes)["size"].to_list() == [3, 2, 1]
    assert Encoder("thermometer").fit_transform(sizes).row(1, named=True) == {
        "size>=medium": 1,
        "size>=high": 0,
    }


def test_e25_no_cut_between_ties():
    step = Discretizer("mdl").fit(pl.DataFrame({"x": [1, 1, 1, 2, 2, 3, 3, 3]}), list("AAAABBBB"))
    assert step.cuts_ == {"x": []}


def test_e26_chimerge_with_an_empty_class():
    table, classes = pl.DataFrame({"x": [1] * 3 + [2] * 3 + [3] * 3}), list("AAABBBCCC")
    assert Discretizer("chimerge").fit(table, classes).cuts_ == {"x": [1.5, 2.5]}
    # A chi-square of 6.0 has the p-value 0.0498.
    assert 1.5 not in Discretizer("chimerge", alpha=0.0497).fit(table, classes).cuts_["x"]


def test_e27_equal_frequency_keeps_ties_together():
    assert through(Discretizer("equal_frequency", 4, encode="ordinal"), [0] * 8 + [1, 2]) == [0] * 8 + [1, 2]


@pytest.mark.parametrize("method", ["zscore", "minmax", "robust"])
def test_e28_a_constant_becomes_zeros(method):
    assert through(Scaler(method), [0.1, 0.1, 0.1]) == [0, 0, 0]
