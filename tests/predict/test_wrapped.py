import warnings

import numpy as np
import polars as pl
import pytest
from sklearn.base import is_classifier, is_regressor
from sklearn.datasets import load_iris, make_classification
from sklearn.linear_model import LinearRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

import assay
from assay import AssayError
from assay._estimator.dense import Dense
from assay._estimator.tasks import task_of
from assay._runtime.errors import AssayWarning
from assay.distance.encoding import encode, learn
from assay.predict.catalogue import model, names

QUICK = {
    "linear": {},
    "logistic": {},
    "svm": {},
    "linear-svm": {},
    "poly-svm": {},
    "mlp": {"max_iter": 30, "learning_rate_init": 0.02, "hidden_layer_sizes": 20},
    "forest": {"n_estimators": 5, "n_jobs": 1},
    "boosting": {"max_iter": 6, "learning_rate": 0.5, "n_jobs": 1},
}
PAIRS = [(name, task) for task in ("classification", "regression") for name in QUICK if name in names(task)]
UNLIKE_REPEATS = {
    "svm": "the solver stops at a tolerance, and calibration draws rows",
    "forest": "each tree draws rows",
    "boosting": "the size of a leaf counts rows",
}


@pytest.fixture(scope="module")
def mixed():
    random = np.random.default_rng(0)
    size, colour = random.normal(5000, 1000, 400), random.choice(["red", "green", "blue"], 400)
    price = 3 * size + 4000 * (colour == "red") + 1e6
    table = pl.DataFrame({"size": size, "colour": colour, "empty": pl.Series([None] * 400, dtype=pl.Float64)})
    holes = table.with_columns(pl.when(pl.int_range(400) % 40 > 0).then(pl.col("size", "colour")))
    targets = {"regression": price, "classification": np.where(price > np.median(price), "dear", "cheap")}
    return holes, {task: pl.Series("price", target) for task, target in targets.items()}


@pytest.mark.parametrize(("name", "task"), [pair for pair in PAIRS if "-" not in pair[0]] + [("svm", "auto")])
def test_the_estimator_contract(name, task):
    excused = (
        {"check_sample_weight_equivalence_on_dense_data": UNLIKE_REPEATS[name]}
        if name in UNLIKE_REPEATS
        else {}
    )
    results = check_estimator(
        model(name, task=task, **QUICK[name]), on_fail=None, on_skip=None, expected_failed_checks=excused
    )
    assert [(one["check_name"], one["exception"]) for one in results if one["status"] == "failed"] == []


@pytest.mark.parametrize(("name", "task"), PAIRS)
def test_labels_gaps_and_new_levels_are_taken_and_the_model_is_stored(name, task, mixed, tmp_path):
    table, targets = mixed
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        fitted = model(name, **QUICK[name]).fit(table[:300], targets[task][:300])
    assert fitted.task_ == task and fitted.score(table[300:], targets[task][300:]) > 0.85
    assert "for price, from 300 rows" in str(fitted) and len(fitted.to_polars())
    strange = pl.DataFrame({"colour": ["mauve", None], "empty": [1.0, None], "size": [1e300, None]})
    answers = fitted.predict_proba(strange) if task == "classification" else fitted.predict(strange)
    assert np.isfinite(answers).all()
    if task == "classification":
        assay.save(fitted, tmp_path / "model.assay")
        assert (assay.load(tmp_path / "model.assay").predict_proba(strange) == answers).all()


def test_dense_outputs_are_named_and_new_values_are_safe():
    matrix = learn(
        pl.DataFrame({"x": [1.5, 3.5, None, 2.5], "c": ["a", "b", "c", "a"], "yes": [True, False] * 2})
    )
    dense = Dense.of(matrix)
    assert dense.names == ["x", "x is missing", "c is a", "c is b", "c is c", "yes is true"]
    assert dense.sources == ["x", "x", "c", "c", "c", "yes"]
    assert dense(matrix)[0] == pytest.approx([-(1.5**0.5), 0, 1, 0, 0, 1])
    later = encode(pl.DataFrame({"x": [None, 2.5], "c": ["z", None], "yes": [None, False]}), matrix.columns)
    assert dense(later).tolist() == [[0, 1, 0, 0, 0, 0.5], [0, 0, 0, 0, 0, 0]]
    assert (dense.sparse(matrix).toarray() == dense(matrix)).all()


def test_only_common_levels_get_indicators():
    codes = [f"rare {row}" for row in range(500)] + [f"common {row % 150}" for row in range(600)]
    names = Dense.of(learn(pl.DataFrame({"code": codes}))).names
    assert len(names) == 100 and all("common" in name for name in names)


@pytest.mark.parametrize(
    ("target", "task"),
    [
        (["1", "2"], "classification"),
        ([True, None, False], "classification"),
        (list(range(10)), "classification"),
        ([100.0, 200.0] * 3, "classification"),
        ([10, 20, 30, 40], "regression"),
        ([0.5, 1.0] * 3, "regression"),
    ],
)
def test_the_target_decides_the_task(target, task):
    assert task_of(pl.Series(target)) == task


def test_a_long_run_of_codes_is_questioned():
    with pytest.warns(AssayWarning, match="codes of classes"):
        assert task_of(np.arange(260) % 26) == "regression"


