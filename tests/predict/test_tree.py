import math
from datetime import date, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest
import vl_convert
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import assay
from assay import AssayError
from assay.distance.encoding import encode
from assay.predict import DecisionTree, RegressionTree, model
from assay.report.tree_chart import tree_chart
from tests.predict.messy import by_sql, messy

PLAIN = {"pruning": None, "min_samples_leaf": 1}
OPTIONS = [
    {},
    {"categories": "multiway"},
    {"criterion": "gini", **PLAIN},
    {"criterion": "entropy", "categories": "multiway", "pruning": "mdl"},
    {"criterion": "misclassification", "pruning": "penalty"},
    {"criterion": "gini", "pruning": "validation", "max_leaf_nodes": 30},
]


@pytest.mark.parametrize("method", [DecisionTree, RegressionTree])
def test_trees_keep_the_scikit_learn_contract(method):
    results = check_estimator(method(), on_fail=None, on_skip=None)
    assert [(one["check_name"], one["exception"]) for one in results if one["status"] == "failed"] == []


def test_w19_entropy_and_gain():
    groups, classes = ["a"] * 60 + ["b"] * 40, [0] * 48 + [1] * 12 + [0] * 2 + [1] * 38
    nodes = DecisionTree("entropy").fit(pl.DataFrame({"group": groups}), classes).nodes()
    assert nodes["impurity"].to_list() == pytest.approx([1, 0.7219, 0.2864], abs=1e-4)
    assert nodes["gain"].to_list() == [pytest.approx(0.4523, abs=1e-4), None, None]


def test_w21_the_cut_of_least_gini():
    income = pl.DataFrame({"income": [125.0, 100, 70, 120, 95, 60, 220, 85, 75, 90]})
    nodes = DecisionTree("gini", max_depth=1, **PLAIN).fit(income, list("NNNNYNNYNY")).nodes()
    assert nodes["impurity"][0] - nodes["gain"][0] == pytest.approx(0.3)
    assert nodes["test"][1] == "income is at most 98"  # A short number between 95 and 100.


def test_w23_optimistic_and_pessimistic_error():
    table, classes = pl.DataFrame({"x": np.repeat(list("abcd"), 6)}), list("YYYYYNNNNNNYYYYYNNNNNNYY")
    tree = DecisionTree(categories="multiway", pruning=None, penalty=1).fit(table, classes)
    assert (tree.get_n_leaves(), tree.optimistic_error_) == (4, 0.25)
    assert tree.pessimistic_error_ == pytest.approx(0.4167, abs=1e-4)


def test_w24_description_length():
    table = np.zeros((128, 16))
    table[:, 0] = np.repeat([0, 1, 2], [40, 40, 48])
    tree = DecisionTree().fit(table, np.repeat([0, 1, 2, 3], [40, 40, 41, 7]))
    assert (tree.get_n_leaves(), tree.get_depth(), tree.description_length_) == (3, 2, 63)


@pytest.mark.parametrize("categories", ["grouped", "multiway"])
def test_e23_a_gain_under_the_mean_cannot_win_by_its_ratio(categories):
    table = pl.DataFrame({"A": list("pp" + "q" * 18), "B": list("p" * 7 + "qqq" + "pp" + "q" * 8)})
    tree = DecisionTree(categories=categories, pruning=None).fit(table, list("Y" * 10 + "N" * 10))
    assert tree.nodes()["test"][1] == "B is p"


def test_e24_a_threshold_between_close_values_is_printed_whole():
    table = pl.DataFrame({"x": [1.0000001, 1.0000002] * 5})
    tree = DecisionTree().fit(table, list("ab" * 5))
    assert "x is at most 1.00000015: a" in str(tree)
    assert tree.predict(table).tolist() == by_sql(tree, table) == list("ab" * 5)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("options", OPTIONS)
