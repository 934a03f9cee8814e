import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats
from sklearn.metrics import mutual_info_score

from assay import measures

tables = arrays(np.int64, st.tuples(st.integers(2, 5), st.integers(2, 5)), elements=st.integers(1, 60))


@st.composite
def groups(draw):
    all_rows = draw(st.integers(2, 300))
    rows, all_hits = draw(st.integers(1, all_rows - 1)), draw(st.integers(1, all_rows - 1))
    return (
        draw(st.integers(max(0, rows + all_hits - all_rows), min(rows, all_hits))),
        rows,
        all_hits,
        all_rows,
    )


def test_w19_entropy_and_gain():
    table = np.array([[48.0, 12], [2, 38]])
    assert [round(measures.entropy(row), 4) for row in table] == [0.7219, 0.2864]
    assert round(measures.information_gain(table), 4) == 0.4523


def test_w20_chi_square():
    assert round(measures.chi_square(np.array([[250.0, 200], [50, 1000]])), 2) == 507.94


def test_empty_rows_and_columns_are_passed_over():
    assert measures.chi_square(np.array([[3.0, 0, 0], [0, 3, 0], [0, 0, 0]])) == 6
    empty = np.zeros((2, 2))
    assert measures.cramers_v(empty) == measures.information_gain(empty) == measures.gini(empty[0]) == 0


@given(tables)
def test_dependence_agrees_with_scipy_and_scikit_learn(table):
    counts = table.astype(float)
    assert measures.chi_square(counts) == pytest.approx(
        stats.chi2_contingency(table, correction=False)[0], abs=1e-9
    )
    assert measures.cramers_v(counts) == pytest.approx(stats.contingency.association(table), abs=1e-7)
    nats = mutual_info_score(None, None, contingency=table)
    assert measures.information_gain(counts) == pytest.approx(nats / math.log(2), abs=1e-9)


@given(tables)
def test_impurities_follow_their_definitions(table):
    counts, shares = table[0].astype(float), table[0] / table[0].sum()
    assert measures.entropy(counts) == pytest.approx(stats.entropy(shares, base=2))
    assert measures.gini(counts) == pytest.approx(1 - (shares**2).sum())
    assert measures.misclassification(counts) == pytest.approx(1 - shares.max())


@given(groups())
def test_fisher_is_the_exact_tail(group):
    hits, rows, all_hits, all_rows = group
    ways = sum(
        math.comb(all_hits, k) * math.comb(all_rows - all_hits, rows - k) for k in range(hits, rows + 1)
    )
    assert measures.log_fisher(*group) == pytest.approx(
        math.log(ways) - math.log(math.comb(all_rows, rows)), abs=1e-9
    )


def test_fisher_does_not_underflow():
    expected = stats.hypergeom.logsf(89_999, 10**6, 200_000, 100_000)
    assert measures.log_fisher(90_000, 100_000, 200_000, 10**6) == pytest.approx(expected)


@given(groups())
def test_z_is_the_signed_root_of_the_g_statistic(group):
    hits, rows, all_hits, all_rows = group
    table = [[hits, rows - hits], [all_hits - hits, all_rows - rows - all_hits + hits]]
    g = stats.chi2_contingency(table, correction=False, lambda_="log-likelihood")[0]
    expected = math.copysign(math.sqrt(abs(g)), hits * all_rows - rows * all_hits)
    assert measures.two_group_z(*group) == pytest.approx(expected, abs=1e-5)


@given(groups())
def test_wilson_interval_agrees_with_scipy(group):
    expected = stats.binomtest(*group[:2]).proportion_ci(method="wilson")
    assert measures.wilson_interval(*group[:2]) == pytest.approx(tuple(expected))
