"""Every textbook example can be followed in shown working: its numbers stand there, in order."""

import re

import numpy as np
import polars as pl
import pytest

import assay
from assay.cluster import Agglomerative, silhouette
from assay.distance import distance, similarity
from assay.features import PCA, score_features
from assay.measures import chi_square, information_gain
from assay.patterns import itemsets, rules
from assay.predict import DecisionTree, NaiveBayes, Ripper
from assay.prepare import Discretizer, Encoder, Imputer, Scaler, Smoother

PRICES = [4, 8, 9, 15, 21, 21, 24, 25, 26, 28, 29, 34]
SKEWED = [12, 15, 18, 20, 22, 25, 28, 30, 35, 40, 45, 100]
NINE = [8, 15, 22, 25, 31, 38, 44, 51, 67]
INCOME, CHEATS = pl.DataFrame({"income": [125, 100, 70, 120, 95, 60, 220, 85, 75, 90]}), list("NNNNYNNYNY")
BASKETS = [
    ["bread", "milk"],
    ["bread", "nappies", "beer", "eggs"],
    ["milk", "nappies", "beer", "cola"],
    ["bread", "milk", "nappies", "beer"],
    ["bread", "milk", "nappies", "cola"],
]


def follows(result, *parts, on=()):
    """Assert that the working holds each part, in this order. Runs of spaces count as one."""
    text = str(assay.show_work(result, *on))
    rest = re.sub(r"\s+", " ", text) + " "
    for part in parts:
        found = re.search(re.escape(part) + r"(?!\.?\d)", rest)
        assert found, f"{part}\n{text}"
        rest = rest[found.end() :]


def on(step, values):
    return step.fit(pl.DataFrame({"x": values}))


def with_eigenvalues(eigenvalues, rows=60):
    random, width = np.random.default_rng(0), len(eigenvalues)
    noise = random.normal(size=(rows, width))
    scores = np.linalg.qr(noise - noise.mean(axis=0))[0] * np.sqrt(np.array(eigenvalues) * (rows - 1))
    return scores @ np.linalg.qr(random.normal(size=(width, width)))[0]


def test_w1_imputing():
    ages = [25, 30, None, 35, 40, None, 28]
    follows(on(Imputer("mean"), ages), "(25 + 30 + 35 + 40 + 28) / 5 = 158 / 5 = 31.6", "3 ? 31.6 6 ? 31.6")
    follows(on(Imputer("median"), ages), "25, 28, 30, 35, 40", "place 3 = 30")
    follows(on(Imputer("mean"), [*ages, 200]), "358 / 6 = 59.667")
    follows(on(Imputer("median"), [*ages, 200]), "(30 + 35) / 2 = 32.5")


def test_w2_bin_means():
    follows(
        on(Smoother("means", depth=4), PRICES),
        "(4 + 8 + 9 + 15) / 4 9 9, 9, 9, 9",
        "22.75, 22.75, 22.75, 22.75",
        "29.25, 29.25, 29.25, 29.25",
    )


def test_w3_bin_medians_and_boundaries():
    follows(on(Smoother("medians", depth=4), PRICES), "(8 + 9) / 2 8.5 8.5, 8.5, 8.5, 8.5")
    follows(on(Smoother("boundaries", depth=4), PRICES), "4 15 9.5 4, 4, 4, 15")


def test_w4_bin_means_with_a_far_value():
    follows(on(Smoother("means", depth=4), SKEWED), "/ 4 16.25", "/ 4 26.25", "(35 + 40 + 45 + 100) / 4 55")


def test_w5_a_tie_goes_to_the_lower_boundary():
    after = "after = 12, 12, 20, 20, 22, 22, 30, 30, 35, 35, 35, 100"
    follows(on(Smoother("boundaries", depth=4), SKEWED), "a tie goes to the lower", after)


def test_w6_min_max():
    follows(on(Scaler("minmax"), SKEWED), "100 − 12 = 88", "(25 − 12) / 88 0.1477")


def test_w7_equal_width():
    follows(
        on(Discretizer("equal_width", 3), NINE),
        "(67 − 8) / 3 = 19.667",
        "= 27.667",
        "= 47.333",
        "a value on a cut goes to the upper bin",
        "4 {8, 15, 22, 25}",
        "3 {31, 38, 44}",
        "2 {51, 67}",
    )


