"""Growth and pruning beside slow, plain versions of them, and beside scikit-learn."""

import itertools
import math

import numpy as np
import polars as pl
import pytest
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from assay.measures.pessimism import deviate, error_bound
from assay.predict import DecisionTree, RegressionTree

STUMP = {"max_depth": 1, "pruning": None, "min_samples_leaf": 3}


def mixed(target, weights, criterion):
    """The impurity of some rows, times their weight."""
    if criterion == "squared":
        return weights @ (target - np.average(target, weights=weights)) ** 2
    shares = np.bincount(target, weights) / weights.sum()
    shares = shares[shares > 0]
    formulas = {"gini": 1 - shares @ shares, "entropy": -shares @ np.log2(shares)}
    return weights.sum() * formulas.get(criterion, 1 - shares.max())


def every_branch(x, nominal):
    gaps, distinct = np.isnan(x), np.unique(x[~np.isnan(x)])
    if nominal:
        groups = (np.isin(x, part) for size in range(1, 6) for part in itertools.combinations(distinct, size))
    else:
        groups = (x <= value for value in distinct)
    return [group | extra for group in groups for extra in (False, gaps)]


@pytest.mark.parametrize("criterion", ["gini", "entropy", "misclassification", "squared"])
@pytest.mark.parametrize("nominal", [False, True])
def test_a_stump_has_the_best_of_all_splits(criterion, nominal):
    for seed in range(8):
        random = np.random.default_rng(seed)
        x = np.where(
            random.random(80) < 0.15 * (seed % 2), np.nan, random.integers(0, 5 if nominal else 30, 80)
        )
        noisy = random.normal(size=31)[np.nan_to_num(x, nan=30).astype(int)] + random.normal(size=80)
        cuts = [0] if nominal or seed < 4 else [-1, 0, 1]
        target = noisy if criterion == "squared" else np.digitize(noisy, cuts)
        weights = random.integers(1, 4, 80) * (1.0 if seed % 3 else 0.37)
        weights = weights if seed % 3 else weights / weights.mean()
        column = pl.Series(x if nominal else x / 7, nan_to_null=True)
        table = pl.DataFrame({"x": "v" + column.cast(pl.String) if nominal else column})
        tree = RegressionTree(**STUMP) if criterion == "squared" else DecisionTree(criterion, **STUMP)
        leaves = tree.fit(table, target, weights).apply(table)

        def left(sides, target=target, weights=weights):
            return sum(mixed(target[side], weights[side], criterion) for side in sides)

        allowed = [side for side in every_branch(x, nominal) if 3 <= weights[side].sum() <= weights.sum() - 3]
        found = left(leaves == leaf for leaf in np.unique(leaves))
        assert found == pytest.approx(min(left([side, ~side]) for side in allowed))


@pytest.mark.parametrize("limit", [{"max_depth": 4}, {"max_leaf_nodes": 12}])
@pytest.mark.parametrize("criterion", ["gini", "entropy", "squared"])
def test_on_numbers_the_tree_is_scikit_learns(criterion, limit):
    random = np.random.default_rng(1)
    table = random.normal(size=(900, 5)).round(3)
    amounts, options = (
        table @ random.normal(size=5) + random.normal(size=900),
        {"min_samples_leaf": 25, **limit},
    )
    if criterion == "squared":
        target, pair = amounts, (RegressionTree(pruning=None, **options), DecisionTreeRegressor(**options))
    else:
        target = np.digitize(amounts, [-1, 1])
        pair = (
            DecisionTree(criterion, pruning=None, **options),
            DecisionTreeClassifier(criterion=criterion, **options),
        )
    ours, theirs = (tree.fit(table, target) for tree in pair)
    assert (ours.get_n_leaves(), ours.get_depth()) == (theirs.get_n_leaves(), theirs.get_depth())
    assert ours.score(table, target) == pytest.approx(theirs.score(table, target))
    assert ours.feature_importances_ == pytest.approx(theirs.feature_importances_)


@pytest.mark.parametrize(
    ("errors", "rows", "rate"), [(0, 6, 0.206), (0, 9, 0.143), (0, 1, 0.75), (1, 16, 0.155)]
)
def test_the_error_bound_is_that_of_c45(errors, rows, rate):
    assert error_bound(float(errors), float(rows), 0.25, deviate(0.25)) / rows == pytest.approx(
        rate, abs=1e-3
    )


def nested(tree, node=0):
    """A tree of numbers as (column, threshold, below, above), with None for a leaf."""
    if not tree.ways[node]:
        return None
    return tree.column[node], tree.threshold[node], *(nested(tree, child) for child in tree.children(node))


def cost(tree, table, classes, leaf_cost, test_cost):
    if tree is None:
        return leaf_cost(len(classes) - np.bincount(classes).max(), len(classes))
    over = table[:, tree[0]] > tree[1]
    sides = zip(tree[2:], (~over, over), strict=True)
    return test_cost + sum(
        cost(part, table[side], classes[side], leaf_cost, test_cost) for part, side in sides
    )


def pruned(tree, table, classes, prices, slack, raising):
    if tree is None:
        return None
    over = table[:, tree[0]] > tree[1]
    sides = zip(tree[2:], (~over, over), strict=True)
    tree = (
        *tree[:2],
        *(pruned(part, table[side], classes[side], prices, slack, raising) for part, side in sides),
    )
    largest = tree[3] if over.mean() > 0.5 else tree[2]
    as_leaf, as_tree, as_raised = (cost(one, table, classes, *prices) for one in (None, tree, largest))
    as_raised = as_raised if raising else math.inf
    if as_leaf <= min(as_tree, as_raised) + slack:
        return None
    return pruned(largest, table, classes, prices, slack, raising) if as_raised <= as_tree + slack else tree


@pytest.mark.parametrize("raising", [False, True])
@pytest.mark.parametrize(
    ("pruning", "prices", "slack"),
    [
        (
            "confidence",
            (lambda errors, rows: error_bound(float(errors), float(rows), 0.25, deviate(0.25)), 0),
            0.1,
        ),
        ("penalty", (lambda errors, rows: errors + 1.5, 0), 1e-9),
        ("mdl", (lambda errors, rows: errors * math.log2(400) + math.log2(3), math.log2(8)), 1e-9),
    ],
)
def test_pruning_is_the_recursion_of_the_textbook(pruning, prices, slack, raising):
    for seed in range(3):
        random = np.random.default_rng(seed)
        table = random.integers(0, 2, (400, 8))
        classes = np.digitize(table @ random.normal(size=8) + random.normal(size=400), [-0.5, 0.5])
        whole = DecisionTree("gini", pruning=None).fit(table, classes)
        tree = DecisionTree("gini", pruning=pruning, penalty=1.5, subtree_raising=raising).fit(table, classes)
        assert nested(tree.tree_) == pruned(nested(whole.tree_), table, classes, prices, slack, raising)
        assert tree.get_n_leaves() < whole.get_n_leaves()


def test_a_validation_set_removes_most_leaves_grown_on_noise():
    random = np.random.default_rng(0)
    table = random.normal(size=(2000, 4))
    classes = (table[:, 0] > 0) ^ (random.random(2000) < 0.1)
    whole, tree = (DecisionTree("gini", pruning=way).fit(table, classes) for way in (None, "validation"))
    assert tree.get_n_leaves() < whole.get_n_leaves() / 5
    assert tree.score(table, table[:, 0] > 0) > 0.98
