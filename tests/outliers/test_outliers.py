import numpy as np
import polars as pl
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import LocalOutlierFactor
from sklearn.utils.estimator_checks import check_estimator

import assay
from assay import AssayError
from assay.distance.encoding import learn
from assay.outliers import IQR, LOF, ClusterDistance, IsolationForest, KNNDistance, Outliers, ZScore
from assay.outliers.remoteness import Remoteness

RAW = {"metric": "euclidean"}
METHODS = [Outliers, LOF, KNNDistance, ClusterDistance, IsolationForest, ZScore, IQR]
ADD_ONS = [
    "OnlineSecurity",
    "OnlineBackup",
    "DeviceProtection",
    "TechSupport",
    "StreamingTV",
    "StreamingMovies",
]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("contamination", ["auto", 0.1])
def test_estimators_keep_the_scikit_learn_contract(method, contamination):
    model = method(contamination=contamination, **({"n_estimators": 10} if method is IsolationForest else {}))
    why = "it demands outliers among clean blobs, where a cut-off rightly flags none"
    ruled_out = dict.fromkeys(["check_outliers_train", "check_outliers_fit_predict"], why)
    results = check_estimator(
        model, on_fail=None, expected_failed_checks=ruled_out if contamination == "auto" else None
    )
    assert [(one["check_name"], one["exception"]) for one in results if one["status"] == "failed"] == []


@pytest.mark.parametrize(
    ("count", "values", "expected"),
    [
        (1, [0, 1, 4, 7, 9], [1, 1, 2.25, 1, 1]),
        (2, [0, 0, 0, 1, 2, 3, 20], [25 / 24] * 4 + [13 / 14] * 2 + [35 / 3]),
    ],
)
def test_lof_with_ties_and_duplicates_in_any_row_order(count, values, expected):
    for seed in range(4):
        order = np.random.default_rng(seed).permutation(len(values))
        points = np.array(values)[order, None]
        assert LOF(count, **RAW).fit(points).scores_ == pytest.approx(np.array(expected)[order])
        assert LOF(count).fit(points).scores_ == pytest.approx(np.array(expected)[order])


def slow_lof(points, count):
    distances = cdist(points, points)
    reaches = np.sort(cdist(points, np.unique(points, axis=0)), axis=1)[:, count]
    near = (distances <= reaches[:, None]) & ~np.eye(len(points), dtype=bool)
    densities = near.sum(axis=1) / (near * np.maximum(distances, reaches)).sum(axis=1)
    return near @ densities / near.sum(axis=1) / densities


def test_lof_equals_its_definition_and_scikit_learn():
    rng = np.random.default_rng(0)
    grid, points, later = rng.poisson(3, (600, 3)), rng.normal(size=(800, 3)), rng.normal(size=(30, 3))
    np.testing.assert_allclose(LOF(5, **RAW).fit(grid).scores_, slow_lof(grid, 5))
    ours, theirs = LOF(**RAW).fit(points), LocalOutlierFactor(novelty=True).fit(points)
    np.testing.assert_allclose(ours.scores_, -theirs.negative_outlier_factor_)
    np.testing.assert_allclose(ours.score_samples(later), theirs.score_samples(later))


def test_simple_scores():
    line = [[0], [0], [1], [3], [11]]
    assert KNNDistance(2, **RAW).fit(line).scores_.tolist() == [1, 1, 1, 3, 10]
    assert ZScore().fit(line).scores_ == pytest.approx(np.abs(np.ravel(line) - 3) / np.std(line))
    assert IQR().fit(line).scores_ == pytest.approx([0, 0, 0, 0, 8 / 3])
    assert ZScore().fit([[0.1]] * 3).scores_.tolist() == [0, 0, 0]


