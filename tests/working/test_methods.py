"""Each method's working agrees with its result, and with arithmetic done here by hand."""

import pickle
import re
import zipfile

import numpy as np
import polars as pl
import pytest

import assay
from assay.cluster import DBSCAN, Agglomerative, Diana, KMeans
from assay.distance import distance
from assay.evaluate import confusion
from assay.features import PCA
from assay.outliers import LOF
from assay.patterns import itemsets, rules
from assay.predict import KNN, DecisionTree, NaiveBayes, RegressionTree, Ripper, model
from assay.prepare import Discretizer, Scaler
from assay.report.working.blocks import Equation, Table

LINE = [[0], [2], [5], [11], [21]]
POINTS = [[2, 10], [2, 5], [8, 4], [5, 8], [7, 5], [6, 4], [1, 2], [4, 9]]


def mixed(rows, seed=0):
    """A table with numbers, labels, ranks and gaps, and classes that depend on them, with noise."""
    random = np.random.default_rng(seed)
    x, z, kind = (
        random.normal(size=rows).round(2),
        random.integers(0, 9, rows),
        random.choice(list("abcd"), rows),
    )
    table = pl.DataFrame(
        {
            "x": pl.Series(np.where(random.random(rows) < 0.15, np.nan, x), nan_to_null=True),
            "z": z * 1.5,
            "kind": kind,
            "size": random.choice(["low", "medium", "high"], rows),
        }
    )
    return table, np.where(x + (kind == "a") + (z > 5) + random.normal(size=rows) * 0.6 > 0.7, "yes", "no")


def text(*given, **options):
    return re.sub(r"\s+", " ", str(assay.show_work(*given, **options)))


def tables(working, name):
    """The rows, by heading, of each table that has a column `name`."""
    found = (one for one in working.blocks if isinstance(one, Table) and name in one.names)
    return [[dict(zip(one.names, row, strict=True)) for row in one.rows] for one in found]


def as_python(side):
    """A side of an equation as an expression, or None if it holds a symbol."""
    side = re.sub(r"(?<=\d),(?=\d{3})", "", side).replace(") log₂", ")*log₂").removesuffix(" bits")
    for old, new in {"−": "-", "×": "*", "²": "**2", "^": "**", "log₂": "log2", "2π": "tau"}.items():
        side = side.replace(old, new)
    side = re.sub(r"√([\d.]+)", r"√(\1)", side).replace("√", "sqrt")
    return side if re.fullmatch(r"(log2|sqrt|exp|min|max|tau|e[-+]|[-+*/(),. \d])+", side) else None


def redone(working):
    """How many substitutions there are, each of which must give the figure that follows it."""
    names, checked = {"log2": np.log2, "sqrt": np.sqrt, "exp": np.exp, "tau": 2 * np.pi}, 0
    for equation in (one for one in working.blocks if isinstance(one, Equation)):
        *sums, last = [as_python(side) for side in equation.sides[1:]] or [None]
        for side in filter(None, sums if last else ()):
            assert eval(side, names) == pytest.approx(eval(last, names), rel=0.02, abs=2e-3), equation
            checked += 1
    return checked


@pytest.mark.parametrize(
    "estimator",
    [
        DecisionTree(),
        DecisionTree("gini", categories="multiway", pruning="mdl"),
        DecisionTree("misclassification", pruning="validation", max_leaf_nodes=4),
        Ripper(n_init=1),
        NaiveBayes(m=2),
        KNN(3, weights="distance"),
        model("mlp", hidden_layer_sizes=(3, 2), activation="tanh", max_iter=20),
        PCA(2, whiten=True),
        Scaler("robust"),
        Discretizer("kmeans", 3),
        KMeans(3),
        Agglomerative(2, "average"),
    ],
    ids=repr,
)
@pytest.mark.parametrize("rows", [12, 150])
def test_every_substitution_gives_its_result(estimator, rows):
    table, classes = mixed(rows, seed=3)
    assert redone(assay.show_work(estimator.fit(table, classes))) > 0


@pytest.mark.parametrize("seed", range(5))
def test_the_winning_split_is_the_trees(seed):
    table, classes = mixed(60, seed)
    tree = DecisionTree("entropy", pruning=None).fit(table, classes)
    working = assay.show_work(tree)
    winner, nodes = tables(working, "branches")[0][0], tree.nodes()
    assert nodes["test"][1].startswith(winner["column"])
    assert float(winner["gain"]) == pytest.approx(nodes["gain"][0], abs=1e-4)
    assert winner["counts"] == " | ".join(f"{no:g}, {yes:g}" for no, yes in tree.counts_[1:3])


