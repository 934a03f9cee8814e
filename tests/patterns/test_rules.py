import math
from collections import Counter
from fractions import Fraction

import numpy as np
import polars as pl
import pytest
from scipy.stats import hypergeom

from assay import AssayError
from assay.data.baskets import Baskets
from assay.measures.stratified import Tables, log_stratified_fisher
from assay.patterns import TooManyPatternsError, rules
from assay.patterns.association.shortlist import margins
from tests.patterns.plainly import FIVE_BASKETS, as_dict, confident_rules, random_baskets, shuffled


def shoppers(seed, size=4000, items=30):
    """Unrelated items, in baskets of very unequal sizes."""
    random = np.random.default_rng(seed)
    return random.random((size, items)) < random.choice([0.03, 0.1, 0.4], (size, 1)) * random.uniform(
        0.5, 1.5, items
    )


def lists(held):
    return [np.flatnonzero(row).tolist() for row in held]


def summed_tail(strata):
    """The log of the chance of as many hits or more, over (hits, rows, all hits, all rows)."""
    logs = np.zeros(1)
    for _, rows, all_hits, all_rows in strata:
        terms = hypergeom.logpmf(np.arange(rows + 1), all_rows, all_hits, rows) if all_rows else [0.0]
        shifted = [
            np.pad(logs + term, (n, rows - n), constant_values=-np.inf) for n, term in enumerate(terms)
        ]
        logs = np.logaddexp.reduce(shifted, axis=0)
    return np.logaddexp.reduce(logs[sum(hits for hits, *_ in strata) :])


def test_the_stratified_tail_is_exact_however_far_out():
    random = np.random.default_rng(0)
    for _ in range(60):
        whole = random.integers(0, random.choice([8, 60, 400]), random.integers(1, 9))
        rows, all_hits = random.integers(0, whole + 1), random.integers(0, whole + 1)
        least, most = np.maximum(0, rows + all_hits - whole), np.minimum(rows, all_hits)
        hits = least + random.binomial(most - least, random.choice([0.3, 0.6, 0.9, 1.0]))
        found = log_stratified_fisher(Tables(*np.array([[hits], [rows], [all_hits], [whole]], np.int32)))
        assert found[0] == pytest.approx(
            summed_tail([*zip(hits, rows, all_hits, whole, strict=True)]), abs=1e-7
        )


@pytest.mark.parametrize("max_consequent", [1, 3])
def test_brute_force_agrees(max_consequent):
    for seed in range(24):
        baskets, floor = random_baskets(seed), Fraction(seed % 4, 3)
        found = rules(baskets, None, 3, float(floor), significant=False, max_consequent=max_consequent)
        assert as_dict(found) == confident_rules(baskets, 3, floor, max_consequent), seed


def test_a_fixed_consequent_gives_what_filtering_would():
    for seed in range(12):
        options = {"min_count": 3, "min_confidence": 0.4, "significant": False}
        fixed, free = (rules(random_baskets(seed), then=then, **options).to_polars() for then in (0, None))
        assert sorted(fixed.rows()) == sorted(free.filter(pl.col("consequent").list.first() == 0).rows())


def test_expected_counts_sum_over_basket_sizes():
    for seed in (1, 2, 4):
        baskets = [set(basket) for basket in random_baskets(seed)]
        sizes = Counter(map(len, baskets))
        table = rules(baskets, min_count=8, significant=False, max_consequent=2).to_polars()
        for *sides, expected in (
            table.select("antecedent", "consequent", "expected").sample(min(40, len(table)), seed=0).rows()
        ):
            left, right = (
                Counter(len(basket) for basket in baskets if basket >= set(side)) for side in sides
            )
            assert expected == pytest.approx(sum(left[size] * right[size] / sizes[size] for size in sizes))


def test_w28_and_the_other_measures():
    table = rules(FIVE_BASKETS, min_count=2, significant=False).to_polars()
    [rule] = table.filter(antecedent=["milk", "nappies"], consequent=["beer"]).to_dicts()
    wanted = {"support": 0.4, "confidence": 2 / 3, "lift": 10 / 9, "leverage": 0.04, "conviction": 1.2}
    wanted |= {"jaccard": 0.5, "kulczynski": 2 / 3, "expected": 2.25, "p_adjusted": None}
    assert {name: rule[name] for name in wanted} == pytest.approx(wanted)


def test_e8_e9_conviction_is_missing_or_infinite():
    def a_implies(baskets):
        table = rules(baskets, min_count=2, significant=False).to_polars()
        return table.filter(antecedent=["a"]).select("confidence", "lift", "conviction").row(0)

    assert a_implies([["u", "a"], ["u", "a"], ["u", "b"], ["u"]]) == (1, 1, None)
    assert a_implies([["a", "b"], ["a", "b"], ["b"], ["c"]]) == (1, 4 / 3, math.inf)


def test_e11_noise_gives_no_significant_rule():
    baskets = lists(np.random.default_rng(0).random((200, 20)) < 0.3)
    assert len(rules(baskets, min_support=0.03, min_confidence=0.6, significant=False)) == 60
    assert len(rules(baskets, min_support=0.03, min_confidence=0.6)) == 0


def test_basket_size_alone_makes_no_rule_of_either_sign():
    assert sum(len(rules(lists(shoppers(seed)), negative=True)) > 0 for seed in range(20)) <= 2