def test_remoteness_equals_its_definition():
    points = np.random.default_rng(1).normal(size=(700, 3))
    model = Remoteness.of(learn(points), np.random.default_rng(0))
    scales = model.samples.how.scales
    distances = cdist(points * scales, model.samples.points.T * scales, "cityblock").reshape(
        700, model.count, -1
    )
    np.testing.assert_allclose(model(points.T, 2), np.sort(distances)[:, :, 4].mean(axis=1) / 3)


@pytest.mark.parametrize("method", METHODS)
def test_every_method_finds_a_far_row_among_labels_and_gaps(method):
    rng = np.random.default_rng(2)
    table = pl.DataFrame(
        {"a": rng.normal(size=300), "b": rng.normal(size=300), "kind": ["x", "y", None] * 100}
    )
    table[7, "a"], table[7, "b"], table[9, "b"] = 30.0, -30.0, None
    model = method().fit(table)
    assert model.scores_.argmax() == 7
    assert model.flagged_[7]
    assert model.predict(table[6:8].select("kind", "b", "a")).tolist() == [1, -1]


@pytest.mark.parametrize("method", METHODS)
def test_degenerate_tables(method):
    equal = method().fit(np.full((60, 2), 0.1))
    assert np.isfinite(equal.scores_).all()
    assert not equal.flagged_.any()
    assert np.isfinite(method().fit([[1, np.nan], [2, np.nan]]).scores_).all()
    with pytest.raises(AssayError, match="one sample"):
        method().fit([[1, 2]])
    with pytest.raises(AssayError, match=r"every cell is missing|needs a column"):
        method().fit(np.full((5, 2), np.nan))


@pytest.mark.parametrize("rows", [60, 3000])
def test_the_default_flags_nothing_in_noise(rows):
    rng = np.random.default_rng(3)
    table = pl.DataFrame(rng.normal(size=(rows, 3)) @ rng.normal(size=(3, 3))).with_columns(
        even=rng.random(rows), label=pl.Series(rng.choice(list("abc"), rows))
    )
    assert not Outliers().fit(table).flagged_.any()


def test_the_default_ranks_the_public_outliers(data):
    tables = [assay.read(path) for path in sorted((data / "outliers").iterdir())]
    areas = [
        roc_auc_score(table["outlier"], Outliers().fit(table.drop("outlier")).scores_) for table in tables
    ]
    assert np.mean(areas) >= 0.905


def with_wrong_cells(table, seed):
    rng, planted = np.random.default_rng(seed), {}
    offline = np.flatnonzero(table["InternetService"] == "No")
    for row in rng.choice(offline, 10, replace=False).tolist():
        planted[row] = str(rng.choice(ADD_ONS))
        table[row, planted[row]] = "Yes"
    rows = rng.choice(
        np.setdiff1d(np.flatnonzero(table["tenure"] > 0), list(planted)), 20, replace=False
    ).tolist()
    for row in rows[:10]:
        planted[row], table[row, "MonthlyCharges"] = "MonthlyCharges", table[row, "MonthlyCharges"] * 100
    for row in rows[10:]:
        planted[row], table[row, "tenure"] = "tenure", (table[row, "tenure"] + 36) % 72
    return table, planted


@pytest.mark.parametrize("seed", range(3))
def test_the_default_finds_and_names_wrong_cells(data, seed):
    table, planted = with_wrong_cells(
        assay.read(data / "tables" / "telco-churn.csv").drop("customerID"), seed
    )
    model = Outliers().fit(table)
    reasons = model.explain(table, np.argsort(-model.scores_)[:100])
    assert sum(planted.get(reason.position) in reason.columns for reason in reasons) >= 27
    assert sum(planted.get(reason.position) == reason.column for reason in reasons) >= (27 if seed else 26)
    assert "No internet service" in reasons.to_polars()["expected"]


def test_a_new_row_is_explained_against_the_fitted_ones():
    model = Outliers().fit(np.random.default_rng(4).normal(100, 1, (30, 2)).round())
    (reason,) = model.explain([[100, 500]])
    assert reason.text == "x1 is 500, where a typical row has about 100."
