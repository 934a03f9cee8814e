import numpy as np
import polars as pl
import pytest
from sklearn import metrics

import assay
from assay.evaluate import confusion, curves
from assay.evaluate.held_out import HeldOut, Truth
from assay.evaluate.scores import scores_of


def held(actual, predicted, ranking=None, classes=None, positive=None, units=None, folds=None):
    rows = np.arange(len(actual))
    classes = None if classes is None else np.arange(classes)
    truth = Truth(np.asarray(actual, float), rows if units is None else units, classes, positive)
    trivial = np.full(len(rows), truth.trivial(rows))
    return HeldOut(truth, rows, rows * 0 if folds is None else folds, predicted * 1.0, trivial, ranking)


@pytest.mark.parametrize("seed", range(5))
def test_two_classes_agree_with_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    actual = (rng.random(300) < 0.3).astype(int)
    ranking = (actual + rng.normal(size=300)).round(1)
    predicted = (ranking > 0.6).astype(int)
    scores = scores_of(held(actual, predicted, ranking, 2, 1))
    assert scores["roc_auc"].value == pytest.approx(metrics.roc_auc_score(actual, ranking))
    for name in ("accuracy", "precision", "recall", "f1"):
        assert scores[name].value == pytest.approx(getattr(metrics, f"{name}_score")(actual, predicted))
    assert scores["kappa"].value == pytest.approx(metrics.cohen_kappa_score(actual, predicted))
    assert scores["accuracy"].baseline == pytest.approx(1 - actual.mean())
    drawn = curves(actual, ranking)
    assert drawn.roc_auc == pytest.approx(scores["roc_auc"].value)
    assert drawn.average_precision == pytest.approx(metrics.average_precision_score(actual, ranking))
    assert drawn.lift[-1] == pytest.approx(1)
    assert drawn.lift == pytest.approx(drawn.precision / actual.mean())


def test_several_classes_and_numbers_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    actual, predicted = rng.integers(0, 4, (2, 200))
    scores = scores_of(held(actual, predicted, classes=4))
    assert scores["f1"].value == pytest.approx(metrics.f1_score(actual, predicted, average="macro"))
    amounts = 1e9 + rng.normal(size=200)
    guesses = amounts + rng.normal(size=200) / 2
    scores = scores_of(held(amounts, guesses))
    assert scores["r2"].value == pytest.approx(metrics.r2_score(amounts, guesses))
    assert scores["rmse"].value == pytest.approx(metrics.root_mean_squared_error(amounts, guesses))
    assert scores["rmse"].baseline == pytest.approx(amounts.std())


def test_auc_ignores_the_scale_of_each_fold():
    actual, folds = np.tile([0, 1], 20), np.repeat([0, 1], 20)
    assert scores_of(held(actual, actual, actual + 5.0 * folds, 2, 1, folds=folds))["roc_auc"].value == 1


def test_folds_that_lack_a_class_do_not_drag_a_constant_model_below_chance():
    actual, folds = np.arange(50) < 3, np.arange(50) % 5
    prior = np.where(folds < 3, 2 / 40, 3 / 40)
    assert scores_of(held(actual, actual * 0, prior, 2, 1, folds=folds))["roc_auc"].value == 0.5


def test_intervals_cover_the_truth_about_as_often_as_they_claim():
    rng, covered = np.random.default_rng(0), []
    for _ in range(60):
        actual = np.arange(200) % 2
        ranking = actual * np.sqrt(2) + rng.normal(size=200)
        low, high = scores_of(held(actual, ranking > 0.7, ranking, 2, 1))["roc_auc"].interval
        covered.append(low <= 0.8413 <= high)
    assert 0.85 <= np.mean(covered) < 1


def test_intervals_count_groups_and_never_vanish():
    right = np.repeat(np.arange(20) % 4 > 0, 50)
    alone, grouped = (
        scores_of(held(np.ones(1000), right, classes=3, units=units))["accuracy"].interval
        for units in (None, np.repeat(np.arange(20), 50))
    )
    assert np.ptp(grouped) > 4 * np.ptp(alone)
    perfect = np.arange(20) % 2
    assert scores_of(held(perfect, perfect, classes=2, positive=1))["accuracy"].interval[0] < 0.85


def test_confusion_of_labels_with_gaps():
    counts = confusion(
        ["no", "no", "no", "yes", "yes", None], pl.Series(["no", "no", "yes", "yes", "no", "no"])
    )
    assert counts.matrix.tolist() == [[2, 1], [1, 1]]
    assert (counts.accuracy, counts.precision, counts.recall) == (0.6, 0.5, 0.5)
    assert counts.to_polars().columns == ["actual", "no", "yes"]
    assert confusion([1, 1, 2], [1, 3, 2], positive=1).recall == 0.5
    assert "\x1b" not in repr(confusion(["\x1b[2J", "a"], ["a", "a"]))


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: confusion([1, 2], [1]), "2 actual classes and 1 predicted"),
        (lambda: confusion([1, 2], ["1", "2"]), "text and the other numbers"),
        (lambda: confusion(["a", "b"], ["a", "b"], positive="c"), 'no class "c"'),
        (lambda: curves([0, 1, 2], [0.1, 0.2, 0.3]), "positive=CLASS"),
        (lambda: curves([0, 1], [0.1]), "shape"),
    ],
)
def test_bad_input(call, words):
    with pytest.raises(assay.AssayError, match=words):
        call()
