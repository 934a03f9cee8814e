"""What every transformer promises, and each one against a peer or a plain twin."""

from datetime import date, datetime
from decimal import Decimal
from itertools import combinations

import numpy as np
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal, assert_series_equal
from scipy import stats
from sklearn import preprocessing
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import check_estimator

import assay
from assay import AssayError, AssayWarning
from assay.predict import NaiveBayes
from assay.prepare import Cleaner, Discretizer, Encoder, Imputer, Reshaper, Scaler, Smoother, aggregate

STEPS = [
    Cleaner(),
    *(Imputer(strategy, add_indicator=True) for strategy in ("mean", "mode", "constant", "knn", "iterative")),
    Imputer("group_mean", by="colour"),
    *(Smoother(method) for method in ("medians", "boundaries", "regression")),
    Scaler("robust"),
    *(Discretizer(method) for method in ("kmeans", "mdl", "chimerge")),
    *(Encoder(method) for method in ("onehot", "thermometer", "threshold")),
    *(Reshaper(method) for method in ("boxcox", "date_parts")),
    Reshaper(derive={"ratio": "weight / height"}),
]
BYSTANDERS = ["customer_id", "account_id", "tags"]


@pytest.fixture(scope="module")
def mixed():
    random, rows = np.random.default_rng(0), 80
    height = random.normal(170, 10, rows).round(1)
    table = pl.DataFrame(
        {
            "customer_id": [f"{row:05}" for row in range(rows)],
            "account_id": pl.Series([2**63 + row for row in range(rows)], dtype=pl.UInt64),
            "tags": [[row] for row in range(rows)],
            "height": height,
            "weight": (height - 100 + random.normal(0, 2, rows)).round().astype(np.int32),
            "colour": random.choice(["red", "green", "blue"], rows),
            "size": random.choice(["low", "medium", "high"], rows),
            "member": random.random(rows) < 0.5,
            "joined": pl.Series(random.integers(18_000, 19_000, rows)).cast(pl.Date),
        }
    )
    gaps = {name: pl.Series(random.random(rows) < 0.1) for name in table.columns[3:]}
    return table.with_columns(
        pl.when(~gap).then(name).alias(name) for name, gap in gaps.items()
    ), height > 170


@pytest.mark.parametrize(
    "step", [Cleaner(), Imputer(), Smoother(), Scaler(), Discretizer(), Encoder(), Reshaper("log")], ids=repr
)
def test_the_scikit_learn_contract(step):
    results = check_estimator(step, on_fail=None, on_skip=None)
    assert [(one["check_name"], one["exception"]) for one in results if one["status"] == "failed"] == []


@pytest.mark.parametrize("step", STEPS, ids=repr)
def test_steps_are_named_row_local_and_storable(step, mixed, tmp_path):
    table, y = mixed
    step = clone(step)
    whole = step.fit_transform(table, y)
    assert whole.columns == list(step.get_feature_names_out())
    assert_frame_equal(whole.select(BYSTANDERS), table.select(BYSTANDERS))
    assay.save(step, tmp_path / "step.assay")
    loaded = assay.load(tmp_path / "step.assay")
    parts = [loaded.transform(part.select(reversed(table.columns))) for part in table.iter_slices(30)]
    assert_frame_equal(pl.concat(parts, how="vertical_relaxed"), whole, check_exact=True, check_dtypes=False)
    assert loaded.to_polars().columns[0] == "column"


@pytest.mark.parametrize("strategy", ["mean", "median", "mode", "knn", "iterative"])
def test_every_gap_is_filled_and_no_value_changes(strategy, mixed):
    table, _ = mixed
    filled = Imputer(strategy).fit_transform(table)
    for values in table.drop(BYSTANDERS):
        assert not filled[values.name].has_nulls()
        assert filled[values.name].filter(values.is_not_null()).to_list() == values.drop_nulls().to_list()


def test_columns_that_are_only_looked_at_keep_their_types():
    table = pl.DataFrame(
        {
            "small": pl.Series([0.1, 0.2, 0.4], dtype=pl.Float32),
            "money": [Decimal("1.10"), Decimal("2.25"), Decimal("3.00")],
            "moment": pl.Series([datetime(2024, 1, day) for day in (1, 2, 3)]).dt.replace_time_zone(
                "Asia/Tokyo"
            ),
            "label": pl.Series(["a", "b", "a"], dtype=pl.Categorical),
            "gappy": [2.0, None, 4.0],
        }
    )
    for step in (Imputer(), Cleaner(), Scaler(columns="gappy")):
        assert_frame_equal(step.fit_transform(table).drop("gappy"), table.drop("gappy"))


