import numpy as np
import polars as pl
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

from assay import AssayError
from assay._runtime import memory
from assay.cluster import Agglomerative, Diana, adjusted_rand, cohesion, cophenetic_correlation
from assay.distance import pairwise

RAW = {"metric": "euclidean"}
HEIGHTS = {
    "single": [2, 3, 6, 10],
    "complete": [2, 5, 10, 21],
    "average": [2, 4, 8.667, 16.5],
    "ward": [2, 4.619, 10, 21.172],
}
LINE = np.array([[0], [2], [5], [11], [21]])


@pytest.mark.parametrize("linkage", HEIGHTS)
def test_textbook_heights(linkage):
    found = Agglomerative(2, linkage, **RAW).fit(LINE).linkage_matrix_
    assert found[:, 2] == pytest.approx(HEIGHTS[linkage], abs=5e-4)


@pytest.mark.parametrize("linkage", HEIGHTS)
@pytest.mark.parametrize("metric", ["euclidean", "cityblock"])
def test_linkage_matrices_agree_with_scipy(linkage, metric):
    points = np.random.default_rng(0).normal(size=(700, 3))
    model = Agglomerative(7, linkage, metric=metric).fit(points)
    expected = hierarchy.linkage(pdist(points, metric), linkage)
    np.testing.assert_allclose(model.linkage_matrix_, expected)
    assert adjusted_rand(hierarchy.fcluster(expected, 7, "maxclust"), model.labels_) == 1
    assert cophenetic_correlation(points, expected, metric) == pytest.approx(
        hierarchy.cophenet(expected, pdist(points, metric))[0]
    )


@pytest.mark.parametrize("linkage", HEIGHTS)
def test_ties_give_a_valid_hierarchy(linkage):
    points = np.random.default_rng(1).integers(0, 4, (300, 2))
    model = Agglomerative(16, linkage).fit(points)
    assert hierarchy.is_valid_linkage(model.linkage_matrix_)
    assert adjusted_rand(points @ [4, 1], model.labels_) == 1


def test_cuts_by_count_and_height():
    model = Agglomerative(None, "single", distance_threshold=3, **RAW).fit(LINE)
    assert (model.labels_.tolist(), model.n_clusters_) == ([0, 0, 0, 1, 2], 3)
    assert model.cut(2).tolist() == model.cut(height=9.9).tolist() == [0, 0, 0, 0, 1]


def slow_diana(distances):
    """Each cluster that is split, with its diameter."""
    waiting, splits = [list(range(len(distances)))], {}
    while waiting:
        rest, splinter = waiting.pop(), []
        splits[frozenset(rest)] = distances[np.ix_(rest, rest)].max()
        while len(rest) > 1:
            gains = distances[np.ix_(rest, rest)].sum(axis=1) / (len(rest) - 1)
            gains -= distances[np.ix_(rest, splinter)].mean(axis=1) if splinter else 0
            if splinter and gains.max() <= 0:
                break
            splinter.append(rest.pop(gains.argmax()))
        waiting += [part for part in (rest, splinter) if len(part) > 1]
    return splits


def test_diana_splits_by_splinter_groups():
    assert Diana(2, **RAW).fit([[0], [2], [4], [11], [21]]).labels_.tolist() == [0, 0, 0, 0, 1]
    points = np.exp(np.random.default_rng(2).normal(0, 2, (150, 3)))
    nodes = hierarchy.to_tree(Diana(**RAW).fit(points).linkage_matrix_, rd=True)[1]
    found = {frozenset(node.pre_order()): node.dist for node in nodes if not node.is_leaf()}
    assert found == pytest.approx(slow_diana(squareform(pdist(points))))


def test_mixed_tables_use_gower():
    rng = np.random.default_rng(3)
    table = pl.DataFrame(
        {"size": rng.normal(size=80), "mass": rng.normal(size=80), "colour": rng.choice(list("rgb"), 80)}
    )
    expected = hierarchy.linkage(squareform(pairwise(table)), "average")
    np.testing.assert_allclose(Agglomerative(3, "average").fit(table).linkage_matrix_, expected)


@pytest.mark.parametrize("linkage", HEIGHTS)
def test_a_hierarchy_over_micro_clusters(linkage):
    groups = np.arange(3000) % 3
    points = np.random.default_rng(4).normal(size=(3000, 2)) + 20 * groups[:, None]
    model = Agglomerative(3, linkage, micro_clusters=30).fit(points)
    assert len(model.linkage_matrix_) == 29
    assert np.array_equal(model.labels_, groups)


@pytest.mark.parametrize("linkage", ["ward", "average"])
def test_micro_clusters_weigh_as_their_rows(linkage):
    points = np.repeat(LINE, [5, 1, 3, 1, 2], axis=0)
    found = Agglomerative(2, linkage, micro_clusters=5, **RAW).fit(points).linkage_matrix_
    assert found[:, 2] == pytest.approx(hierarchy.linkage(points, linkage)[-4:, 2])


@pytest.mark.parametrize("method", [Agglomerative, Diana])
def test_refining_lowers_the_sum_of_squares(method):
    points = np.random.default_rng(5).random((400, 2))
    before, after = (
        cohesion(points, method(6, refine=refine).fit_predict(points)) for refine in (False, True)
    )
    assert after < before


def test_a_quadratic_linkage_checks_its_memory_first(monkeypatch):
    monkeypatch.setattr(memory, "free_memory", lambda: 1e9)
    with pytest.raises(
        AssayError, match=r"average linkage of 100,000 rows needs up to 80 GB.*micro_clusters"
    ):
        Agglomerative(2, "average").fit(np.arange(100_000.0)[:, None])
