import numpy as np
import polars as pl
import pytest
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.utils.estimator_checks import check_estimator

import assay
from assay.distance import Metric, pairwise
from assay.predict import KNN


@pytest.mark.parametrize("task", ["auto", "regression"])
def test_the_estimator_contract(task):
    check_estimator(KNN(task=task), on_skip=None)


@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_without_ties_it_is_scikit_learns(weights, metric):
    X, later = np.random.default_rng(0).normal(size=(2, 300, 4))
    options = {"n_neighbors": 7, "weights": weights, "metric": metric}
    classes, numbers = X[:, 0] > X[:, 1], X.sum(axis=1)
    peer = KNeighborsClassifier(**options).fit(X, classes)
    assert KNN(**options).fit(X, classes).predict_proba(later) == pytest.approx(peer.predict_proba(later))
    peer = KNeighborsRegressor(**options).fit(X, numbers)
    assert KNN(**options).fit(X, numbers).predict(later) == pytest.approx(peer.predict(later))


def plain_mean(distances, numbers, weights, count):
    radius = np.sort(distances)[count - 1]
    tied = np.isclose(distances, radius)
    inside = (distances < radius) & ~tied
    return np.average(numbers, weights=weights * (inside + tied * (count - inside.sum()) / tied.sum()))


@pytest.mark.parametrize("count", [1, 4, 30])
def test_tied_rows_share_the_last_place_in_any_order(count):
    random = np.random.default_rng(count)
    table = pl.DataFrame(
        {
            name: [f"{name}{code}" for code in random.integers(size, size=700)]
            for name, size in {"a": 2, "b": 3, "c": 150}.items()
        }
    )
    numbers, weights, order = random.normal(size=700), random.random(700), random.permutation(700)
    later = pl.concat([table[:20], pl.DataFrame({"a": ["a0", None], "b": ["new", None], "c": ["new", None]})])
    expected = [
        plain_mean(row, numbers, weights, count) for row in pairwise(pl.concat([later, table]))[:22, 22:]
    ]
    expected[-1] = np.average(numbers, weights=weights)
    assert KNN(count).fit(table[order], numbers[order], weights[order]).predict(later) == pytest.approx(
        expected
    )


def test_exact_matches_take_all_the_weight_and_few_rows_all_vote():
    X, y = [[0.0], [0.0], [1.0], [3.0]], [10.5, 20.5, 30.5, 40.5]
    assert KNN(9, weights="squared").fit(X, y).predict([[0.0], [2.0], [np.nan]]) == pytest.approx(
        [15.5, 31.5, 25.5]
    )


@pytest.mark.parametrize(
    ("metric", "X", "later"),
    [
        (
            "levenshtein",
            pl.DataFrame({"word": ["kitten", "mitten", "apple"]}),
            pl.DataFrame({"word": ["ample"]}),
        ),
        ("precomputed", np.array([[0, 1, 5], [1, 0, 5], [5, 5, 0]]), np.array([[4, 4, 1]])),
        (Metric("minkowski", p=3), np.array([[0, 0], [1, 0], [9, 9]]), np.array([[8, 8]])),
    ],
)
def test_any_metric_serves_and_is_stored(metric, X, later, tmp_path):
    assay.save(KNN(1, metric=metric).fit(X, ["cat", "cat", "fruit"]), tmp_path / "model.assay")
    model = assay.load(tmp_path / "model.assay")
    assert model.predict(later).tolist() == ["fruit"] and "vote of the 1 nearest of 3 rows" in str(model)