def test_w8_equal_frequency():
    follows(
        on(Discretizer("equal_frequency", 3), NINE),
        "9 / 3 = 3",
        "{8, 15, 22}",
        "{25, 31, 38}",
        "{44, 51, 67}",
    )


@pytest.mark.parametrize(
    ("method", "line"),
    [
        ("minmax", "(73,600 − 12,000) / 86,000 0.7163"),
        ("zscore", "(73,600 − 54,000) / 16,000 1.225"),
        ("decimal", "73,600 / 100,000 0.736"),
    ],
)
def test_w9_scaling_a_new_value(method, line):
    # Fifteen values with the stated extremes, mean and deviation.
    pair = np.roots([1, 2000, (2000**2 - (15 * 16_000**2 - 42_000**2 - 44_000**2)) / 2])
    scaler = on(Scaler(method), [12_000.0, 98_000, *(54_000 + pair), *[54_000] * 11])
    follows(scaler, line, on=[{"x": [73_600]}])


def test_w10_one_far_value_crowds_the_rest():
    scaler = on(Scaler("minmax"), [10, 12, 11, 13, 1000])
    follows(scaler, "profile points at 1000", "990 0", "990 0.0020", "990 0.0010", "990 0.0030", "990 1")


def test_w11_decimal_scaling_stays_inside_one():
    follows(on(Scaler("decimal"), [-1000, 5, 999]), "magnitude is 1000", "inside (-1, 1)", "= 10,000", "-0.1")


def test_w12_ranks():
    sizes = ["high", "medium", "low"]
    follows(on(Encoder("integer"), sizes), "low < medium < high", "low 1 medium 2 high 3")
    follows(on(Encoder("thermometer"), sizes), "x>=medium x>=high", "medium 1 0")


def test_w13_components():
    model = PCA(0.9, standardize=False).fit(with_eigenvalues([4.2, 2.1, 0.9, 0.5, 0.3]))
    cumulative = ("4.2 / 8 52.5% 52.5%", "78.75%", "90%", "96.25%", "100%")
    follows(model, "covariance matrix", *cumulative, "90% of the variance 3", "Kaiser", "1.6 2 78.75%")


def test_w14_rounding_does_not_decide():
    values = [5.4, 2.8, 1.6, 1.1, 0.8, 0.4, 0.3, 0.2, 0.2, 0.1, 0.1, 0]
    model = PCA("kaiser", standardize=False).fit(with_eigenvalues(values))
    follows(model, "90% of the variance 5 90%", "Kaiser", "4 83.85%", "keeps 4 components")


def test_w15_norms():
    x, y = (2, 3, 5), (5, 7, 1)
    follows(distance(x, y, "manhattan"), "3 + 4 + 4 = 11")
    follows(distance(x, y, "euclidean"), "√(9 + 16 + 16) = √41 = 6.403")
    follows(distance(x, y, "chebyshev"), "max(3, 4, 4) = 4")


def test_w16_baskets_as_bits():
    x, y = [1] * 5 + [0] * 95, [1] * 3 + [0] * 2 + [1] * 5 + [0] * 90
    follows(similarity(x, y, "matching"), "a = 3 b = 2", "c = 5 d = 90", "(3 + 90) / 100 = 0.93")
    follows(similarity(x, y, "jaccard"), "3 / (3 + 2 + 5) = 0.3")


def test_w17_cosine():
    follows(similarity((3, 2, 0, 5), (1, 0, 0, 4)), "= 23", "√38 = 6.164", "√17 = 4.123", "= 0.9049")


def test_w18_bit_strings(cli):
    text = cli("distance", "1011001001", "1110001010", "--show-work").out
    for line in (
        "(3 + 3) / 10 = 0.6\n",
        "3 / (3 + 2 + 2) = 0.4286",
        "2 + 2 = 4\n",
        "(2.236 × 2.236) = 0.6\n",
    ):
        assert line in text


def test_w19_entropy_and_gain():
    table, classes = (
        pl.DataFrame({"group": ["a"] * 60 + ["b"] * 40}),
        [0] * 48 + [1] * 12 + [0] * 2 + [1] * 38,
    )
    figures = ("= 0.7219", "= 0.2864", "60/100 × 0.7219 + 40/100 × 0.2864 = 0.5477", "1 − 0.5477 = 0.4523")
    follows(information_gain, *figures, on=[[[48, 12], [2, 38]]])
    follows(score_features(table, classes), *figures)
    follows(DecisionTree("entropy").fit(table, classes), *figures)


