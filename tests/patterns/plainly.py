"""Slow, plainly right twins of the pattern searches, and seeded inputs for them."""

from collections import Counter
from fractions import Fraction
from itertools import combinations

import numpy as np

FIVE_BASKETS = [
    ["bread", "milk"],
    ["bread", "nappies", "beer", "eggs"],
    ["milk", "nappies", "beer", "cola"],
    ["bread", "milk", "nappies", "beer"],
    ["bread", "milk", "nappies", "cola"],
]


def subsets(items):
    return (part for size in range(1, len(items) + 1) for part in combinations(sorted(items), size))


def random_baskets(seed):
    """Dense for even seeds. Sparse for odd ones, with a few common items and some that go together."""
    random = np.random.default_rng(seed)
    if seed % 2 == 0:
        rates = random.choice([0.2, 0.5, 0.9, 1.0], random.integers(1, 8))
        held = random.random((random.integers(1, 150), len(rates))) < rates
    else:
        held = random.random((random.integers(100, 900), 90)) < [0.6, 0.4, 0.3, *[0.012] * 87]
        held[:, 3:6] |= held[:, [6]]
        held[:, :2] |= held[:, [7]]
    return [np.flatnonzero(row).tolist() for row in held] + [[0]]


def frequent_itemsets(baskets, min_count, kind="all"):
    counts = Counter(part for basket in baskets for part in subsets(set(basket)))
    found = {items: count for items, count in counts.items() if count >= min_count}
    absorbed = {
        part
        for items, count in found.items()
        for part in subsets(items)
        if part != items and (kind == "maximal" or (kind == "closed" and found[part] == count))
    }
    return {items: count for items, count in found.items() if items not in absorbed}


def confident_rules(baskets, min_count, min_confidence, max_consequent):
    found = frequent_itemsets(baskets, min_count)
    splits = (
        (tuple(item for item in items if item not in right), right, count)
        for items, count in found.items()
        for right in subsets(items)
        if len(right) <= min(max_consequent, len(items) - 1)
    )
    return {(a, b): count for a, b, count in splits if Fraction(count, found[a]) >= min_confidence}


def random_sequences(seed):
    """One item to an event for even seeds; for odd ones, up to three, or none."""
    random = np.random.default_rng(seed)

    def event():
        return sorted(set(random.integers(0, 4, random.integers(0, 4) if seed % 2 else 1).tolist()))

    return [[event() for _ in range(random.integers(0, 6))] for _ in range(random.integers(2, 14))] + [[[0]]]


def occurrences(sequence, max_gap=None, max_span=None, times=None):
    """Every pattern in a sequence, with every choice of events that matches it."""
    times = times or range(len(sequence))
    for places in subsets(range(len(sequence))):
        gaps = np.diff([times[place] for place in places])
        if (max_gap is None or all(gaps <= max_gap)) and (max_span is None or gaps.sum() <= max_span):
            patterns = [()]
            for place in places:
                patterns = [(*start, part) for start in patterns for part in subsets(sequence[place])]
            yield from ((pattern, places) for pattern in patterns)


def frequent_sequences(sequences, min_count, max_gap=None, max_span=None, times=None):
    counts = Counter()
    for sequence, clock in zip(sequences, times or [None] * len(sequences), strict=True):
        counts.update({pattern for pattern, _ in occurrences(sequence, max_gap, max_span, clock)})
    return {pattern: count for pattern, count in counts.items() if count >= min_count}


def contains(longer, pattern):
    events = iter(longer)
    return all(any(set(wanted) <= set(event) for event in events) for wanted in pattern)


def as_dict(result):
    """Itemsets, patterns or rules, as tuples, with their counts. No row may come twice."""

    def frozen(cell):
        return tuple(map(frozen, cell)) if isinstance(cell, list | tuple) else cell

    table = result.to_polars()
    keys = table.select("antecedent", "consequent").rows() if "antecedent" in table else table[:, 0].to_list()
    found = dict(zip(map(frozen, keys), table["count"], strict=True))
    assert len(found) == len(table) == len(result)
    return found


def shuffled(baskets, random, rounds=8):
    """Baskets of the same sizes, with each item as frequent: Curveball trades (Strona et al., 2014)."""
    sets = [set(basket) for basket in baskets]
    for _ in range(rounds):
        for first, second in random.permutation(len(sets))[: len(sets) // 2 * 2].reshape(-1, 2).tolist():
            shared, traded = sets[first] & sets[second], sorted(sets[first] ^ sets[second])
            random.shuffle(traded)
            keeps = len(sets[first]) - len(shared)
            sets[first], sets[second] = shared.union(traded[:keeps]), shared.union(traded[keeps:])
    return sets
