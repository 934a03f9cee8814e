import numpy as np
import pytest

from assay import AssayError
from assay.distance import Metric, Neighbors, pairwise
from assay.distance.search import Index
from assay.distance.space import Space

METRICS = [
    "auto",
    "euclidean",
    "manhattan",
    "chebyshev",
    "cosine",
    "mahalanobis",
    "hamming",
    "jaccard",
    "gower",
]


def tied_points(metric, rows=700):
    rng = np.random.default_rng(0)
    points = rng.integers(0, 7, (rows, 3)).astype(float) ** 2
    if metric == "gower":
        points[rng.random(points.shape) < 0.1] = np.nan
    return points


def slow_nearest(distances, count):
    rows = np.argsort(distances, axis=1, kind="stable")[:, :count]
    return np.take_along_axis(distances, rows, axis=1), rows


@pytest.mark.parametrize("metric", [*METRICS, Metric("minkowski", p=0.5)])
def test_the_tree_finds_what_a_full_sort_finds(metric):
    points = tied_points(metric)
    distances = pairwise(points, metric=metric)
    np.fill_diagonal(distances, np.inf)
    found = Neighbors(9, metric=metric).fit(points).kneighbors()
    np.testing.assert_array_equal(found, slow_nearest(distances, 9))


def test_new_rows_and_thread_counts():
    rng = np.random.default_rng(1)
    points, queries = np.exp(rng.normal(0, 8, (3000, 2))), rng.normal(size=(50, 2))
    expected = slow_nearest(pairwise(queries, points, "euclidean"), 4)
    for jobs in (1, 3):
        found = Neighbors(4, metric="euclidean", n_jobs=jobs).fit(points).kneighbors(queries)
        np.testing.assert_array_equal(found, expected)


def test_texts_and_given_distances():
    words = ["colour", "cooler", "color", "color"]
    search = Neighbors(2, metric="levenshtein").fit(words)
    assert [part.tolist() for part in search.kneighbors(["dolor"])] == [[[1, 1]], [[2, 3]]]
    given = Neighbors(2, metric="precomputed").fit(pairwise(words, metric="levenshtein"))
    np.testing.assert_array_equal(given.kneighbors(), search.kneighbors())


def test_neighbourhoods_hold_every_tie():
    points = tied_points("gower", 300)
    distances = pairwise(points)
    np.fill_diagonal(distances, np.inf)
    found = Index.of(Space.of(points, "gower")).neighbourhoods(3)
    reaches = np.array([np.sort(row[row > 0])[2] for row in distances])
    pairs = [
        (query, row)
        for part in found
        for query, _, rows, size in zip(*part, strict=True)
        for row in rows[:size]
    ]
    assert sorted(pairs) == list(zip(*np.nonzero(distances <= reaches[:, None]), strict=True))


def test_equal_rows_are_neighbours_but_no_row_is_its_own():
    distances, rows = Neighbors(2).fit(np.ones((1000, 2))).kneighbors()
    assert not distances.any()
    assert rows[[0, 1, 999]].tolist() == [[1, 2], [0, 2], [0, 1]]


def test_too_many_neighbours():
    with pytest.raises(AssayError, match="3 neighbours among 2 rows"):
        Neighbors(3).fit([[1], [2], [3]]).kneighbors()
