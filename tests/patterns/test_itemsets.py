import os
import signal
import threading

import numpy as np
import pytest

from assay import AssayError
from assay.patterns import TooManyPatternsError, itemsets
from tests.patterns.plainly import FIVE_BASKETS, as_dict, frequent_itemsets, random_baskets

KINDS = ["all", "closed", "maximal"]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("algorithm", ["eclat", "apriori"])
def test_brute_force_agrees(kind, algorithm):
    for seed in range(30):
        baskets, count = random_baskets(seed), 1 + seed % 7
        found = itemsets(baskets, min_count=count, kind=kind, algorithm=algorithm)
        assert as_dict(found) == frequent_itemsets(baskets, count, kind), seed


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("algorithm", ["eclat", "apriori"])
def test_constraints_give_what_filtering_would(kind, algorithm):
    for seed in range(40):
        baskets, random = random_baskets(seed), np.random.default_rng(seed)
        items = random.permutation(sorted({item for basket in baskets for item in basket})[:8]).tolist()
        require, exclude = items[: seed % 3], items[2 : 2 + seed % 5 // 3]
        least, most = sorted(random.integers(1, 5, 2).tolist())
        everything = frequent_itemsets([set(basket) - set(exclude) for basket in baskets], 2, kind)
        wanted = {s: n for s, n in everything.items() if least <= len(s) <= most and set(require) <= set(s)}
        limits = {"min_length": least, "max_length": most, "require": require, "exclude": exclude}
        assert as_dict(itemsets(baskets, min_count=2, kind=kind, algorithm=algorithm, **limits)) == wanted, (
            seed
        )


@pytest.mark.parametrize("kind", ["all", "closed"])
def test_top_is_the_most_frequent_and_owns_up_to_ties(kind):
    for seed in range(12):
        baskets, top = random_baskets(seed), 1 + 3 * seed
        ranking = sorted(frequent_itemsets(baskets, 1, kind).items(), key=lambda s: (-s[1], len(s[0]), s[0]))
        found = itemsets(baskets, top=top, kind=kind)
        assert list(as_dict(found).items()) == ranking[:top]
        assert found.complete == (len(ranking) <= top or ranking[top][1] < ranking[top - 1][1])


def test_top_is_full_even_if_the_search_passes_many_short_itemsets():
    baskets = [np.flatnonzero(row) for row in np.random.default_rng(0).random((600, 26)) < 0.7]
    found = itemsets(baskets, top=10, min_length=7)
    assert len(found) == 10
    assert len(itemsets(baskets, min_count=found.min_count + 1, min_length=7)) < 10


def test_order_does_not_depend_on_threads():
    one, three = (itemsets(random_baskets(5), min_count=2, n_jobs=jobs).to_polars() for jobs in (1, 3))
    assert one.equals(three)


def test_e6_thresholds_are_inclusive_and_exact():
    found = itemsets([["a", "b"]] * 7 + [["c"]] * 93, min_support=0.07)
    assert as_dict(found) == {("a",): 7, ("b",): 7, ("a", "b"): 7, ("c",): 93}
    assert len(itemsets([["a"], ["a"], ["b"]], min_support=2 / 3)) == 1
    assert len(itemsets([["a"]] * 5 + [["b"]], min_support=5 / 6)) == 1


def test_e7_an_item_counts_once_in_a_basket():
    found = itemsets([["a", "a", "a", "b"], ["b"], ["b", "c"], ["c"]], min_count=2)
    assert as_dict(found) == {("b",): 3, ("c",): 2}


def test_e8_an_item_in_every_basket():
    baskets = [["u", "a"], ["u", "a"], ["u", "b"], ["u"]]
    assert as_dict(itemsets(baskets, min_count=2)) == {("u",): 4, ("a",): 2, ("a", "u"): 2}
    assert as_dict(itemsets(baskets, min_count=2, kind="closed")) == {("u",): 4, ("a", "u"): 2}


def test_e10_an_empty_answer_names_the_highest_support():
    found = itemsets([["a"], ["b"], ["c"]], min_support=0.5)
    assert found.to_polars().shape == (0, 3)
    assert "highest support is 1/3" in found.notes[0]


def test_w26_w27_apriori_keeps_its_candidates():
    found = itemsets(FIVE_BASKETS, min_count=3, algorithm="apriori")
    assert [(len(level), level["frequent"].sum()) for level in found.candidates] == [(6, 4), (6, 4), (1, 0)]
    assert found.candidates[2].row(0)[:2] == (["bread", "milk", "nappies"], 2)
    assert (["bread", "milk"], 3, 0.6) in found.to_polars().rows()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"min_support": 20}, "minimum count of 20, or a support of 0.2"),
        ({"min_count": 0.2}, "minimum support of 0.2"),
        ({"min_support": 0.2, "min_count": 2}, "not both"),
        ({"min_support": float("nan")}, "fraction from 0 to 1"),
        ({"min_count": 2.5}, "whole number"),
        ({"kind": "close"}, 'Did you mean "closed"'),
        ({"kind": "maximal"}, "depends on the threshold"),
        ({"require": "mlk"}, 'Did you mean "milk"'),
        ({"require": "milk", "exclude": ["milk"]}, "both required and excluded"),
        ({"min_length": 3, "max_length": 2}, "above the maximum"),
        ({"top": 0}, "1 or more"),
    ],
)
def test_bad_options_get_a_hint(options, message):
    with pytest.raises(AssayError, match=message):
        itemsets(FIVE_BASKETS, **options)


@pytest.mark.parametrize(
    "options", [{"kind": "all"}, {"kind": "closed"}, {"kind": "maximal"}, {"algorithm": "apriori"}]
)
def test_a_search_past_its_limit_names_a_threshold_that_works(options):
    baskets = [np.flatnonzero(row) for row in np.random.default_rng(0).random((300, 40)) < 0.7]
    with pytest.raises(TooManyPatternsError, match="limit of 5,000 itemsets") as stopped:
        itemsets(baskets, min_count=3, limit=5000, **options)
    assert len(itemsets(baskets, min_count=stopped.value.min_count, limit=5000, **options)) > 100


def test_identical_long_baskets_are_refused_unless_the_length_is_limited():
    baskets = [range(2000)] * 3
    with pytest.raises(TooManyPatternsError, match="No higher one helps"):
        itemsets(baskets, min_count=2)
    assert len(itemsets([range(300)] * 3, min_count=2, max_length=2)) == 300 + 300 * 299 // 2
    assert len(itemsets(baskets, min_count=2, kind="closed")) == 1


def test_ctrl_c_ends_a_search_that_would_never_finish():
    baskets = [np.flatnonzero(row) for row in np.random.default_rng(0).random((400, 200)) < 0.6]
    itemsets(baskets, min_count=400)
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        itemsets(baskets, min_count=2, kind="closed", min_length=100, limit=10**15)
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("assay")]


def test_prints_the_most_frequent_and_keeps_text_as_text():
    found = itemsets([["<b>", "x"], ["<b>"]], min_count=1)
    assert repr(found).startswith("3 itemsets in at least 1 of 2 baskets (50%).")
    assert "<td>&lt;b&gt;</td><td>2</td>" in found._repr_html_()


def test_the_top_is_found_among_more_ties_than_the_limit():
    baskets = [list(range(24))] * 2 + [[0, 1]]
    assert itemsets(baskets, top=4).to_polars()["items"].to_list() == [[0], [1], [0, 1], [2]]
