import itertools
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.spatial.distance import cdist

from assay import AssayError
from assay._runtime import memory
from assay.distance import Metric, distance, pairwise, similarity
from assay.distance.metrics import NAMES

UPPER = {size: np.triu_indices(size, 1) for size in (3, 4)}


def test_minkowski_family():
    x, y = (2, 3, 5), (5, 7, 1)
    assert distance(x, y, "manhattan") == distance(x, y, "minkowski", p=1) == 11
    assert distance(x, y, "euclidean") == pytest.approx(6.403, abs=5e-4)
    assert distance(x, y, "chebyshev") == distance(x, y, "minkowski", p=np.inf) == 4
    assert distance(x, y, "sqeuclidean") == 41


def test_baskets_as_vectors_and_as_sets():
    x, y = [1] * 5 + [0] * 95, [1] * 3 + [0] * 2 + [1] * 5 + [0] * 90
    assert similarity(x, y, "matching") == pytest.approx(0.93)
    assert similarity(x, y, "jaccard") == pytest.approx(0.30)
    assert similarity(set("abcde"), set("abcfghij"), "jaccard") == pytest.approx(0.30)
    assert similarity(set(), set(), "jaccard") == 1
    assert pairwise([{"a", "b"}], [{"b", "c"}, {"a", "b"}], "jaccard") == pytest.approx(
        np.array([[2 / 3, 0]])
    )


def test_cosine():
    assert similarity((3, 2, 0, 5), (1, 0, 0, 4), "cosine") == pytest.approx(0.9049, abs=5e-5)
    assert similarity((0, 0), (1, 2), "cosine") == pytest.approx(0)
    assert similarity((0.1, 0.1, 0.1), (1, 2, 4), "pearson") == pytest.approx(0)


@pytest.mark.parametrize("form", [str, lambda bits: [int(bit) for bit in bits]])
def test_bit_vectors(form):
    x, y = form("1011001001"), form("1110001010")
    assert similarity(x, y, "matching") == pytest.approx(0.6)
    assert similarity(x, y, "jaccard") == pytest.approx(0.4286, abs=5e-5)
    assert distance(x, y, "hamming") == 4
    assert similarity(x, y, "cosine") == pytest.approx(0.6)


def test_texts_are_compared_as_written():
    assert distance("kitten", "sitting", "levenshtein") == 3
    assert similarity("kitten", "sitting", "levenshtein") == pytest.approx(4 / 7)
    assert distance("karolin", "kathrin", "hamming") == 3
    assert pairwise(["007", "7", "", "NA "], metric="levenshtein")[0].tolist() == [0, 2, 3, 3]


def test_gower_takes_a_constant_column_for_a_match():
    assert pairwise([(20, 5, "r"), (30, 5, "r"), (60, 5, "g")])[UPPER[3]] == pytest.approx(
        [1 / 12, 2 / 3, 7 / 12]
    )


@pytest.mark.parametrize("frame", [pl.DataFrame, pd.DataFrame])
def test_gower_with_gaps(frame):
    found = pairwise(frame({"a": [10, None, 30, 20], "b": [None, "r", "r", "g"]}))
    assert found[UPPER[4]] == pytest.approx([1, 1, 1 / 2, 0, 1, 3 / 4])
    assert not Metric("gower").is_metric


def test_ordinals_count_by_rank():
    table = pd.DataFrame({"size": pd.Categorical(["c", "a", "b"], ["c", "a", "b"], ordered=True)})
    assert pairwise(table)[0].tolist() == [0, 0.5, 1]
    assert pairwise(table[:1], table[1:]).tolist() == [[0.5, 1]]
    assert pairwise(pl.DataFrame({"risk": ["low", "high", "medium"]}))[0].tolist() == [0, 1, 0.5]


def slow_gower(rows, weights, spread):
    def pair(x, y):
        parts = [
            (weight, abs(a - b) / spread if name == "age" else float(a != b))
            for (name, weight), a, b in zip(weights.items(), x, y, strict=True)
            if a is not None and b is not None and not (name == "ill" and a == b == "no")
        ]
        return sum(w * d for w, d in parts) / sum(w for w, _ in parts) if parts else 1

    return np.array([[0 if x is y else pair(x, y) for y in rows] for x in rows])


