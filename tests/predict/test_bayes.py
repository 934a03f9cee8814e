import numpy as np
import polars as pl
import pytest
from scipy.stats import norm
from sklearn.naive_bayes import CategoricalNB
from sklearn.utils.estimator_checks import check_estimator

import assay
from assay.data import Column, Kind
from assay.predict import NaiveBayes
from assay.predict.bayes.likelihoods import Counts, Labelled, Moments

INCOME = pl.DataFrame({"income": [125, 100, 70, 120, 95, 60, 220, 85, 75, 90]})
SHAPES = pl.DataFrame({"colour": list("rrgg"), "size": list("ssls")})


def test_the_estimator_contract():
    check_estimator(NaiveBayes(), on_skip=None)


def test_w22_mean_variance_and_density():
    model = NaiveBayes().fit(INCOME, list("NNNNYNNYNY"))
    figures = model.to_polars().filter(column="income").row(0, named=True)
    assert (figures["class"], figures["mean"], figures["deviation"] ** 2) == ("N", 110, pytest.approx(2975))
    joint = np.exp(model.predict_joint_log_proba(pl.DataFrame({"income": [120]})))
    assert joint[0, 0] / 0.7 == pytest.approx(0.0072, abs=5e-5)
    assert "110 ± 54.5" in str(model)


def test_e20_an_unseen_value_or_a_gap_is_skipped():
    later = pl.DataFrame({"colour": ["blue", None], "size": ["l", "l"]})
    assert NaiveBayes().fit(SHAPES, list("YYNN")).predict_proba(later)[:, 0] == pytest.approx([2 / 3] * 2)


def test_m_estimates_and_no_smoothing():
    later = pl.DataFrame({"colour": ["blue", "r"], "size": ["l", "l"]})
    # P(l | N) = (1 + 4 / 4) / (2 + 4), and P(l | Y) = (0 + 4 / 4) / (2 + 4).
    assert NaiveBayes(m=4).fit(SHAPES, list("YYNN")).predict_proba(later)[0, 0] == pytest.approx(2 / 3)
    assert NaiveBayes(0).fit(SHAPES, list("YYNN")).predict_proba(later)[:, 0] == pytest.approx([1, 1 / 3])


@pytest.mark.parametrize("value", [5.0, 0.1, 1e300])
def test_e21_a_constant_gives_the_priors(value):
    assert NaiveBayes().fit([[value]] * 4, list("abbb")).predict_proba([[value]])[0] == pytest.approx(
        [0.25, 0.75]
    )


def test_e22_many_columns_do_not_underflow():
    model = NaiveBayes().fit(np.repeat([[1], [1], [0], [0]], 2000, axis=1), list("AABB"))
    assert model.predict_proba([[1] * 1001 + [0] * 999])[0, 0] == pytest.approx(0.9)


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_units_never_matter(unit):
    X, y = np.array([[2.0, 3], [2, 5], [3, 4], [7, 8]]), list("aabb")
    assert NaiveBayes().fit(X * [unit, 1], y).predict_proba(X * [unit, 1]) == pytest.approx(
        NaiveBayes().fit(X, y).predict_proba(X)
    )


def test_likelihoods_are_the_plain_ones():
    random = np.random.default_rng(0)
    y, codes, numbers = (
        random.integers(3, size=200),
        random.integers(4, size=(200, 2)),
        random.normal(size=200),
    )
    table = pl.DataFrame(
        {name: [f"level {code}" for code in column] for name, column in zip("ab", codes.T, strict=True)}
    )
    table = table.with_columns(x=numbers)
    densities = [
        norm(numbers[y == label].mean(), numbers[y == label].std(ddof=1)).logpdf(numbers)
        for label in range(3)
    ]
    expected = CategoricalNB().fit(codes, y).predict_joint_log_proba(codes) + np.transpose(densities)
    assert NaiveBayes().fit(table, y).predict_joint_log_proba(table) == pytest.approx(expected)


def test_summaries_of_parts_add_up():
    random = np.random.default_rng(0)
    values, labels, weights = (
        random.normal(1e6, 3, 90),
        np.sort(random.integers(3, size=90)),
        random.random(90),
    )
    values[::7] = np.nan
    column = Column("x", Kind.NUMERIC)
    parts = [
        (values[at], Labelled(labels[at], weights[at], 3)) for at in (slice(40), slice(40, None), slice(None))
    ]
    first, second, whole = (Moments.of(column, *part) for part in parts)
    assert np.array((first + second).normals()) == pytest.approx(np.array(whole.normals()))
    first, second, whole = (Counts.of(column, *part, np.array([1e6])) for part in parts)
    assert (first + second).counts == pytest.approx(whole.counts)
    assert whole.counts[1, 2] == pytest.approx(weights[(values > 1e6) & (labels == 2)].sum())


def test_a_column_far_from_normal_is_cut_and_stored(tmp_path):
    X = np.random.default_rng(0).uniform(0, 40, (600, 1))
    y = X[:, 0] // 10 % 2
    assay.save(NaiveBayes().fit(X, y), tmp_path / "model.assay")
    model = assay.load(tmp_path / "model.assay")
    assert model.score(X, y) == 1 and "over 10 but at most 20" in str(model)
    assert NaiveBayes(numbers="gaussian").fit(X, y).score(X, y) < 0.7