def test_the_rules_and_their_sql_are_the_tree(options, seed):
    (table, amounts), (later, _) = messy(400, seed), messy(600, 9, strange=True)
    tree = DecisionTree(**options).fit(table, np.digitize(amounts, [0, 2]))
    matrix = encode(later, tree.columns_)
    assert (sum(one.rule.mask(matrix).astype(int) for one in tree.rules_) == 1).all()
    assert tree.predict(later).tolist() == by_sql(tree, later)
    covered = [one.rule.mask(encode(table, tree.columns_)).sum() for one in tree.rules_]
    assert covered == [one.rows for one in tree.rules_]
    assert all(
        one.right == tree.counts_[node].max() for one, node in zip(tree.rules_, leaves(tree), strict=True)
    )
    assert len(str(tree).splitlines()) == len(tree.nodes()) + 1


def leaves(tree):
    return tree.nodes().filter(pl.col("gain").is_null())["node"]


@pytest.mark.parametrize("pruning", ["penalty", "validation", None])
def test_a_regression_tree_predicts_the_means_of_its_rules(pruning):
    (table, amounts), (later, truth) = messy(1500, 0), messy(600, 9)
    tree = RegressionTree(pruning=pruning, subtree_raising=True).fit(table, amounts + 1e9)
    matrix = encode(table, tree.columns_)
    means = [amounts[one.rule.mask(matrix)].mean() for one in tree.rules_]
    assert [one.prediction - 1e9 for one in tree.rules_] == pytest.approx(means, abs=1e-4)
    assert tree.predict(later).tolist() == by_sql(tree, later)
    assert tree.score(later, truth + 1e9) > 0.5


def test_the_weather_tree_as_a_person_reads_it(data):
    weather = assay.read(data / "classify" / "weather.nominal.arff")
    tree = DecisionTree(categories="multiway").fit(weather.drop("play"), weather["play"])
    assert str(tree).splitlines() == [
        "play (5 leaves, depth 2)",
        "├─ outlook is sunny (5 rows)",
        "│  ├─ humidity is high: no (3 rows, 100% right)",
        "│  └─ humidity is normal: yes (2 rows, 100% right)",
        "├─ outlook is overcast: yes (4 rows, 100% right)",
        "└─ outlook is rainy (5 rows)",
        "   ├─ windy is TRUE: no (2 rows, 100% right)",
        "   └─ windy is FALSE: yes (3 rows, 100% right)",
        "A value that no branch names, missing ones included, follows the branch with the most rows.",
    ]


def test_missing_values_follow_the_branch_that_they_resemble():
    table = pl.DataFrame({"x": [1.0] * 5 + [9.0] * 20 + [None] * 5})
    tree = DecisionTree().fit(table, ["a"] * 5 + ["b"] * 20 + ["a"] * 5)
    assert "x is at most 5 or missing: a" in str(tree)
    tree.fit(table, ["a"] * 25 + ["b"] * 5)
    assert tree.to_polars()["rule"].to_list() == ["x is filled in", "x is missing"]
    assert tree.predict(pl.DataFrame({"x": [1e9, None]})).tolist() == ["a", "b"]


@pytest.mark.parametrize("options", OPTIONS)
def test_names_of_rows_and_thousands_of_levels_never_win(options):
    random = np.random.default_rng(0)
    x = random.normal(size=6000)
    table = pl.DataFrame(
        {
            "row": [f"r{row}" for row in range(6000)],
            "shop": [f"s{shop}" for shop in random.integers(0, 1200, 6000)],
            "x": x,
        }
    )
    amounts = x + 3 * random.normal(size=6000)
    shared = {"categories": options.get("categories", "grouped"), "max_depth": 1}
    for tree in (
        DecisionTree(**options | shared).fit(table, amounts > 0),
        RegressionTree(**shared).fit(table, amounts),
    ):
        assert tree.feature_importances_.tolist() == [0, 0, 1]


def test_many_levels_that_matter_are_grouped():
    shops = np.random.default_rng(0).integers(0, 300, 6000)
    tree = DecisionTree().fit(pl.DataFrame({"shop": [f"s{shop}" for shop in shops]}), shops % 3)
    assert (tree.get_n_leaves(), tree.optimistic_error_) == (3, 0)


def test_dates_and_ranks_are_cut_in_their_own_terms():
    days = [date(2024, 1, 1) + timedelta(days=10 * step) for step in range(20)]
    assert "day is no later than 2024-03-31" in str(
        DecisionTree().fit({"day": days}, [day.month > 3 for day in days])
    )
    sizes = ["xs", "s", "m", "l", "xl"] * 4
    assert "size is at most m" in str(DecisionTree().fit({"size": sizes}, ["l" in size for size in sizes]))