def test_searches_stratify_classes_and_score_numbers():
    X, y = load_iris(return_X_y=True)
    assert cross_val_score(model("svm"), X, y, cv=3).min() > 0.9
    search = GridSearchCV(model("svm"), {"C": [0.001, 1]}, scoring="neg_mean_squared_error", cv=2)
    assert search.fit(X[:, 1:], X[:, 0]).best_params_ == {"C": 1}
    assert is_regressor(search.best_estimator_) and not hasattr(search.best_estimator_, "predict_proba")
    assert is_classifier(search.best_estimator_.fit(X, y))


def test_coefficients_are_in_the_units_of_the_data(mixed):
    X = np.random.default_rng(0).normal([10, -500], [0.01, 300], (50, 2))
    y = X @ [40, 0.2] + np.sin(np.arange(50))
    peer = LinearRegression().fit(X, y)
    found = model("linear").fit(X, y).to_polars()["coefficient"]
    assert found.to_list() == pytest.approx([peer.intercept_, *peer.coef_])
    logistic = model("logistic").fit(X, y > y.mean())
    intercept, *slopes = logistic.to_polars()["coefficient"]
    assert 1 / (1 + np.exp(-intercept - X @ slopes)) == pytest.approx(logistic.predict_proba(X)[:, 1])


def test_support_vectors_and_margin_of_a_plain_case():
    X, y = [[9, 9], [0, 0], [-3, 1], [4, 0], [7, 2]], [None, "a", "a", "b", "b"]
    for kernel in ("linear", np.inner):
        fitted = model("svm", kernel=kernel, C=1000, standardize=False).fit(X, y)
        assert fitted.support_.tolist() == [1, 3] and fitted.margin_ == pytest.approx(4, rel=1e-3)


def test_svm_predicts_as_scikit_learn_does_with_honest_probabilities():
    X, y = make_classification(1600, flip_y=0.2, random_state=0)
    ours = model("svm").fit(X[:600], y[:600])
    peer = make_pipeline(StandardScaler(), SVC()).fit(X[:600], y[:600])
    assert (ours.predict(X) == peer.predict(X)).all()
    likeliest = ours.predict_proba(X[600:]).max(axis=1).mean()
    assert likeliest == pytest.approx(ours.score(X[600:], y[600:]), abs=0.06)
    large = model("linear-svm").fit(X, y)
    assert log_loss(y, large.predict_proba(X)) < 0.55 and 0 < len(large.support_) < 1600


def test_a_sampled_svm_says_so_and_keeps_every_class(monkeypatch):
    monkeypatch.setattr("assay.predict.wrapped.svm._MOST_ROWS", 50)
    X, y = make_classification(1300, random_state=0)
    y[7] = 2
    with pytest.warns(AssayWarning, match="a random 50 of the 1,300 rows"):
        fitted = model("svm").fit(X, y)
    assert fitted.rows_ == 50 and 7 in fitted.support_


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: model("forrest"), 'Did you mean "forest"'),
        (lambda: model("ripper", task="regression"), "predicts classes, not numbers"),
        (lambda: model("svm", gama=1), 'Did you mean "gamma"'),
        (lambda: model("svm", C=-1), "'C' parameter"),
        (lambda: model("svm", kernel=lambda a, b: -a @ b.T), "not positive semi-definite"),
        (lambda: model("svm", kernel=lambda a, b: a @ b.T + a[:, :1]), "not symmetric"),
        (lambda: model("svm", kernel=lambda a, b: 1.0), "two arrays of rows"),
    ],
)
def test_mistakes_get_plain_errors(make, message):
    with pytest.raises(AssayError, match=message):
        make().fit(*load_iris(return_X_y=True))


def test_an_unsettled_fit_says_so_plainly():
    with pytest.warns(AssayWarning, match="had not settled after 1 step") as caught:
        model("logistic", max_iter=1).fit(*load_iris(return_X_y=True))
    assert len(caught) == 1


def test_a_tree_follows_its_target(mixed, tmp_path):
    table, targets = mixed
    check_estimator(model("tree"), on_skip=None)
    for task, target in targets.items():
        assay.save(model("tree", max_depth=2).fit(table, target), tmp_path / "model.assay")
        either, exact = (
            assay.load(tmp_path / "model.assay"),
            model("tree", task=task, max_depth=2).fit(table, target),
        )
        assert type(either.estimator_) is type(exact) and str(either) == str(exact)
        assert (either.predict(table) == exact.predict(table)).all()
        assert either.reasons(table).equals(exact.reasons(table))


@pytest.mark.parametrize("name", ["forest", "boosting"])
def test_trees_learn_from_many_levels_and_not_from_an_identifier(name):
    codes = np.random.default_rng(0).integers(600, size=5000)
    table = pl.DataFrame({"zip": [f"z{code}" for code in codes], "id": [f"u{row}" for row in range(5000)]})
    fitted = model(name, **QUICK[name]).fit(table[:4000], codes[:4000] % 3)
    assert fitted.score(table[4000:], codes[4000:] % 3) > 0.95
    assert "zip" in fitted.to_polars()["column"]


@pytest.mark.parametrize(("scale", "centre"), [(1e-12, 0), (1, 1e12)])
def test_a_forest_learns_a_target_in_any_units(scale, centre):
    X = np.random.default_rng(0).normal(size=(200, 2))
    y = X[:, 0] * scale + centre
    assert model("forest", **QUICK["forest"]).fit(X, y).score(X, y) > 0.95