def test_an_unreadable_cell_is_named():
    step = Scaler("minmax").fit(pd.DataFrame({"price": ["$1,000", "$3,000", "n/a"]}))
    with pytest.warns(AssayWarning, match='"price", 1 cell could not be read.*"ask us".*Row 2'):
        assert step.transform({"price": ["$2,000", "ask us", "?"]})["price"].to_list() == [0.5, None, None]


def test_a_mean_by_class_never_sees_a_held_out_label():
    random = np.random.default_rng(1)
    y, noise = random.integers(0, 2, 400), random.normal(size=(400, 3))
    noise[random.random(noise.shape) < 0.6] = np.nan
    tree = DecisionTreeClassifier(random_state=0)
    leaked = Imputer("class_mean").fit_transform(noise, y)
    assert leaked["x0"].filter(np.isnan(noise[:, 0]) & (y == 1))[0] == pytest.approx(
        np.nanmean(noise[y == 1, 0])
    )
    assert cross_val_score(tree, leaked.to_numpy(), y).mean() > 0.85
    assert cross_val_score(make_pipeline(Imputer("class_mean"), tree), noise, y).mean() < 0.57


def test_a_group_mean_falls_back_on_the_overall_one():
    step = Imputer("group_mean", by="shop").fit({"shop": ["a", "a", "b"], "x": [2.0, 4.0, 9.0]})
    assert step.transform({"shop": ["a", "b", "c"], "x": [None] * 3})["x"].to_list() == [3, 9, 5]


def test_knn_takes_the_nearest_rows_that_have_the_value(mixed):
    table = mixed[0].select("height", "weight", "colour")
    distances = assay.distance.pairwise(table, metric="gower")
    filled = Imputer("knn", n_neighbors=3).fit_transform(table)
    donors = table["weight"].is_not_null().arg_true().to_numpy()
    for row in table["weight"].is_null().arg_true():
        nearest = donors[np.argsort(distances[row, donors], kind="stable")[:3]]
        assert filled["weight"][row] == pytest.approx(table["weight"].gather(nearest).mean())


def test_iterative_regression_recovers_a_line_and_keeps_the_variance():
    random = np.random.default_rng(2)
    x, group = random.normal(size=300), random.choice(["a", "b"], 300)
    truth = 3 * x + 5 * (group == "a")
    table = pl.DataFrame({"x": x, "group": group, "y": np.where(np.arange(300) % 5 == 1, np.nan, truth)})
    line, mean = Imputer("iterative"), Imputer("mean").fit(table)
    assert np.median(np.abs(line.fit_transform(table)["y"].to_numpy() - truth)[1::5]) < 0.01
    assert line.variance_kept_["y"] == pytest.approx(1, abs=0.06)
    assert mean.variance_kept_ == {"y": pytest.approx(239 / 299)}


def test_constants_indicators_and_dropping():
    table = pl.DataFrame({"n": [5, None, 7], "city": ["Rome", "Oslo", "?"]})
    assert Imputer("constant", add_indicator=True).fit_transform(table).rows() == [
        (5, 0, "Rome", 0),
        (0, 1, "Oslo", 0),
        (7, 0, "missing", 1),
    ]
    assert Imputer("drop").fit_transform(table).rows() == [(5, "Rome")]
    with pytest.raises(AssayError, match="part them from their labels"):
        Imputer("drop").fit_transform(table, [0, 1, 0])


@pytest.mark.parametrize(
    ("ours", "peer"),
    [
        (Scaler("Z-score"), preprocessing.StandardScaler()),
        (Scaler("min-max", (-1, 5)), preprocessing.MinMaxScaler((-1, 5))),
        (Scaler("robust"), preprocessing.RobustScaler()),
        (Discretizer("uniform", 4), preprocessing.KBinsDiscretizer(4, encode="ordinal", strategy="uniform")),
    ],
    ids=repr,
)
def test_agreement_with_scikit_learn(ours, peer):
    values = np.random.default_rng(3).lognormal(size=(50, 3))
    np.testing.assert_allclose(ours.fit_transform(values).to_numpy(), peer.fit_transform(values), atol=1e-12)
    if isinstance(ours, Scaler):
        np.testing.assert_allclose(ours.inverse_transform(ours.transform(values)).to_numpy(), values)