def test_w20_chi_square():
    follows(
        chi_square,
        "no continuity correction",
        "450 × 300 / 1500 90",
        "= 507.94",
        on=[[[250, 200], [50, 1000]]],
    )


def test_w21_gini_at_each_midpoint():
    cuts = (65, 72.5, 80, 87.5, 92.5, 97.5, 110, 122.5, 172.5)
    scores = ("0.400", "0.375", "0.343", "0.417", "0.400", "0.300 best", "0.343", "0.375", "0.400")
    parts = [part for cut, score in zip(cuts, scores, strict=True) for part in (f" {cut} ", f" {score}")]
    follows(DecisionTree("gini").fit(INCOME, CHEATS), *(part.strip() for part in parts))


def test_w22_naive_bayes():
    model = NaiveBayes().fit(INCOME, CHEATS)
    follows(model, "/ (n − 1)", "N 7 110 17,850 2975", "(120 − 110)²", "0.0072", on=[{"income": 120}])


def test_w23_optimistic_and_pessimistic_error():
    table, classes = pl.DataFrame({"x": np.repeat(list("abcd"), 6)}), list("YYYYYNNNNNNYYYYYNNNNNNYY")
    tree = DecisionTree(categories="multiway", pruning=None, penalty=1).fit(table, classes)
    follows(tree, "6 / 24 = 0.25", "(6 + 1 × 4) / 24 = 0.4167")


def test_w24_description_length():
    table = np.zeros((128, 16))
    table[:, 0] = np.repeat([0, 1, 2], [40, 40, 48])
    tree = DecisionTree().fit(table, np.repeat([0, 1, 2, 3], [40, 40, 41, 7]))
    follows(tree, "7 × 7 + 2 × 4 + 3 × 2 = 63 bits")


def test_w25_foil_gain_and_pruning_value():
    # Two thirds of these grow the rule, and the rest prune it.
    table = pl.DataFrame({"mark": np.repeat(list("abab"), [135, 15, 15, 585])})
    classes = ["yes"] * 150 + ["no"] * 600
    model = Ripper().fit(table, classes)
    follows(
        model,
        "100 400",
        "mark is a 90 10 195.29",
        "log₂(90/100) − log₂(100/500)",
        "(45 − 5) / (45 + 5) = 0.8",
    )


def test_w26_support():
    follows(itemsets(BASKETS, min_count=3), "bread, milk 3 yes 3 / 5 = 0.6")


def test_w27_apriori():
    follows(
        itemsets(BASKETS, min_count=3),
        "Level 1: 6 candidates, 4 frequent",
        "Level 2: 6 candidates, 4 frequent",
        "Level 3: 1 candidate, 0 frequent",
        "bread, milk, nappies 2 no",
    )


def test_w28_a_rule():
    found = rules(BASKETS, min_count=2, min_confidence=0.6, significant=False, max_consequent=2)
    follows(found, "{milk, nappies} → {beer} 2 / 5 = 0.4 2 / 3 = 0.667 0.667 / (3 / 5) = 1.111")


@pytest.mark.parametrize(
    ("linkage", "heights"),
    [
        ("single", "2 3 6 10"),
        ("complete", "2 5 10 21"),
        ("average", "2 4 8.667 16.5"),
        ("ward", "2 4.619 10 21.172"),
    ],
)
def test_w29_merge_heights(linkage, heights):
    model = Agglomerative(2, linkage, metric="euclidean").fit([[0], [2], [5], [11], [21]])
    first, *others = heights.split()
    # The height of the last merge is worked out in the step before it.
    follows(
        model,
        f"height {first}",
        *(f"height {one}" for one in others[:-1]),
        f"= {others[-1]}",
        f"height {others[-1]}",
    )


def test_w30_silhouettes():
    apart = [[0, 0.1, 0.65, 0.55], [0.1, 0, 0.7, 0.6], [0.65, 0.7, 0, 0.3], [0.55, 0.6, 0.3, 0]]
    result = silhouette(apart, [1, 1, 2, 2], "precomputed")
    follows(
        result, "(0.65 + 0.55) / 2 = 0.6 (0.6 − 0.1) / 0.6 0.833", "0.846", "0.556", "0.478", "/ 4 = 0.678"
    )
