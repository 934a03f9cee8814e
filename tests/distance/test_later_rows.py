"""Sets, extreme orders, and what new rows can hold that the fitted ones did not."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import nan_euclidean_distances

from assay import AssayError
from assay.cluster import DBSCAN, KMedoids, silhouette
from assay.distance import Metric, Neighbors, pairwise
from assay.distance.encoding import learn
from assay.distance.scaling import Embedding, huang
from assay.outliers import LOF


@pytest.mark.parametrize("metric", ["jaccard", "cosine", "hamming", "euclidean"])
def test_neighbours_of_sets_count_unseen_items(metric):
    rng = np.random.default_rng(0)
    fitted, later = (
        [set(rng.integers(0, items, rng.integers(0, 6)).tolist()) for _ in range(rows)]
        for items, rows in ((12, 400), (20, 30))
    )
    found = Neighbors(4, metric=metric).fit(fitted).kneighbors(later)[0]
    np.testing.assert_allclose(found, np.sort(pairwise(later, fitted, metric))[:, :4], atol=1e-12)


def test_estimators_take_sets_by_jaccard():
    sets = [{"a", "b", item} for item in "cdef"] + [{"x", "y", item} for item in "cdef"]
    for model in (KMedoids(2), DBSCAN(0.5, 2, metric="jaccard")):
        labels = model.fit(pd.Series(sets)).labels_
        assert labels.tolist() == [labels[0]] * 4 + [1 - labels[0]] * 4
        assert model.predict([{"x", "y", "new"}]).tolist() == [labels[-1]]
    assert silhouette(sets, labels) == pytest.approx(1 - 0.5 / 0.95)
    assert LOF(2).fit([*sets, {"q"}]).scores_.argmax() == 8
    with pytest.raises(AssayError, match="list of sets"):
        model.predict([[1, 2]])
    with pytest.raises(AssayError, match="does not compare sets"):
        Neighbors(metric="pearson").fit(sets)


@pytest.mark.parametrize("unit", [1e-3, 1, 1e3])
def test_minkowski_of_a_huge_order_nears_chebyshev(unit):
    points = np.random.default_rng(1).normal(size=(400, 3)) * unit
    found = Neighbors(3, metric=Metric("minkowski", 1e4)).fit(points).kneighbors()[0]
    np.testing.assert_allclose(found, np.sort(cdist(points, points, "chebyshev"))[:, 1:4], rtol=2e-4)


def test_gaps_in_new_rows_do_not_make_them_nearer():
    rng = np.random.default_rng(2)
    points, later = rng.normal(size=(400, 4)), rng.normal(size=(20, 4))
    later[:10, 1] = later[5:15, 2] = np.nan
    expected = np.sort(nan_euclidean_distances(later / points.std(axis=0), points / points.std(axis=0)))
    np.testing.assert_allclose(Neighbors(3).fit(points).kneighbors(later)[0], expected[:, :3], atol=1e-9)


@pytest.mark.parametrize(("metric", "expected"), [("auto", 2), ("gower", 0.5)])
def test_change_in_a_constant_column_counts(metric, expected):
    search = Neighbors(1, metric=metric).fit([[1, 5], [2, 5], [3, 5], [4, 5]])
    assert search.kneighbors([[2, 5], [2, 7]])[0].ravel().tolist() == [0, expected]


def test_a_line_through_an_embedding_equals_its_product():
    matrix = learn(pl.DataFrame({"x": [1.5, None, 4, 9], "kind": ["a", "b", None, "a"]}))
    embedding, line = Embedding.of(matrix.values, huang(matrix)), np.array([2.0, -1, 3])
    np.testing.assert_allclose(embedding.along(line, matrix.values), line @ embedding(matrix.values))