@pytest.mark.parametrize("seed", range(5))
def test_k_means_has_the_least_error_of_any_cuts(seed):
    values = np.sort(np.random.default_rng(seed).lognormal(size=14).round(1))

    def error(starts):
        return sum(part.var() * len(part) for part in np.split(values, starts))

    cuts = Discretizer("k-means", 4).fit(values[:, None]).cuts_["x0"]
    assert error(np.searchsorted(values, cuts)) == pytest.approx(
        min(map(error, combinations(range(1, 14), 3)))
    )


def test_many_values_are_cut_at_their_gaps():
    random = np.random.default_rng(4)
    classes = random.choice(3, 6000, p=[0.9, 0.09, 0.01])
    values = (random.random(6000) + 5 * classes)[:, None]
    assert Discretizer("kmeans", 3).fit_transform(values)["x0"].to_list() == classes.tolist()
    assert (
        np.mean(Discretizer("chimerge", 3).fit_transform(values, classes)["x0"].to_numpy() == classes) > 0.999
    )


def test_the_cuts_of_iris_are_wekas(data):
    iris = assay.read(data / "classify/iris.arff")
    cuts = Discretizer("MDL").fit(iris.drop("class"), iris["class"]).cuts_
    assert list(cuts.values()) == [[5.55, 6.15], [2.95, 3.35], [2.45, 4.75], [0.8, 1.75]]


def test_smoothing_by_regression_is_least_squares():
    table = pl.DataFrame({"x": [1.0, 2, 3, 4, None], "y": [2.0, 3, 7, 8, 20]})
    line = np.polyval(np.polyfit([1, 2, 3, 4], [2, 3, 7, 8], 1), [1, 2, 3, 4])
    smooth = Smoother("regression", by="x").fit_transform(table)
    assert smooth["y"].to_list() == pytest.approx([*line, 20])
    assert_series_equal(smooth["x"], table["x"])


def test_one_hot_keeps_gaps_rare_labels_and_clashing_names_apart():
    table = pl.DataFrame({"c": ["a", "a", "b", "b", "z", None], "c=a": [9] * 6})
    assert Encoder().fit_transform(table).columns == ["c=a_2", "c=b", "c=z", "c=missing", "c=a"]
    step = Encoder(drop="first", max_categories=2).fit(table.drop("c=a"))
    assert step.transform({"c": ["a", "b", "new", None]}).rows() == [(0, 0), (1, 0), (1, 0), (0, 1)]


def test_integers_are_for_ranks_only():
    grades = pl.DataFrame({"grade": ["junior", "lead", "senior"]})
    with pytest.raises(AssayError, match="no known order"):
        Encoder("integer").fit(grades)
    order = ["junior", "senior", "lead"]
    ordered = pd.DataFrame({"grade": pd.Categorical(grades["grade"].to_list(), order, ordered=True)})
    assert Encoder("integer", order={"grade": order}).fit_transform(grades)["grade"].to_list() == [1, 3, 2]
    assert Encoder("ordinal").fit_transform(ordered)["grade"].to_list() == [1, 3, 2]
    binned = make_pipeline(Discretizer("equal_width", 3), Encoder("integer"))
    assert binned.fit_transform(pl.DataFrame({"x": [-9, 3, 100, 50]}))["x"].to_list() == [1, 1, 3, 2]


def test_thresholds():
    flags = Encoder("threshold", thresholds={"age": [18, 65]}).fit_transform({"age": [17, 18, 70, None]})
    assert flags.to_dict(as_series=False) == {"age>=18": [0, 1, 1, None], "age>=65": [0, 0, 1, None]}


def test_reshaping_numbers():
    positive = np.random.default_rng(5).lognormal(size=(200, 1))
    assert Reshaper("box-cox").fit_transform(positive)["x0"].to_numpy() == pytest.approx(
        stats.boxcox(positive[:, 0])[0], abs=1e-3
    )
    assert Reshaper("boxcox").fit_transform(positive - 1)["x0"].to_numpy() == pytest.approx(
        stats.yeojohnson(positive[:, 0] - 1)[0], abs=1e-3
    )
    assert Reshaper("log").fit_transform({"x": [-2, 0, 9]})["x"].to_list() == pytest.approx(
        [-np.log(3), 0, np.log(10)]
    )
    with pytest.warns(AssayWarning, match="had no log"):
        assert Reshaper("log").fit({"x": [2, 9]}).transform({"x": [1, 0]})["x"].to_list() == [0, None]


