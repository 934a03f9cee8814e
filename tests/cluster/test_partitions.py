import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn.cluster
from scipy.sparse.csgraph import connected_components
from sklearn import metrics
from sklearn.utils.estimator_checks import check_estimator

import assay
from assay import AssayError, cluster
from assay.cluster import (
    DBSCAN,
    Agglomerative,
    Diana,
    KMeans,
    KMedoids,
    KPrototypes,
    adjusted_rand,
    silhouette,
)
from assay.distance import pairwise

RAW = {"metric": "euclidean"}
COUNTED = [KMeans, KPrototypes, KMedoids, Agglomerative, Diana]


@pytest.fixture
def mixed():
    rng = np.random.default_rng(0)
    groups = np.arange(240) % 3
    table = pl.DataFrame({"spend": rng.normal(1000 * groups, 100), "plan": np.array(["a", "b", "c"])[groups]})
    return table.with_columns(age=pl.Series(rng.normal(40 + 9 * groups, 2)).scatter([3, 50], None)), groups


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("model", [*(method(3) for method in COUNTED), DBSCAN()], ids=repr)
def test_estimators_keep_the_scikit_learn_contract(model):
    results = check_estimator(model, on_fail=None)
    assert [(one["check_name"], one["exception"]) for one in results if one["status"] == "failed"] == []


@pytest.mark.parametrize("model", [*(method(3) for method in COUNTED), DBSCAN(0.2)], ids=repr)
def test_every_method_takes_labels_and_gaps(model, mixed):
    table, groups = mixed
    assert adjusted_rand(groups, model.fit_predict(table)) == 1
    assert adjusted_rand(groups, model.fit_predict(pd.DataFrame(table.to_dict(as_series=False)))) == 1
    if hasattr(model, "predict"):
        later = pl.DataFrame({"age": [58.0, None], "plan": ["c", "a"], "extra": [0, 0], "spend": [2000, 0]})
        assert model.predict(later).tolist() == model.labels_[[2, 0]].tolist()


@pytest.mark.parametrize("method", COUNTED)
def test_degenerate_tables(method):
    with pytest.raises(AssayError, match="3 clusters from 2 distinct rows"):
        method(3).fit([[1, 1], [2, 2]] * 50)
    with pytest.raises(AssayError, match="every cell is missing"):
        method(1).fit(np.full((4, 2), np.nan))
    assert method(1).fit([[5, 5]] * 4).labels_.tolist() == [0] * 4
    assert method(1).fit([[5, 5]]).labels_.tolist() == [0]
    assert adjusted_rand([0, 0, 1], method(2).fit_predict([[1, np.nan], [1.1, np.nan], [9, np.nan]])) == 1


def test_k_means_is_scikit_learns():
    points = np.random.default_rng(1).normal(size=(300, 3)) * [1, 5, 9]
    ours, theirs = (
        KMeans(4, **RAW).fit(points),
        sklearn.cluster.KMeans(4, n_init=10, random_state=0).fit(points),
    )
    assert np.array_equal(ours.labels_, theirs.labels_)
    assert ours.inertia_ == pytest.approx(theirs.inertia_)
    assert np.array_equal(KMeans(4).fit_predict(points), KMeans(4).fit_predict(points * [1000, 1, 0.01]))


def test_k_prototypes_ends_at_means_modes_and_nearest_centres():
    rng = np.random.default_rng(2)
    sizes, colours = rng.normal(size=900), rng.choice(list("rgb"), 900, p=[0.6, 0.3, 0.1])
    model = KPrototypes(5, gamma=0.7, **RAW).fit(pl.DataFrame({"size": sizes, "colour": colours}))
    costs = np.array(
        [(sizes - size) ** 2 + 0.7 * (colours != colour) for size, colour in model.prototypes_.rows()]
    )
    assert np.array_equal(costs.argmin(axis=0), model.labels_)
    assert model.inertia_ == pytest.approx(costs.min(axis=0).sum())
    for label, (size, colour) in enumerate(model.prototypes_.rows()):
        assert size == pytest.approx(sizes[model.labels_ == label].mean())
        assert colour == pl.Series(colours[model.labels_ == label]).mode()[0]


@pytest.mark.parametrize("count", [1, 2, 7])
def test_no_swap_improves_the_medoids(count):
    points = np.random.default_rng(3).normal(size=(600, 2))
    model, distances = KMedoids(count, metric="manhattan").fit(points), pairwise(points, metric="manhattan")
    assert model.inertia_ == pytest.approx(distances[model.medoid_indices_].min(axis=0).sum())
    for gone in range(count):
        others = distances[np.delete(model.medoid_indices_, gone)].min(axis=0, initial=np.inf)
        assert np.minimum(distances, others).sum(axis=1).min() >= model.inertia_ - 1e-9


def test_medoids_of_a_sample_and_of_texts(mixed):
    assert adjusted_rand(mixed[1], KMedoids(3, max_samples=40).fit_predict(mixed[0])) == 1
    model = KMedoids(2, metric="levenshtein").fit(["apple", "apply", "ample", "zebra", "zebras", "debra"])
    assert model.medoid_indices_.tolist() == [0, 3]
    assert model.predict(["cobra", "maple", "zebu"]).tolist() == [1, 0, 1]