@pytest.mark.parametrize(
    ("limit", "holds"),
    [
        ({"max_depth": 3}, lambda nodes: nodes["depth"].max() == 3),
        ({"max_leaf_nodes": 7}, lambda nodes: nodes["gain"].null_count() == 7),
        ({"min_samples_leaf": 30}, lambda nodes: nodes["rows"].min() >= 30),
        ({"min_samples_split": 90}, lambda nodes: nodes.drop_nulls("gain")["rows"].min() >= 90),
        ({"min_impurity_decrease": 0.02}, lambda nodes: (nodes["gain"] * nodes["rows"]).min() >= 0.02 * 500),
    ],
)
def test_each_limit_stops_growth(limit, holds):
    table, amounts = messy(500, 1)
    assert holds(DecisionTree(pruning=None, **limit).fit(table, amounts > 1).nodes())
    assert not holds(DecisionTree(pruning=None).fit(table, amounts > 1).nodes())


def test_early_stopping_misses_what_pruning_afterwards_keeps():
    table = np.array([[0, 0], [0, 1], [1, 0], [1, 1]] * 10)
    either = table[:, 0] != table[:, 1]
    assert DecisionTree("gini").fit(table, either).get_n_leaves() == 4
    assert DecisionTree("gini", early_stopping=True).fit(table, either).get_n_leaves() == 1


def test_probabilities_rank_rows(data):
    telco = assay.read(data / "tables" / "telco-churn.csv")
    table, churn = telco.drop("Churn"), telco["Churn"]
    chances = DecisionTree().fit(table[:5000], churn[:5000]).predict_proba(table[5000:])
    assert roc_auc_score(churn[5000:], chances[:, 1]) > 0.78
    assert 0 < chances.min() < chances.max() < 1


def test_weights_that_are_not_counts_have_no_scale():
    table, amounts = messy(300, 2)
    weights = np.random.default_rng(0).uniform(0.5, 2, 300)
    small, large = (DecisionTree().fit(table, amounts > 1, weights * scale) for scale in (2.0**-12, 2.0**12))
    assert str(small) == str(large) != str(DecisionTree().fit(table, amounts > 1))


def test_threads_change_nothing():
    table = np.random.default_rng(0).normal(size=(30_000, 20))
    one, two = (DecisionTree(max_depth=6, n_jobs=jobs).fit(table, table.sum(axis=1) > 0) for jobs in (1, 2))
    assert str(one) == str(two)


def test_pandas_in_a_grid_search():
    table, amounts = messy(300, 3)
    frame = pd.DataFrame(table.to_dict(as_series=False))
    search = GridSearchCV(make_pipeline(DecisionTree()), {"decisiontree__max_depth": [1, 4]}, cv=2)
    assert search.fit(frame, amounts > 1).best_score_ > 0.65


@pytest.mark.parametrize("method", [DecisionTree, RegressionTree])
def test_a_stored_tree_is_the_same_and_a_damaged_one_is_refused(method, tmp_path):
    table, amounts = messy(300, 4)
    tree = method().fit(table, np.round(amounts / 3))
    assay.save(tree, tmp_path / "tree.assay")
    loaded = assay.load(tmp_path / "tree.assay")
    assert (str(loaded), loaded.predict(table).tolist()) == (str(tree), tree.predict(table).tolist())
    for field in ("column", "ways", "first_child", "gap_branch", "level_stop"):
        loaded.tree_ = tree.tree_._replace(**{field: getattr(tree.tree_, field) + 99})
        assay.save(loaded, tmp_path / "damaged.assay")
        with pytest.raises(AssayError):
            assay.load(tmp_path / "damaged.assay")


@pytest.mark.parametrize(
    "wrong",
    [
        {"criterion": "ginni"},
        {"categories": "binary"},
        {"pruning": "none"},
        {"max_depth": 0},
        {"min_samples_leaf": 0.1},
        {"confidence": 0.9},
        {"pruning": "penalty", "penalty": math.nan},
        {"pruning": "validation", "validation_fraction": 1},
    ],
)
def test_bad_parameters_are_named(wrong):
    with pytest.raises(AssayError, match=list(wrong)[-1]):
        DecisionTree(**wrong).fit([[0], [1]], [0, 1])