def test_gower_with_weights_and_asymmetric_columns_equals_its_definition():
    rng = np.random.default_rng(0)
    pools = {"age": [None, 1.5, 2.0, 9.5], "town": [None, "x", "y", "z"], "ill": [None, "no", "no", "yes"]}
    table = pl.DataFrame({name: [pool[i] for i in rng.integers(0, 4, 60)] for name, pool in pools.items()})
    weights = {"age": 2.0, "town": 1.0, "ill": 0.5}
    found = pairwise(table, weights={"age": 2, "ill": 0.5}, asymmetric=["ill"])
    assert found == pytest.approx(slow_gower(table.rows(), weights, 8.0))


@pytest.mark.parametrize(
    ("name", "theirs", "options"),
    [
        *((name, name, {}) for name in ("euclidean", "sqeuclidean", "cityblock", "chebyshev", "cosine")),
        ("pearson", "correlation", {}),
        ("minkowski", "minkowski", {"p": 3.5}),
        ("mahalanobis", "mahalanobis", {}),
        ("matching", "hamming", {}),
        ("jaccard", "jaccard", {}),
    ],
)
def test_distances_agree_with_scipy(name, theirs, options):
    points = np.random.default_rng(1).normal(size=(1100, 5)) * [1, 2, 3, 4, 50]
    points = points > 0.3 if name in ("matching", "jaccard") else points
    X, Y = points[:40], points[40:]
    np.testing.assert_allclose(pairwise(X, Y, name, **options), cdist(X, Y, theirs, **options), atol=1e-10)


@pytest.mark.parametrize("name", [name for name in NAMES if Metric(name).is_metric and name != "levenshtein"])
def test_declared_metrics_obey_the_triangle_inequality(name):
    found = pairwise(np.random.default_rng(2).integers(0, 3, (15, 4)), metric=name)
    assert all(
        found[a, c] <= found[a, b] + found[b, c] + 1e-12 for a, b, c in itertools.product(range(15), repeat=3)
    )
    assert not Metric("minkowski", p=0.5).is_metric


def test_large_close_values_do_not_cancel():
    stamps = 1.7e15 + np.array([[0.0], [1], [2], [7]])
    assert pairwise(stamps, metric="euclidean")[0].tolist() == [0, 1, 2, 7]
    scaled = pairwise(stamps, metric="auto")
    assert scaled[0, 1] == scaled[1, 2] > 0


def test_auto_ignores_units_and_turns_to_gower_for_gaps():
    points = np.random.default_rng(3).normal(size=(20, 3))
    standard = points / points.std(axis=0)
    np.testing.assert_allclose(
        pairwise(points * [1, 1e200, 1e-200], metric="auto"), cdist(standard, standard)
    )
    points[0, 0] = np.nan
    assert np.array_equal(pairwise(points, metric="auto"), pairwise(points))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: distance((1, 2), (1, 2, 3)), "equally long"),
        (lambda: distance((1, 2), (1, 3), "euclidian"), 'Did you mean "euclidean"'),
        (lambda: distance((1, "a"), (2, "b")), "holds labels"),
        (lambda: distance((1, None), (2, 3)), "has gaps"),
        (lambda: distance((1, 2), (2, 3), "mahalanobis"), "covariance"),
        (lambda: distance((1, 2), (2, 3), "cosine", p=3), "belongs to"),
        (lambda: similarity((1, 2), (2, 3), "euclidean"), "no similarity"),
        (lambda: pairwise([[1, 2], [3, 4]], weights=[1, -1]), "none negative"),
        (lambda: pairwise(pl.DataFrame({"a": ["x", "y"]}), asymmetric=["a"]), "means no"),
        (lambda: pairwise(np.full((3, 2), np.nan)), "every cell is missing"),
        (lambda: pairwise(np.empty((0, 2))), "no rows"),
        (lambda: pairwise([[0, 1], [2, 0]], metric="precomputed"), "symmetric"),
    ],
)
def test_bad_input_gets_a_clear_message(call, message):
    with pytest.raises(AssayError, match=message):
        call()


def test_a_matrix_too_large_is_refused_with_the_figure(monkeypatch):
    monkeypatch.setattr(memory, "free_memory", lambda: 1e9)
    with pytest.raises(AssayError, match=r"3\.2 GB of memory, and 1 GB is free\. Use Neighbors"):
        pairwise(np.zeros((20_000, 1)))


def test_distances_and_segments_do_not_load_scikit_learn():
    code = "import sys, assay.distance, assay.discover.segments; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