def test_a_border_point_joins_no_clusters_in_any_row_order():
    values = np.array([0, 1, 2, 3, 13, 23, 24, 25, 26])
    for seed in range(6):
        order = np.random.default_rng(seed).permutation(9)
        model = DBSCAN(10, 4, **RAW).fit(values[order, None])
        assert adjusted_rand(values[order] > 13, model.labels_) == 1
        assert 13 not in values[order][model.core_sample_indices_]
    assert model.predict([[13], [14], [37]]).tolist() == [*model.labels_[np.argsort(order)[[0, 8]]], -1]


@pytest.mark.parametrize(
    ("metric", "columns", "eps"),
    [("euclidean", 2, 0.08), ("euclidean", 2, 0.6), ("chebyshev", 5, 0.5), ("gower", 4, 0.01)],
)
def test_dbscan_equals_its_definition(metric, columns, eps):
    rng = np.random.default_rng(4)
    points = rng.normal(size=(1500, columns)) + 5 * rng.integers(0, 2, (1500, 1))
    points[rng.random(points.shape) < 0.02 * (metric == "gower")] = np.nan
    distances, model = pairwise(points, metric=metric), DBSCAN(eps, 5, metric=metric).fit(points)
    core = np.flatnonzero((distances <= eps).sum(axis=1) >= 5)
    groups = connected_components(distances[np.ix_(core, core)] <= eps)[1]
    expected = np.where(distances[core].min(axis=0) <= eps, groups[distances[core].argmin(axis=0)], -1)
    assert np.array_equal(model.core_sample_indices_, core)
    assert np.array_equal(model.labels_ < 0, expected < 0)
    assert adjusted_rand(expected, model.labels_) == 1
    peer = sklearn.cluster.DBSCAN(eps, min_samples=5, metric="precomputed").fit(distances)
    assert adjusted_rand(peer.labels_[core], model.labels_[core]) == 1


def test_dbscan_on_equal_rows_and_on_one():
    assert DBSCAN().fit_predict(np.ones((200, 2))).tolist() == [0] * 200
    assert DBSCAN().fit_predict([[1, 2]]).tolist() == [-1]


def test_textbook_silhouettes():
    distances = np.zeros((4, 4))
    distances[np.triu_indices(4, 1)] = [0.10, 0.65, 0.55, 0.70, 0.60, 0.30]
    found = silhouette(distances + distances.T, [1, 1, 2, 2], "precomputed")
    assert found.values == pytest.approx([0.833, 0.846, 0.556, 0.478], abs=5e-4)
    assert round(found, 3) == 0.678


def test_measures_agree_with_scikit_learn():
    rng = np.random.default_rng(5)
    points, labels = rng.normal(size=(1200, 3)), np.append(rng.integers(-1, 4, 1199), 9)
    found, kept = silhouette(points, labels, **RAW), labels >= 0
    np.testing.assert_allclose(
        found.values[kept], metrics.silhouette_samples(points[kept], labels[kept]), atol=1e-9
    )
    assert found.to_polars()["silhouette"].null_count() == (~kept).sum()
    within, between = cluster.cohesion(points, labels, **RAW), cluster.separation(points, labels, **RAW)
    assert between / 4 / (within / (kept.sum() - 5)) == pytest.approx(
        metrics.calinski_harabasz_score(points[kept], labels[kept])
    )
    assert cluster.cohesion(pairwise(points, **RAW), labels, "precomputed") == pytest.approx(within)
    assert adjusted_rand(points[:, 0] > 0, labels) == pytest.approx(
        metrics.adjusted_rand_score(points[:, 0] > 0, labels)
    )
    assert cluster.purity(list("aabbbb"), [0, 0, 0, 0, 1, 1]) == pytest.approx(4 / 6)
    assert cluster.entropy(list("aabbbb"), [0, 0, 0, 0, 1, 1]) == pytest.approx(4 / 6)


@pytest.mark.parametrize(
    ("name", "model", "least"),
    [
        ("R15", KMeans(15), 0.98),
        ("s1", KMedoids(15), 0.98),
        ("D31", Agglomerative(31, refine=True), 0.94),
        ("aggregation", Agglomerative(7, "average", **RAW), 0.98),
        ("spiral", Agglomerative(3, "single"), 1),
        ("spiral", DBSCAN(2, 3, **RAW), 1),
        ("jain", DBSCAN(2.5, 5, **RAW), 0.93),
        ("flame", DBSCAN(0.93, 5, **RAW), 0.88),
        ("compound", DBSCAN(1.5, 4, **RAW), 0.94),
        ("pathbased", DBSCAN(2, 10, **RAW), 0.85),
        ("chameleon-t4.8k", DBSCAN(8.5, 15, **RAW), 0.94),
        ("chameleon-t7.10k", DBSCAN(10, 12, **RAW), 0.94),
    ],
)
def test_each_shape_is_recovered_by_a_method_that_suits_it(data, name, model, least):
    table = assay.read(data / "clusters" / f"{name}.arff")
    assert adjusted_rand(table[:, -1], model.fit_predict(table[:, :2])) >= least
