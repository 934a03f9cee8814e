import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import assay
from assay.evaluate import compare, complexity_curve, confusion, curves, learning_curve, validate
from assay.evaluate.held_out import Truth
from assay.evaluate.plans import Plan
from assay.predict import KNN, DecisionTree, NaiveBayes, model


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    x, plan = rng.normal(size=400), rng.choice(["a", "b", "c"], 400)
    outcome = np.where(x + (plan == "a") + rng.normal(size=400) > 1, "yes", "no")
    return pl.DataFrame({"x": x, "plan": plan, "noise": rng.normal(size=400), "outcome": outcome})


@pytest.mark.parametrize("seed", range(10))
def test_folds_are_stratified_and_test_each_row_once(seed):
    values = np.random.default_rng(seed).choice(3, 103, p=[0.8, 0.17, 0.03]).astype(float)
    values[5] = np.nan
    folds, _ = Plan(seed=seed).folds(Truth(values, np.arange(103), np.arange(3)))
    assert sorted(np.concatenate([fold.test for fold in folds])) == [*range(5), *range(6, 103)]
    counts = np.array([np.bincount(values[fold.test].astype(int), minlength=3) for fold in folds])
    assert np.ptp(counts, axis=0).max() <= 1
    assert all(len({*fold.train, *fold.test}) == 102 == len(fold.train) + len(fold.test) for fold in folds)


def test_holdout_groups_and_time():
    rng = np.random.default_rng(0)
    values, groups, days = (rng.integers(0, top, 400) for top in (2, 40, 30))
    alone = Truth(values * 1.0, np.arange(400), np.arange(2))
    ((train, test),), _ = Plan(holdout=0.25).folds(alone)
    assert (len(train), len(test)) == (300, 100)
    assert values[test].mean() == pytest.approx(values.mean(), abs=0.01)
    for train, test in Plan().folds(Truth(values * 1.0, groups, np.arange(2)))[0]:
        assert not set(groups[train]) & set(groups[test])
    folds, method = Plan().folds(alone, days * 1.0)
    assert len(folds) == 5
    assert "earlier rows" in method
    assert all(days[train].max() < days[test].min() for train, test in folds)


def test_agrees_with_scikit_learn_on_given_folds(table):
    X, y = table.select("x", "noise").to_numpy(), table["outcome"].to_numpy()
    ours = validate(LogisticRegression(), X, y, cv=KFold(4))
    for name in ("accuracy", "roc_auc"):
        theirs = cross_val_score(LogisticRegression(), X, y, cv=KFold(4), scoring=name)
        assert ours.scores[name].by_fold == pytest.approx(theirs)
    assert validate(LogisticRegression(), X, y, cv=np.arange(400) // 100).score == ours.score
    assert validate(LinearSVC(), X, y).metric == "roc_auc"


def test_any_table_gives_the_same_scores(table):
    by_name = validate(DecisionTree(), table, "outcome")
    frame = pd.DataFrame(table.to_dict(as_series=False))
    assert (
        validate(DecisionTree(), frame.drop(columns="outcome"), frame["outcome"], n_jobs=1).score
        == by_name.score
    )
    assert by_name.baseline == 0.5 < by_name.interval[0] < by_name.score < by_name.training_score
    assert confusion(by_name).matrix.sum() == 400
    assert curves(by_name).positive == "yes"
    assert by_name.to_polars()["metric"].to_list() == [
        "roc_auc",
        "accuracy",
        "precision",
        "recall",
        "f1",
        "kappa",
    ]
    assert validate(model("knn"), table, "x").metric == "r2"


def test_selection_inside_the_fold_scores_at_chance():
    rng = np.random.default_rng(0)
    selecting = make_pipeline(SelectKBest(k=20), LogisticRegression())
    assert not validate(selecting, rng.normal(size=(100, 2000)), np.arange(100) % 2).headline.beats_baseline


def test_groups_stop_a_model_from_recognising_people():
    rng = np.random.default_rng(0)
    person = np.repeat(np.arange(60), 5)
    visits = pl.DataFrame({"person": person, "height": rng.normal(size=60)[person], "ill": person % 2})
    assert validate(KNN(1), visits.drop("person"), "ill").score > 0.95
    assert not validate(KNN(1), visits, "ill", groups="person").headline.beats_baseline


class Coin(ClassifierMixin, BaseEstimator):
    def __init__(self, seed=0):
        self.seed = seed

    def fit(self, X, y):
        self.classes_, self.rng_ = (
            np.unique(y),
            np.random.default_rng([self.seed, int(X["x"].sum() * 1e6) % 999]),
        )
        return self

    def predict(self, X):
        return self.rng_.choice(self.classes_, len(X))


def test_compare_tells_gaps_from_noise(table):
    ranked = compare({"coin": Coin(), "bayes": NaiveBayes(), "logistic": model("logistic")}, table, "outcome")
    assert ranked.metric == "accuracy"
    assert ranked.to_polars()["model"][-1] == "coin"
    assert {ranked.best, *ranked.within_noise} == {"bayes", "logistic"}
    assert "within noise" in ranked.answer


def test_choosing_among_coins_is_not_rewarded(table):
    ranked = compare([Coin(seed) for seed in range(30)], table, "outcome")
    assert len(ranked.within_noise) >= 26
    assert ranked.chosen.score < ranked[ranked.best].score - 0.02


def test_fitting_curves_show_overfitting(table):
    depths = complexity_curve(
        DecisionTree("gini", pruning=None), table, "outcome", values=[1, 3, 20]
    ).to_polars()
    assert depths["training"].is_sorted()
    assert depths["training"][-1] - depths["score"][-1] > 0.1
    sizes = learning_curve(KNN(1), table, "outcome")
    assert sizes.values[-1] == 320
    assert "overfits" in sizes.answer


def test_every_result_draws(table):
    scored = validate(NaiveBayes(), table, "outcome")
    others = [
        compare([NaiveBayes(), KNN()], table, "outcome"),
        learning_curve(NaiveBayes(), table, "outcome"),
    ]
    charts = [assay.plot(scored, kind) for kind in ("roc", "precision-recall", "lift", "confusion")]
    charts += map(assay.plot, [*others, curves(scored), confusion(scored), validate(KNN(), table, "x")])
    assert all("layer" in chart.to_dict() for chart in charts)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"cv": 1}, "at least 2"),
        ({"cv": 500}, "cannot make 500 parts of 400 rows"),
        ({"holdout": 25}, "between 0 and 1"),
        ({"groups": "plan"}, "5 parts of 3 groups"),
        ({"time": "plan"}, "dates or numbers"),
        ({"groups": [1, 2]}, "400 rows"),
        ({"time": "when"}, 'no column "when"'),
    ],
)
def test_bad_plans(table, options, words):
    with pytest.raises(assay.AssayError, match=words):
        validate(NaiveBayes(), table, "outcome", **options)
