import numpy as np
import polars as pl
import pytest
from sklearn.utils.estimator_checks import check_estimator

import assay
from assay._runtime.bitsets import pack, unpack
from assay.distance.encoding import encode
from assay.measures.coding import exception_bits, rule_bits
from assay.measures.pessimism import deviate, error_bound
from assay.predict import C45Rules, DecisionTree
from assay.predict.c45rules.coverage import Rows
from assay.predict.c45rules.selection import best_subset
from assay.predict.c45rules.simplifying import Candidate, simplify
from tests.predict.messy import by_sql, messy


def test_the_rules_keep_the_scikit_learn_contract():
    results = check_estimator(C45Rules(), on_fail=None, on_skip=None)
    assert [(one["check_name"], one["exception"]) for one in results if one["status"] == "failed"] == []


def test_two_rules_replace_a_subtree_that_the_tree_must_repeat():
    table = pl.DataFrame(np.random.default_rng(0).choice(["n", "y"], (400, 5)), schema=list("abcde"))
    yes = {name: pl.col(name) == "y" for name in "abcd"}
    wanted = table.select(hit=yes["a"] & yes["b"] | yes["c"] & yes["d"])["hit"]
    model = C45Rules().fit(table, wanted)
    assert DecisionTree().fit(table, wanted).get_n_leaves() == 7
    assert sorted(sorted(one.rule.columns) for one in model.rules_) == [[], ["a", "b"], ["c", "d"]]
    assert [(one.prediction, one.accuracy) for one in model.rules_] == [(True, 1), (True, 1), (False, 1)]
    assert str(model).splitlines()[-1] == f"3. Otherwise hit is false ({(~wanted).sum()} rows, 100% right)."


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("categories", ["grouped", "multiway"])
def test_the_list_is_the_model_and_its_figures_are_true(categories, seed):
    (table, amounts), (later, _) = messy(700, seed), messy(500, 9, strange=True)
    classes, weights = np.digitize(amounts, [0, 2]), np.random.default_rng(seed).integers(1, 2 + seed, 700)
    model = C45Rules(categories=categories).fit(table, classes, weights)
    assert model.predict(later).tolist() == by_sql(model, later)
    fired, right = model.rules_.fired(encode(table, model.columns_)), model.predict(table) == classes
    assert np.bincount(fired, weights, len(model.rules_)).tolist() == [one.rows for one in model.rules_]
    assert np.bincount(fired, weights * right, len(model.rules_)).tolist() == [
        one.right for one in model.rules_
    ]


def test_noise_gives_only_the_default():
    random = np.random.default_rng(0)
    assert len(C45Rules().fit(random.normal(size=(1000, 6)), random.random(1000) < 0.3).rules_) == 1


def drawn(seed):
    """Tests that rows pass, a class that depends on some, and weights."""
    random = np.random.default_rng(seed)
    passes = random.random((7, 300)) < 0.7
    own = (passes[0] & passes[1] & passes[2] | passes[3] & ~passes[0]) ^ (random.random(300) < 0.1)
    weights = random.uniform(0.5, 1.5, 300) if seed % 2 else np.ones(300)
    return passes, own, weights, Rows.of(own.astype(float), 2, weights)


@pytest.mark.parametrize("seed", range(6))
def test_tests_are_dropped_as_one_would_by_hand(seed):
    passes, own, weights, rows = drawn(seed)

    def rate(tests):
        covered = passes[tests].all(axis=0)
        return error_bound(weights @ (covered & ~own), weights @ covered, 0.25, deviate(0.25)) / (
            weights @ covered
        )

    kept = list(range(7))
    while len(kept) > 1:
        best = min(([test for test in kept if test != one] for one in reversed(kept)), key=rate)
        if rate(best) > rate(kept):
            break
        kept = best
    rule = simplify(1, list(range(7)), np.array(list(map(pack, passes))), rows, 0.25)
    assert (list(rule.tests), rule.error) == (kept, pytest.approx(rate(kept)))
    assert np.array_equal(unpack(rule.covers, 300), passes[kept].all(axis=0))


@pytest.mark.parametrize("seed", range(4))
def test_no_one_change_shortens_the_chosen_subset(seed):
    passes, own, weights, rows = drawn(seed)
    masks = {
        (a, b, c): passes[[a, b, c]].all(axis=0)
        for a in range(3)
        for b in range(a + 1, 5)
        for c in range(b + 1, 7)
    }

    def bits(rules):
        covered = np.any([np.zeros(300, bool), *(masks[tests] for tests in rules)], axis=0)
        counts = (weights @ part for part in (covered, ~covered, covered & ~own, ~covered & own))
        return 0.5 * len(rules) * rule_bits(3.0, 7.0) + exception_bits(*counts, 0.5)

    subset = best_subset([Candidate(1, tests, 0.0, pack(mask)) for tests, mask in masks.items()], rows, 7)
    chosen = {rule.tests for rule in subset.rules}
    assert (0, 1, 2) in chosen
    assert subset.bits == pytest.approx(bits(chosen))
    assert min(bits(chosen ^ {tests}) for tests in masks) >= subset.bits


def test_stored_rules_predict_the_same(tmp_path):
    table, amounts = messy(300, 4)
    model = C45Rules().fit(table, amounts > 1)
    assay.save(model, tmp_path / "rules.assay")
    loaded = assay.load(tmp_path / "rules.assay")
    assert str(loaded) == str(model)
    assert np.array_equal(loaded.predict_proba(table), model.predict_proba(table))
