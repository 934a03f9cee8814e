"""Itemsets and rules over partitions are those in memory, row for row."""

from itertools import pairwise

import numpy as np
import pytest

from assay.data.baskets import Baskets
from assay.distributed.driver import driving
from assay.distributed.parts import Parts
from assay.patterns import TooManyPatternsError, itemsets, rules
from assay.patterns.partitioned import levelwise, scope, son
from assay.patterns.partitioned.baskets import PartitionedBaskets
from tests.distributed.shopping import assert_same, shoppers


@pytest.fixture
def split(monkeypatch):
    """Lists of items as partitions, cut at the given places."""

    def split(lists, *cuts):
        pieces = [lists[start:stop] for start, stop in pairwise([0, *cuts, len(lists)])]
        return PartitionedBaskets.merged(Parts(driver, pieces).map(Baskets.from_lists))

    monkeypatch.setattr("assay.patterns.partitioned.baskets._SMALL_PARTITION", 1)
    with driving() as driver:
        yield split


@pytest.fixture
def methods(monkeypatch):
    """The method that answered each search."""
    used = []

    def noting(name, method):
        def noted(*arguments):
            found = method(*arguments)
            used.extend([name] * (found is not None))
            return found

        monkeypatch.setattr(scope, name, noted)

    noting("two_passes", son.two_passes)
    noting("level_by_level", levelwise.level_by_level)
    return used


@pytest.mark.parametrize("seed", range(12))
def test_small_baskets_cut_anywhere(split, seed):
    random = np.random.default_rng(seed)
    held = random.random((60, 8)) < random.uniform(0.2, 1.1, 8)
    held[:, 1] |= held[:, 0]
    lists = [np.flatnonzero(row).tolist() for row in held]
    parts, count = split(lists, *sorted(random.integers(0, 61, 3))), int(random.integers(1, 25))
    for kind in ("all", "closed", "maximal"):
        for options in ({}, {"min_length": 2, "max_length": 3}, {"require": 0, "exclude": 2}, {"top": 7}):
            assert_same(itemsets, parts, lists, min_count=count, kind=kind, **options)


@pytest.mark.parametrize("kind", ["all", "closed", "maximal"])
@pytest.mark.parametrize(("count", "method"), [(60, "two_passes"), (8, "level_by_level")])
def test_both_methods_are_exact(split, methods, kind, count, method):
    lists = shoppers(3000)
    assert len(assert_same(itemsets, split(lists, 1000, 2000, 2999), lists, min_count=count, kind=kind)) > 50
    assert methods == [method]


def test_no_itemset_can_fall_short_in_every_partition():
    random = np.random.default_rng(0)
    for _ in range(500):
        sizes = (10 ** random.uniform(0, 6, random.integers(1, 40))).astype(int).tolist()
        count = 8 * len(sizes) + int(10 ** random.uniform(0, 5))
        local = [son.local_count(count, sum(sizes), len(sizes), size) for size in sizes]
        assert min(local) > 4
        assert sum(local) - len(sizes) < count


def test_a_sorted_file_does_not_blow_up_the_candidates(split, methods):
    """Forty common items are together only in one run of baskets, which has 2**40 itemsets of its own."""
    random = np.random.default_rng(0)
    lists = [list(range(40))] * 150 + [random.choice(40, 3).tolist() for _ in range(3850)]
    found = assert_same(itemsets, split(lists, 150, 2000), lists, min_count=170)
    assert len(found) > 100
    assert methods == ["level_by_level"]


def test_many_passes_for_one_length_give_the_same(split, monkeypatch):
    monkeypatch.setattr(levelwise, "_PAIRS_PER_PASS", 300)
    monkeypatch.setattr(levelwise, "_CELLS_PER_PASS", 3000)
    lists = shoppers(1000)
    assert_same(itemsets, split(lists, 400), lists, min_count=6)


@pytest.mark.parametrize("cuts", [(30,), (8, 16, 24, 32)])
def test_too_many_itemsets_are_refused_with_a_count_that_works(split, cuts):
    lists = [list(range(50))] * 40 + [[0, 1]] * 60
    with pytest.raises(TooManyPatternsError) as refusal:
        itemsets(split(lists, *cuts), min_count=20)
    assert refusal.value.min_count > 40


@pytest.mark.parametrize("options", [{}, {"min_count": 5000}, {"algorithm": "apriori", "min_support": 0.03}])
def test_default_and_unmet_thresholds_and_apriori(split, options):
    lists = shoppers(1500)
    assert_same(itemsets, split(lists, 700), lists, **options)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"negative": True, "min_count": 40},
        {"then": "item 1", "exclude": "item 2"},
        {"by_size": False, "min_count": 15},
        {"significant": False, "min_count": 40, "min_confidence": 0.4, "max_consequent": 2},
    ],
)
def test_rules(split, options):
    lists = sorted(shoppers(3000), key=len)
    found = assert_same(rules, split(lists, 1, 900, 900, 2500), lists, **options)
    assert len(found)
    assert found.hidden or options
