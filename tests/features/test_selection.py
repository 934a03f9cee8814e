import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import RFE
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import assay
from assay import AssayError
from assay.evaluate import validate
from assay.features import Selector, score_features
from assay.features.coded import Coded
from assay.features.links import p_values_given
from assay.features.methods import METHODS
from assay.predict import DecisionTree, NaiveBayes, model
from tests.predict.messy import messy

SUPERVISED = [method for method in METHODS if method != "variance"]


def planted(rows=400, seed=0):
    """A table in which a number, a label and a number with gaps matter, and its amounts."""
    random = np.random.default_rng(seed)
    numbers, labels = random.normal(size=(4, rows)), random.integers(0, 4, (2, rows))
    table = pl.DataFrame(
        {
            "noise": numbers[0] * 100,
            "number": numbers[1],
            "hue": np.array(list("abcd"))[labels[0]],
            "town": np.array(list("wxyz"))[labels[1]],
            "holed": pl.Series(numbers[2]).scatter(np.arange(0, rows, 15), None),
            "static": numbers[3],
        }
    )
    return table, numbers[1] + 2 * (labels[1] % 2) - numbers[2] + random.normal(size=rows) / 4


@pytest.mark.parametrize("numeric", [False, True], ids=["classes", "amounts"])
@pytest.mark.parametrize("method", SUPERVISED)
def test_each_method_finds_the_whole_columns_that_matter(method, numeric):
    table, amounts = planted()
    target = amounts if numeric else np.where(amounts > 1, "high", "low")
    selector = Selector(method, k=3).fit(table, target)
    assert selector.get_support().tolist() == [False, True, False, True, True, False]
    assert selector.transform(table).equals(table["number", "town", "holed"])
    if method != "tree":
        assert set(Selector(method).fit(table, target).selected_) == {"number", "town", "holed"}


def test_twenty_of_two_thousand_noise_columns_score_at_chance_inside_validate():
    random = np.random.default_rng(0)
    noise, classes = random.normal(size=(100, 2000)), np.arange(100) % 2
    honest = validate(make_pipeline(Selector(k=20), LogisticRegression()), noise, classes, cv=2)
    assert 0.35 < honest.score < 0.65
    # The same selection, made before the folds, would flatter.
    assert validate(LogisticRegression(), Selector(k=20).fit_transform(noise, classes), classes).score > 0.85


@pytest.mark.parametrize("method", ["auto", "backward", "rfe", "exhaustive"])
def test_an_exclusive_or_is_found(method):
    rows = np.random.default_rng(0).normal(size=(500, 6))
    assert Selector(method, k=2).fit(rows, rows[:, 1] * rows[:, 4] > 0).get_support(True).tolist() == [1, 4]


def test_an_exclusive_or_is_found_among_many_columns_and_parity_among_few():
    bits = np.random.default_rng(0).integers(0, 2, (600, 400))
    assert set(Selector().fit(bits, bits[:, 7] ^ bits[:, 300]).selected_) == {"x7", "x300"}
    assert set(Selector().fit(bits[:, :10], bits[:, 2:5].sum(axis=1) % 2).selected_) == {"x2", "x3", "x4"}


@pytest.mark.parametrize("method", ["auto", "mrmr", "forward"])
def test_a_near_copy_is_passed_over(method):
    one, other, noise, error = np.random.default_rng(0).normal(size=(4, 500))
    table = pl.DataFrame({"one": one, "copy": one + error / 50, "noise": noise, "other": other})
    chosen = set(Selector(method, k=2).fit(table, 2 * one + other).selected_)
    assert chosen in ({"one", "other"}, {"copy", "other"})


def test_stepwise_drops_the_column_that_forward_is_stuck_with():
    one, other, third, error = np.random.default_rng(0).normal(size=(4, 300))
    table = pl.DataFrame({"both": one + other + error / 2, "one": one, "other": other, "third": third})
    amounts = one + other + third / 5
    assert "both" in Selector("forward", k=3).fit(table, amounts).selected_
    assert "both" not in Selector("stepwise", k=3).fit(table, amounts).selected_


@pytest.mark.parametrize(
    ("method", "estimator"),
    [("forward", LinearDiscriminantAnalysis()), ("rfe", LogisticRegression()), ("rfe", model("logistic"))],
    ids=repr,
)
def test_wrappers_take_any_model(method, estimator):
    table, amounts = planted()
    selector = Selector(method, k=3, estimator=estimator, cv=2).fit(table, amounts > 1)
    assert set(selector.selected_) == {"number", "town", "holed"}