@pytest.mark.parametrize("seed", range(5))
def test_each_pruning_decision_follows_from_its_costs(seed):
    table, classes = mixed(200, seed)
    tree = DecisionTree("gini", pruning="penalty", penalty=1.25, subtree_raising=False).fit(table, classes)
    [decisions] = tables(assay.show_work(tree, most=500), "decision")
    assert {one["decision"] for one in decisions} == {"keep", "prune"}
    for one in decisions:
        assert float(one["as a leaf"]) == float(one["errors"]) + 1.25
        assert (one["decision"] == "prune") == (float(one["as a leaf"]) <= float(one["as a subtree"]))
    assert float(decisions[-1]["as a subtree"]) == pytest.approx(200 * tree.pessimistic_error_)


def test_a_tree_for_numbers_splits_by_variance():
    tree = RegressionTree(min_samples_leaf=1, pruning=None).fit({"x": [1.0, 2, 3, 4]}, [1.5, 2.5, 7.5, 8.5])
    assert "weighted variance = 2/4 × 0.25 + 2/4 × 0.25 = 0.25 gain = 9.25 − 0.25 = 9" in text(tree)


def test_a_fit_that_cannot_be_repeated_says_so():
    table, classes = mixed(200)
    tree = DecisionTree().fit(table, classes)
    assert "another model" not in text(tree, table, classes)
    assert "another model" in text(tree, *mixed(200, seed=1))


def test_neighbours_share_a_tied_place():
    shown = text(KNN(2, metric="euclidean").fit({"x": [0.5, 2, -2, 9]}, list("aabb")), {"x": 0})
    assert "0.5 a 0.5 1 2 a 2 0.5 -2 b 2 0.5 9 b 9 " in shown
    assert "P(a) = (1 + 0.5) / 2 = 0.75" in shown


def test_the_backward_pass_gives_the_gradient():
    table, classes = mixed(30)
    network = model("mlp", hidden_layer_sizes=2, activation="logistic", max_iter=5).fit(table, classes)
    biases, before = network.estimator_.intercepts_[0], network.predict_proba(table)
    [shown] = [row for row in tables(assay.show_work(network, row=2), "h1")[-1] if row[""] == "δ"]
    assert np.array_equal(network.predict_proba(table), before)
    biases[0] += 1e-6
    own = list(network.classes_).index(classes[1])
    slope = np.log(before[1, own] / network.predict_proba(table)[1, own]) / 1e-6
    assert float(shown["h1"]) == pytest.approx(slope, abs=1e-4)


def test_k_means_passes_end_in_its_clusters():
    fitted = KMeans(3, metric="euclidean").fit(POINTS)
    working = assay.show_work(fitted)
    first, *_, last = tables(working, "cluster")
    assert sum("0" in (row["cost at 0"], row["cost at 1"], row["cost at 2"]) for row in first) == 3
    assert [int(row["cluster"]) for row in last] == fitted.labels_.tolist()
    assert f"= {fitted.inertia_:.3f}" in str(working)


def test_a_splinter_group_gathers():
    # Kaufman and Rousseeuw's five objects.
    apart = [[0, 2, 6, 10, 9], [2, 0, 5, 9, 8], [6, 5, 0, 4, 5], [10, 9, 4, 0, 3], [9, 8, 5, 3, 0]]
    shown = text(Diana(metric="precomputed").fit(apart))
    assert "1 6.75 leaves" in shown
    assert "2 7.333 2 5.333 leaves" in shown
    assert "no other row leaves. The parts are {1, 2} and {3, 4, 5}" in shown


def test_core_border_and_noise():
    shown = text(DBSCAN(3, 3, metric="euclidean").fit(LINE))
    assert "1 {1, 2} 2 border 2 {1, 2, 3} 3 core 3 {2, 3} 2 border 4 {4} 1 noise" in shown


def test_local_outlier_factors():
    shown = text(LOF(2, metric="euclidean").fit(LINE))
    assert "5 {4, 3} 10, 16 16" in shown
    assert "5 max(9, 10), max(5, 16) 13 0.0769" in shown
    assert "5 (0.1333 + 0.25) / 2 / 0.0769 2.492" in shown


def test_repeated_rows_keep_their_numbers():
    fitted = LOF(2, metric="euclidean").fit([[0], [0], *LINE[1:]])
    [lines] = tables(assay.show_work(fitted), "LOF")
    assert {int(row["row"]): float(row["LOF"]) for row in lines} == pytest.approx(
        {row: fitted.scores_[row - 1] for row in (1, 3, 4, 5, 6)}, abs=1e-3
    )


def test_the_confusion_matrix():
    working = assay.show_work(confusion(list("yyyynnnnnn"), list("yyynnnnnyy")))
    assert "precision = TP / (TP + FP) = 3 / (3 + 2) = 0.6" in str(working)
    assert redone(working) == 6


def test_apriori_prunes_a_join_with_a_rare_subset():
    shown = text(itemsets([list("ab"), list("ab"), list("ac"), list("ac")], min_count=2))
    assert "{a, b} + {a, c} a, b, c prune: {b, c} is not frequent" in shown


