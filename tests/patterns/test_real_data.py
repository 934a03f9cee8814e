import gzip

import numpy as np
import pytest

import assay
from assay.patterns import TooManyPatternsError, itemsets, rules, sequences
from tests.patterns.plainly import as_dict, shuffled

KINDS = ("all", "closed", "maximal")


@pytest.fixture(scope="module")
def groceries(data):
    return assay.read_baskets(data / "baskets" / "groceries.csv.gz")


@pytest.mark.parametrize(
    ("name", "count", "sizes"),
    [
        ("chess", 1598, [1_272_932, 369_450, 11_463]),
        ("mushroom", 407, [3_755_511, 12_843, 1_442]),
        ("connect", 54_046, [533_975, 15_107, 673]),
        ("retail", 18, [67_186, 65_301, 25_580]),
        ("T10I4D100K", 50, [53_385, 46_993, 12_062]),
        ("BMS-WebView-1", 36, [461_521, 64_762, 15_179]),
        ("BMS-WebView-2", 16, [1_316_614, 318_499, 40_385]),
    ],
)
def test_itemset_counts(data, name, count, sizes):
    baskets = assay.read_baskets(data / "baskets" / f"{name}.dat.gz")
    assert [len(itemsets(baskets, min_count=count, kind=kind)) for kind in KINDS] == sizes


@pytest.mark.parametrize("algorithm", ["eclat", "apriori"])
def test_itemsets_match_published_lists(data, algorithm):
    baskets = assay.read_baskets(data / "baskets" / "T10I4D100K.dat.gz")
    for kind, name in zip(KINDS, ("frequent", "closed", "maximal"), strict=True):
        text = gzip.decompress(
            (data / "baskets" / "expected" / f"T10I4D100K-{name}-min100.txt.gz").read_bytes()
        )
        lines = (line.split() for line in text.decode().splitlines())
        wanted = {tuple(sorted(items, key=int)): int(count.strip("()")) for *items, count in lines}
        assert as_dict(itemsets(baskets, min_count=100, kind=kind, algorithm=algorithm)) == wanted


@pytest.mark.parametrize(
    ("name", "count", "size", "total"),
    [
        ("BMS1.txt.gz", 42, 27_403, 1_562_052),
        ("FIFA.txt.gz", 3068, 5_110, 18_889_717),
        ("LEVIATHAN.txt.gz", 117, 33_387, 6_579_678),
        ("MSNBC.txt.gz", 636, 9_682, 11_650_573),
        ("SIGN.txt", 146, 9_718, 1_864_760),
    ],
)
def test_sequence_counts(data, name, count, size, total):
    counts = sequences(data / "sequences" / name, min_count=count).to_polars()["count"]
    assert (len(counts), counts.sum()) == (size, total)


def test_chess_at_one_percent_is_refused(data):
    chess = assay.read_baskets(data / "baskets" / "chess.dat.gz")
    with pytest.raises(TooManyPatternsError, match="10,000,000") as stopped:
        itemsets(chess, min_support=0.01)
    assert f"gives {len(itemsets(chess, min_count=stopped.value.min_count)):,}." in str(stopped.value)


def test_groceries_classical_rules(groceries):
    assert len(rules(groceries, min_count=10, min_confidence=0.5, significant=False)) == 5668


def test_groceries_short_list(groceries):
    found = {frozenset(left + right): count for (left, right), count in as_dict(rules(groceries)).items()}
    wanted = {
        ("flour", "sugar"): 49,
        ("beef", "root vegetables"): 171,
        ("root vegetables", "other vegetables"): 466,
        ("Instant food products", "hamburger meat"): 30,
        ("processed cheese", "white bread"): 41,
        ("liquor", "bottled beer"): 46,
    }
    assert {pair: found.get(frozenset(pair)) for pair in wanted} == wanted
    assert len(found) <= 60
    assert frozenset({"whole milk", "other vegetables"}) not in found


def test_shuffled_groceries_give_nothing(groceries):
    random = np.random.default_rng(0)
    shuffles = [shuffled(groceries.to_lists(), random)]
    while len(shuffles) < 20:
        shuffles.append(shuffled(shuffles[-1], random, rounds=3))
    for negative in (False, True):
        assert sum(len(rules(baskets, negative=negative)) > 0 for baskets in shuffles) <= 1


def test_online_retail_gives_matching_products(data):
    path = data / "baskets" / "online-retail-2010-12.csv.gz"
    baskets = assay.read_baskets(path, basket="InvoiceNo", item="Description")
    assert 'rows with a blank "Description"' in " ".join(baskets.notes)
    assert "cancellations" in " ".join(baskets.notes)
    best = rules(baskets).ranked(10)["antecedent", "consequent"].rows()
    assert sum(bool(set(left[0].split()) & set(right[0].split())) for left, right in best) >= 9