def test_a_rare_class_is_ranked_though_it_is_never_predicted():
    random = np.random.default_rng(0)
    table = random.normal(size=(8000, 3))
    rare = random.random(8000) < np.where(table[:, 0] > 0.5, 0.1, 0.01)
    tree = DecisionTree().fit(table, rare)
    assert not tree.predict(table).any()
    assert roc_auc_score(rare, tree.predict_proba(table)[:, 1]) > 0.7


def test_a_reason_speaks_of_gaps_and_new_levels_only_where_they_matter():
    tree = DecisionTree().fit(pl.DataFrame({"town": ["Ayr"] * 9 + ["Ely"] * 5}), [0] * 9 + [1] * 5)
    reasons = tree.reasons(pl.DataFrame({"town": ["Ayr", "Ely", "Rye", None]}))
    assert reasons.to_list() == ["town is Ayr", "town is Ely", *[str(tree.rules_.decisions[0].rule)] * 2]


def test_a_notebook_shows_the_tree_and_text_stays_text():
    tree = DecisionTree().fit(pl.DataFrame({"<b>": ["\x1b[2J", "x"] * 5}), [0, 1] * 5)
    assert "&lt;b&gt; is \\x1b[2J: 0" in tree._repr_mimebundle_()["text/html"]
    assert "DecisionTree" in DecisionTree()._repr_mimebundle_()["text/plain"]


@pytest.mark.parametrize(
    "tree", [DecisionTree("gini", **PLAIN), DecisionTree(min_samples_leaf=400), RegressionTree()]
)
def test_the_picture_gives_each_end_its_own_row_and_accounts_for_every_row(tree):
    table, amounts = messy(500, 5)
    chart = tree_chart(tree.fit(table, np.round(amounts / 2))).to_dict()
    (marks,) = chart["datasets"].values()
    ends = [mark for mark in marks if mark["ending"]]
    assert len({mark["y"] for mark in ends}) == len(ends) <= 20
    assert sum(mark["share"] for mark in ends) == pytest.approx(1)
    assert ("print the tree" in chart["title"]["subtitle"]) == (len(ends) < tree.get_n_leaves())
    assert vl_convert.vegalite_to_svg(chart).count(" rows") >= len(ends)


def test_counts_are_repeated_rows_and_survey_weights_are_not():
    table, amounts = messy(300, 2)
    counts = np.random.default_rng(0).integers(1, 4, 300)
    rows, classes = np.repeat(np.arange(300), counts), amounts > 1
    assert str(DecisionTree().fit(table, classes, counts)) == str(
        DecisionTree().fit(table[rows], classes[rows])
    )
    assert str(DecisionTree().fit(table, classes, np.full(300, 5000))) == str(
        DecisionTree().fit(table, classes)
    )


def test_too_many_classes_are_refused():
    with pytest.raises(AssayError, match="1,001 classes"):
        DecisionTree().fit(np.zeros((1001, 1)), np.arange(1001))


@pytest.mark.parametrize("name", ["tree", "rules", "ripper"])
def test_a_column_of_0_and_1_reads_as_such(name, tmp_path):
    table = pl.DataFrame({"member": [0, 0, 1] * 20})
    assay.save(model(name).fit(table, table["member"] == 1), tmp_path / "model.assay")
    fitted = assay.load(tmp_path / "model.assay")
    assert fitted.reasons(table[2:3]).item() == "member is 1" and "at most" not in str(fitted)
    assert fitted.predict(pl.DataFrame({"member": [0.0, 1.0, None]})).tolist() == [False, True, False]


@pytest.mark.parametrize(("copies", "chosen"), [(10, "B"), (100, "A")])
def test_the_mean_gain_guard_yields_to_a_sure_gain_only_in_a_large_node(copies, chosen):
    table = pl.DataFrame({"A": list("x" * 2 + "y" * 18), "B": list("u" * 7 + "v" * 3 + "u" * 2 + "v" * 8)})
    tree = DecisionTree(max_depth=1).fit(table, [1] * 10 + [0] * 10, np.full(20, copies))
    assert tree.outline()[1].test.column.name == chosen