def test_a_failed_rule_prunes_those_made_from_it():
    baskets = [list("abc"), list("abc"), list("ab"), list("ab")]
    shown = text(rules(baskets, min_count=2, min_confidence=0.9, significant=False, max_consequent=2))
    assert "{a, b} → {c} 2 / 4 = 0.5 too low" in shown
    assert "{a} → {b, c} prune: {a, b} → {c} fails" in shown
    assert "{c} → {a, b} 2 / 2 = 1 keep" in shown


def test_edits_and_mixed_vectors():
    assert "1 c c match 2 a u differ" in text(distance("cat", "cut", "hamming"))
    assert "1 − 3 / 7 = 0.5714" in text(distance("kitten", "sitting", "levenshtein"))
    assert "2 / 3 = 0.6667" in text(distance(["a", "b", "c"], ["a", "b", "d"], "matching"))


@pytest.mark.parametrize(
    "estimator",
    [DecisionTree(), Ripper(), NaiveBayes(), KNN(), PCA(), Scaler(), KMeans(4), DBSCAN(), LOF(), Diana()],
    ids=repr,
)
def test_a_large_input_shows_its_first_steps(estimator):
    table, classes = mixed(1500)
    working = assay.show_work(estimator.fit(table, classes), table, classes)
    assert 10 < len(str(working).splitlines()) < 330
    assert max(len(one.rows) for one in working.blocks if isinstance(one, Table)) <= 40


def test_most_shows_more():
    scaler = Scaler().fit({"x": np.arange(100) / 7})
    assert "and 90 more rows" in text(scaler)
    assert "more rows" not in text(scaler, most=100)


def test_rows_are_never_stored(tmp_path):
    table, classes = {"x": [1.25, 2.5, 123456.789, 4.5, 5.5, 999999.5]}, list("aaabbb")
    fitted = NaiveBayes().fit(table, classes)
    assert "x is 123,456.789" in text(fitted, row=3)
    assay.save(fitted, path := tmp_path / "model.assay")
    with zipfile.ZipFile(path) as archive:
        stored = b"".join(map(archive.read, archive.namelist())) + pickle.dumps(fitted)
    assert np.float64(123456.789).tobytes() not in stored and b"123456.789" not in stored
    assert "pass it" in text(assay.load(path))
    assert text(assay.load(path), table, row=3) == text(fitted, row=3)
    assert type(pickle.loads(pickle.dumps(distance([1], [2])))) is float


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ((DecisionTree(),), "Call fit first"),
        ((3.5,), "no working to show for float"),
        ((assay.measures.entropy, [[1, 2]]), "give the measure and its counts"),
        ((assay.measures.chi_square, [[1, -2]]), "give the measure and its counts"),
    ],
)
def test_bad_requests_get_a_message(given, message):
    with pytest.raises(assay.AssayError, match=message):
        assay.show_work(*given)


def test_k_means_from_given_centres():
    fitted = KMeans(3, metric="euclidean").fit(POINTS)
    working = assay.show_work(fitted, start=[[2, 10], [5, 8], [1, 2]])
    centres = [[(row["x0"], row["x1"]) for row in one] for one in tables(working, "centre")]
    assert centres[1] == [("2", "10"), ("6", "6"), ("1.5", "3.5")]
    assert centres[-1] == [("3.667", "9"), ("7", "4.333"), ("1.5", "3.5")]
    assert "other clusters" not in str(working)


def test_a_start_that_ends_elsewhere_or_does_not_suit():
    fitted = KMeans(2, metric="euclidean").fit(LINE)
    assert "other clusters, at a total cost of 62.667" in text(fitted, start=[11, 21])
    with pytest.raises(assay.AssayError, match="start needs 2 rows"):
        text(fitted, start=[11])
    with pytest.raises(assay.AssayError, match="start is for KMeans"):
        text(Diana().fit(LINE), start=[11, 21])


def test_a_start_with_labels():
    table = {"x": [1, 2, 8, 9], "kind": list("aabb")}
    shown = text(KMeans(2).fit(table), start={"x": [1, 2], "kind": ["a", "a"]})
    assert "No row changes" in shown and "other clusters" not in shown


def test_small_probabilities_keep_the_digits_that_the_next_line_needs():
    table, classes = mixed(60)
    last = assay.show_work(NaiveBayes().fit(table, classes), row=2).blocks[-2]
    score, total = map(float, last.sides[1].split(" / "))
    assert total < 0.1 and score / total == pytest.approx(float(last.sides[2]), rel=1e-3)


def test_dates_and_hidden_columns_are_explained():
    table = {"day": ["1970-01-03", "1970-01-11", "1970-01-21"], **{name: [1, 2, 4] for name in "abcdef"}}
    shown = text(DBSCAN(1.0).fit(table))
    assert "A date counts in days from 1970-01-01." in shown and "6 of the 7 columns" in shown