def test_competing_for_places_is_not_avoidance():
    random = np.random.default_rng(0)
    for sizes in ([2], [1, 2, 3], [2, 3, 3, 3, 6]):
        baskets = [random.choice(8, random.choice(sizes), replace=False) for _ in range(5000)]
        assert len(rules(shuffled(baskets, random), negative=True)) == 0


def test_planted_rules_are_found_with_their_exact_p_values():
    held, random = shoppers(1), np.random.default_rng(5)
    held[:, 1] |= held[:, 0] & (random.random(len(held)) < 0.3)
    held[:, 4] |= held[:, 2] & held[:, 3]
    held[:, 6] &= ~held[:, 5]
    table = rules(lists(held), negative=True).to_polars()
    found = {
        (frozenset(a + b), negative)
        for a, b, negative in table["antecedent", "consequent", "negative"].rows()
    }
    assert {(frozenset({0, 1}), False), (frozenset({2, 3, 4}), False), (frozenset({5, 6}), True)} <= found
    assert all(items <= set(range(7)) for items, _ in found)

    def log_p(item, other, given):
        groups = (held[given & (held.sum(axis=1) == size)] for size in range(31))
        return summed_tail(
            [((g[:, item] & g[:, other]).sum(), g[:, item].sum(), g[:, other].sum(), len(g)) for g in groups]
        )

    worst = max(log_p(2, 4, held[:, 3]), log_p(3, 4, held[:, 2]))
    adjusted = table.filter(antecedent=[2, 3])["p_adjusted"].item()
    assert math.log(adjusted) == pytest.approx(worst + math.log(math.comb(30, 3) * 3 * 3 * 2))


def test_a_range_of_products_is_tied_together_once():
    held = shoppers(2)
    held[:, :5] = np.random.default_rng(0).random((len(held), 1)) < 0.05
    found = rules(lists(held))
    assert sum(max(a + b) < 5 for a, b in as_dict(found)) == 4
    assert found.hidden >= 16


def test_thinning_matches_its_definition():
    for seed in range(8):
        baskets, random = Baskets.from_lists(lists(shoppers(seed, 300, 6))), np.random.default_rng(seed)
        ranked = [random.choice(6, random.integers(2, 4), replace=False).tolist() for _ in range(25)]
        accounted, wanted = Counter(), []
        for items in ranked:
            rows = [row for row, basket in enumerate(baskets.to_lists()) if set(items) <= set(basket)]
            known = sum(all(accounted[row, item] >= len(items) for item in items) for row in rows)
            wanted.append(2 * known <= len(rows))
            accounted |= Counter({(row, item): len(items) * wanted[-1] for row in rows for item in items})
        assert (margins(Baskets.from_lists(ranked).rows, baskets.rows, 6) >= 0).tolist() == wanted


def test_recommend_names_the_best_rule_for_each_new_item():
    found = rules(FIVE_BASKETS, min_count=2, significant=False)
    offers = found.recommend(["cola", "soap"]).select("item", "confidence", "antecedent").rows()
    assert sorted(offers) == [("milk", 1.0, ["cola"]), ("nappies", 1.0, ["cola"])]
    assert found.recommend(["cola", "milk", "nappies"])["item"].to_list() == ["beer"]
    assert found.recommend("soap").is_empty()
    assert found.recommend([]).is_empty()


def test_an_empty_answer_says_what_would_work():
    assert (
        "0.8 gives something"
        in rules([["a", "b"]] * 4 + [["a"], ["b"]], None, 2, 0.9, significant=False).notes[0]
    )
    assert "highest support is 3/5" in rules(FIVE_BASKETS, min_count=5).notes[0]
    assert len(rules([["a"], ["b"]], negative=True)) == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"min_confidence": 60}, "For 60%, give 0.6"),
        ({"then": "bear"}, 'Did you mean "beer"'),
        ({"negative": True, "significant": False}, "always tested"),
        ({"max_consequent": 2}, "--all"),
        ({"max_length": 1}, "two items or more"),
        ({"alpha": 0}, "between 0 and 1"),
    ],
)
def test_bad_options_get_a_hint(options, message):
    with pytest.raises(AssayError, match=message):
        rules(FIVE_BASKETS, **options)


def test_too_many_rules_is_an_error_that_names_a_threshold():
    options = {"baskets": lists(shoppers(0, 500)), "significant": False, "limit": 3000}
    with pytest.raises(TooManyPatternsError) as stopped:
        rules(min_count=2, **options)
    assert 0 < len(rules(min_count=stopped.value.min_count, **options)) <= 3000


def test_a_bundle_that_decides_its_size_needs_the_unadjusted_test():
    baskets = [["a", "b"]] * 100 + [["c"]] * 100 + [["d"]] * 100
    assert "--ignore-size" in rules(baskets).notes[0]
    assert len(rules(baskets, by_size=False)) == 1


def test_a_few_large_equal_baskets_do_not_hide_a_rare_rule():
    rng = np.random.default_rng(0)
    noise = [rng.choice(40, 4, replace=False).tolist() for _ in range(3000)]
    found = rules(noise + [[100, 101, *basket[:2]] for basket in noise[:20]] + [list(range(200, 260))] * 60)
    assert [100, 101] in [
        sorted(left + right) for left, right in found.to_polars().select("antecedent", "consequent").rows()
    ]
    assert "at most 3 items" in found.notes[-1]