def test_dates_and_derived_columns():
    table = pl.DataFrame({"day": [date(2024, 2, 29)], "a": [1], "b": [0]})
    step = Reshaper("date_parts", derive={"third": "a / 3.0", "ratio": "a / b", "late": "day > '2024-01-01'"})
    assert step.fit_transform(table).row(0) == (2024, 2, 29, 4, 1, 0, 1 / 3, None, True)


def test_the_cleaner_repairs_later_rows_as_it_did_the_first():
    first = pl.DataFrame(
        {"city": ["Paris", "Paris", "PARIS", "Rome"], "day": ["13/01/2024"] * 4, "sex": ["M", "0", "1", "F"]}
    )
    cleaner = Cleaner(mapping={"sex": {"M": 1, "F": 0}}).fit(first)
    later = {"city": [" rome", "Oslo"], "day": ["01/02/2024", "?"], "sex": ["m", "0"]}
    assert cleaner.transform(later).rows() == [("Rome", date(2024, 2, 1), 1), ("Oslo", None, 0)]
    assert cleaner.changes(later)["reason"].to_list() == ["spelling", "format", "missing marker", "mapping"]


def test_a_pipeline_takes_a_dirty_pandas_table_to_any_model(data):
    table = pd.read_csv(data / "tables/telco-churn.csv", nrows=800).drop(columns="customerID")
    pipeline = make_pipeline(Cleaner(), Imputer("median"), Scaler(), Encoder(), LogisticRegression())
    search = GridSearchCV(
        pipeline, {"scaler__method": ["minmax"]}, scoring="roc_auc", cv=2, error_score="raise"
    )
    assert search.fit(table.drop(columns="Churn"), table["Churn"]).best_score_ > 0.78
    names = search.best_estimator_[:-1].get_feature_names_out()
    assert "Contract=Two year" in names
    as_pandas = (
        search.best_estimator_[:-1].set_output(transform="pandas").transform(table.drop(columns="Churn")[5:9])
    )
    assert (list(as_pandas.columns), list(as_pandas.index)) == (list(names), [5, 6, 7, 8])


def test_a_pipeline_hands_labels_to_our_own_models(mixed):
    table, y = mixed
    pipeline = make_pipeline(Imputer("median"), Discretizer("mdl"), NaiveBayes())
    assert (
        cross_val_score(pipeline, table.select("height", "colour"), y, cv=2, error_score="raise").mean()
        > 0.85
    )


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (Scaler("minmix"), 'Did you mean "minmax"'),
        (Scaler("minmax", (1, 0)), "the lower first"),
        (Scaler(columns="colour"), "does not hold numbers"),
        (Scaler(columns="hieght"), 'Did you mean "height"'),
        (Discretizer("equal_width", 0), "bins must be"),
        (Discretizer("mdl"), "requires y"),
        (Smoother(depth=2, bins=2), "not both"),
        (Imputer("constant", fill_value="x", columns="height"), "does not fit"),
        (Reshaper(derive={"z": "height - avg(height)"}), "several rows"),
    ],
    ids=repr,
)
def test_mistakes_get_one_clear_error(step, message, mixed):
    with pytest.raises(AssayError, match=message):
        step.fit(mixed[0])


def test_dates_with_a_zone_keep_their_own_day():
    days = pd.to_datetime(["2020-01-01", "2020-02-01"]).tz_localize("Europe/Paris")
    table = pd.DataFrame({"day": days, "x": [1.5, 2.5]})
    assert Reshaper("date_parts").fit_transform(table)["day_month"].to_list() == [1, 2]
    assert aggregate(table, period="month")["day"].dt.month().to_list() == [1, 2]
    assert Scaler().set_output(transform="pandas").fit_transform(table)["day"].to_list() == days.to_list()


def test_rows_that_are_left_keep_their_pandas_index():
    table = pd.DataFrame({"x": [1.5, None, 3.5]}, index=[9, 7, 5])
    assert Imputer("drop").set_output(transform="pandas").fit_transform(table).index.to_list() == [9, 5]


@pytest.mark.parametrize("method", ["zscore", "minmax", "decimal", "robust"])
def test_columns_are_scaled_together_as_each_would_be_alone(method):
    table = np.random.default_rng(0).normal(size=(50_000, 5)) * [1, 30, 0, 500, 2]
    table[::7, 1] = table[:, 4] = np.nan
    scaler = Scaler(method).fit(table)
    alone = [Scaler(method).fit_transform(table[:, [at]]).to_numpy() for at in range(5)]
    np.testing.assert_array_equal(scaler.transform(table).to_numpy(), np.hstack(alone))
    np.testing.assert_allclose(scaler.inverse_transform(scaler.transform(table)), table, atol=1e-9)