def test_recursive_elimination_agrees_with_scikit_learn():
    random = np.random.default_rng(0)
    rows = StandardScaler().fit_transform(random.normal(size=(80, 9)) @ random.normal(size=(9, 9)))
    amounts = rows @ random.normal(size=9)
    theirs = RFE(LinearRegression(), n_features_to_select=4).fit(rows, amounts)
    assert (
        Selector("rfe", 4, estimator=LinearRegression()).fit(rows, amounts).support_ == theirs.support_
    ).all()


def test_variance_needs_no_target_and_k_may_be_a_share():
    table = pd.DataFrame(
        {"same": [0.1] * 6, "wide": [0, 9] * 3, "slim": [0.1, 0.2, 0.3] * 2, "tag": list("aaaaab")}
    )
    assert Selector("variance").fit_transform(table).columns == ["wide", "slim", "tag"]
    assert Selector("variance", threshold=0.1).fit_transform(table).columns == ["wide", "tag"]
    assert Selector("variance", k=0.25).fit(table).selected_ == ["wide"]


def test_textbook_scores(data):
    weather = assay.read(data / "classify" / "weather.nominal.arff")
    scores = score_features(weather, "play", "information-gain")
    assert scores["column"].to_list() == ["outlook", "humidity", "windy", "temperature"]
    np.testing.assert_allclose(scores["information_gain"], [0.2467, 0.1518, 0.0481, 0.0292], atol=1e-4)
    np.testing.assert_allclose(scores["gain_ratio"], [0.1564, 0.1518, 0.0488, 0.0188], atol=1e-4)
    np.testing.assert_allclose(scores["chi2"], [3.547, 2.8, 0.933, 0.570], atol=1e-3)
    assert (
        score_features(weather.drop("play"), weather["play"], "gain").to_polars().equals(scores.to_polars())
    )
    assert "outlook" in repr(scores)


def test_correlations_are_pearsons_and_an_id_earns_no_score():
    table, amounts = planted()
    table = table.with_columns(id=pl.format("c{}", pl.int_range(pl.len())))
    assert score_features(table, amounts, "correlation")["number"] == pytest.approx(
        stats.pearsonr(table["number"], amounts)[0]
    )
    assert score_features(table, amounts > 1, "chi2")["id"] == 0


def test_the_test_within_strata_equals_the_plain_one():
    codes = np.random.default_rng(0).integers(0, 3, (3, 200)).astype(np.uint8)
    coded = Coded(codes, np.full(3, 4), np.ones(3, bool))
    tables = [stats.contingency.crosstab(*codes[::2, codes[1] == one]).count for one in range(3)]
    sums = [sum(stats.chi2_contingency(table, lambda_=power)[0] for table in tables) for power in (0, 1)]
    assert p_values_given(coded, coded, codes[2], np.array([[0, 1]]), 1)[0] == pytest.approx(
        stats.chi2.sf(min(sums), 12)
    )


@pytest.mark.parametrize("method", ["auto", "variance", "chi2", "forward", "lasso"])
def test_the_contract_of_scikit_learn(method):
    results = check_estimator(Selector(method, k=2, cv=2), on_fail=None, on_skip=None)
    assert [(one["check_name"], one["exception"]) for one in results if one["status"] == "failed"] == []


def test_a_stored_selector_needs_only_its_columns_and_leaves_them_as_they_are(tmp_path):
    (table, amounts), later = messy(300, 0), messy(30, 1, strange=True)[0]
    selector = Selector(k=3).fit(table, pl.Series(amounts).scatter([0, 5], None))
    assay.save(make_pipeline(selector, NaiveBayes()), tmp_path / "steps.assay")
    loaded = assay.load(tmp_path / "steps.assay")[0]
    assert loaded.transform(later[selector.selected_]).equals(later[list(selector.get_feature_names_out())])
    assert str(loaded).startswith("Selected 3 of 6 columns")


@pytest.mark.parametrize(
    ("selector", "words"),
    [
        (Selector("foward"), 'Did you mean "forward"'),
        (Selector(k=0), "at least 1"),
        (Selector("exhaustive"), "over 40,000 subsets"),
        (Selector("chi2", estimator=DecisionTree()), "uses no model"),
        (Selector("rfe", 2, estimator=NaiveBayes()), "neither importances nor coefficients"),
        (Selector("forward", threshold=1), "takes k"),
    ],
)
def test_bad_requests_are_refused(selector, words):
    with pytest.raises(AssayError, match=words):
        selector.fit(np.random.default_rng(0).normal(size=(40, 20)), np.arange(40) % 2)


def test_a_wrapper_finds_the_column_of_a_rare_class():
    random = np.random.default_rng(0)
    table, rare = random.normal(size=(600, 4)), np.arange(600) % 20 == 0
    table[rare, 2] += 1
    assert Selector("forward", k=1, estimator=NaiveBayes(), cv=2).fit(table, rare).selected_ == ["x2"]
