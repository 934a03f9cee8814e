import json
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from scipy import stats

import assay
from assay.quality.pairs import pearson

rng = np.random.default_rng(0)
AGES = rng.integers(18, 80, 500).tolist()


def problems(table, kind, **options):
    return [problem for problem in assay.profile(table, **options).problems if problem.kind == kind]


def summary(table, name, **options):
    return next(
        column for column in assay.profile(table, **options).to_dict()["columns"] if column["name"] == name
    )


def test_statistics_agree_with_numpy_and_scipy():
    values = rng.lognormal(size=301).round(1)
    found = summary({"x": [*values, None]}, "x")
    expected = {
        "mean": values.mean(),
        "median": np.median(values),
        "variance": values.var(ddof=1),
        "skew": stats.skew(values, bias=False),
        "q1": np.quantile(values, 0.25),
        "q3": np.quantile(values, 0.75),
        "mode": stats.mode(values).mode,
        "min": values.min(),
        "max": values.max(),
        "missing": 1,
        "distinct": len(set(values)),
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected)
    assert sum(found["histogram"]["counts"]) + found["histogram"]["above"] == 301


def test_pairs_agree_with_scipy():
    x = rng.normal(size=400)
    a, b = (
        np.where(x > 0, "p", "q"),
        np.where(x + rng.normal(size=400) > 0.5, "u", rng.choice(["v", "w"], 400)),
    )
    y = np.where(rng.random(400) < 0.1, np.nan, x + rng.normal(size=400))
    pairs = {pair.columns: pair for pair in assay.profile({"x": x, "y": y, "a": a, "b": b}).pairs}
    assert pairs["x", "y"].pearson == pytest.approx(stats.pearsonr(x[~np.isnan(y)], y[~np.isnan(y)])[0])
    table = stats.contingency.crosstab(a, b).count
    test, found = stats.chi2_contingency(table, correction=False), pairs["a", "b"]
    assert (found.chi_square, found.p_value, found.degrees_of_freedom) == pytest.approx(test[:3])
    assert (found.cramers_v, found.pearson) == (pytest.approx(stats.contingency.association(table)), None)


def test_pearson_of_extremes_and_constants():
    x = np.array([1.0, 2, 4, 8])
    assert pearson(x * 1e300, -x * 1e-300) == pytest.approx(-1)
    assert pearson(x + 1e12, x) == pytest.approx(1)
    assert pearson(x[:3], np.full(3, 0.1)) is None


def test_e4_a_histogram_shows_an_extreme_apart():
    bars = summary({"x": [1, 1.001, 1.002, 1.003, 1.004, 1.005, 1.006, 1e12]}, "x")["histogram"]
    assert (len(bars["counts"]) <= 8, sum(bars["counts"]), bars["above"]) == (True, 7, 1)


def test_w10_the_profile_points_at_1000():
    (problem,) = problems({"x": [10, 12, 11, 13, 1000]}, "extreme")
    assert problem.rows == (5,)


def test_smooth_tails_are_not_extreme():
    assert not problems({"x": stats.lognorm.ppf(np.arange(1, 2000) / 2000, 1)}, "extreme")


@pytest.mark.parametrize(
    ("usual", "codes"),
    [
        (AGES, [-1]),
        ([0, 1] * 100, [-999]),
        ([1, 2] * 100, [99]),
        (AGES, [999]),
        (AGES, [998, 999]),
        (AGES, [-99, 999]),
        ([1, 2, 3, 4, 5] * 50, [99]),
        (rng.normal(10, 8, 300).round(1).tolist(), [-200.0]),
        ([date(2020, 1, 1) + timedelta(n) for n in range(200)], [date(1900, 1, 1)]),
    ],
)
def test_clear_placeholders_count_as_missing(usual, codes):
    table = {"x": usual + codes * 12}
    assert summary(table, "x")["missing"] == problems(table, "placeholder")[0].count == 12 * len(codes)
    assert summary(table, "x", as_is="x")["missing"] == 0


@pytest.mark.parametrize(
    "values",
    [
        [-1, 0, 1, 2, 3, 4] * 40,
        [9, 19, 29, 49, 99, 999] * 40,
        list(range(100)) * 3,
        [*AGES, 100, 100, 100],
        rng.poisson(4, 500).tolist(),
    ],
)
def test_ordinary_values_are_not_placeholders(values):
    assert not problems({"x": values}, "placeholder")


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("amount", [*range(5, 3000, 15), -500]),
        ("x", [*range(0, 5000, 20), -100, -100]),
        ("x", [*range(2, 23)] * 10 + [-1, -1]),
        ("x", [*range(1, 13)] * 16 + [-1] * 6),
        ("x", [0, 5, 10, 15, 99] * 40),
        ("price", [*range(20, 450, 3), *[999] * 10]),
    ],
)
def test_plausible_values_are_never_removed(name, values):
    assert summary({name: values}, name)["missing"] == 0


def test_case_that_carries_meaning_and_real_near_names_are_left_alone():
    assert summary({"x": ["AA", "Aa", "aa", "MW", "mW"] * 10}, "x")["distinct"] == 5
    assert not problems({"x": ["Ireland"] * 50 + ["Iceland", "Norway"]}, "spelling")


def test_impossible_values():
    assert problems({"age": [*AGES, -34, 230]}, "impossible")[0].rows == (501, 502)
    assert not problems({"change": rng.normal(2, 1, 500)}, "impossible")


def test_spellings():
    table = {"x": ["New York"] * 50 + ["Boston"] * 50 + ["new  york", "BOSTON", "Bostno", "New-York"]}
    likely, clear = sorted(problems(table, "spelling"), key=lambda problem: "may" not in problem.text)
    assert (clear.rows, likely.rows) == ((101, 102), (103, 104))
    assert summary(table, "x")["distinct"] == 4
    assert summary({"x": ["Yes", "yes", "No", "NO"]}, "x")["kind"] == "binary"


def test_duplicates_imbalance_and_width():
    assert problems({"a": [1, 2, 1, None, None], "b": [*"xyxzz"]}, "duplicates")[0].rows == (3, 5)
    assert problems({"a": ["no"] * 99 + ["yes"]}, "imbalance")
    assert problems(rng.random((20, 30)), "wide")


def test_columns_that_determine_each_other():
    town, celsius = rng.integers(0, 12, 300), rng.normal(10, 8, 300).round(1)
    table = {
        "town": [f"t{n}" for n in town],
        "number": town * 7,
        "land": [f"l{n // 4}" for n in town],
        "celsius": celsius,
        "fahrenheit": (celsius * 1.8 + 32).round(1),
        "noise": rng.choice([*"ab"], 300),
    }
    assert [problem.columns for problem in problems(table, "redundant")] == [
        ("town", "number"),
        ("celsius", "fahrenheit"),
    ]
    assert [problem.columns for problem in problems(table, "dependency")] == [("town", "land")]


@pytest.mark.parametrize("seed", range(5))
def test_dependencies_equal_grouping_by_hand(seed):
    draw = np.random.default_rng(seed)
    base = draw.integers(0, 12, 400)
    frame = pl.DataFrame(
        {f"c{k}": np.array([*"abcdef", None])[draw.integers(0, 7, 12)][base].tolist() for k in range(3)}
    )
    frame = frame.with_columns(
        fine=pl.Series([f"v{n}" for n in base]), noise=pl.Series(draw.choice([*"xyz"], 400))
    )
    expected = {
        (a, b)
        for a in frame.columns
        for b in frame.columns
        if a != b and frame.select(a, b).n_unique() == frame[a].n_unique()
    }
    assert {
        (found.columns[0], other) for found in problems(frame, "dependency") for other in found.columns[1:]
    } == expected


def test_gaps_are_random_or_name_what_they_depend_on():
    age, chance = rng.integers(18, 80, 2000), rng.random((2, 2000))
    x = rng.normal(size=(2, 2000))
    table = {
        "age": age,
        "income": np.where(chance[0] < (age > 60) * 0.4, np.nan, x[0]),
        "score": np.where(chance[1] < 0.1, np.nan, x[1]),
    }
    gaps = assay.profile(table).gaps
    assert (gaps["income"].pattern, gaps["income"].depends_on, gaps["score"].pattern) == (
        "dependent",
        ("age",),
        "random",
    )
    assert all("hidden value" in str(found.problem) for found in gaps.values())


@pytest.mark.parametrize("seed", range(5))
def test_the_gap_test_finds_the_group_that_fisher_ranks_first(seed):
    draw = np.random.default_rng(seed)
    label = draw.choice([*"abcde"], 600)
    gap = draw.random(600) < np.where(label == "c", 0.6, np.where(label == "a", 0.05, 0.25))

    def p_value(level):
        table = stats.contingency.crosstab(label == level, gap).count
        return min(stats.fisher_exact(table, alternative=side)[1] for side in ("less", "greater"))

    text = (
        assay.profile({"label": label, "x": np.where(gap, np.nan, draw.random(600))}).gaps["x"].problem.text
    )
    assert f"where label is {min('abcde', key=p_value)}," in text


def test_problems_are_ranked_by_harm():
    table = {
        "k": ["same"] * 512,
        "age": AGES + [999] * 11 + [None],
        "day": ["01/02/2024", "03/04/2024"] * 256,
    }
    kinds = [problem.kind for problem in assay.profile(table).problems]
    assert (kinds[:2], kinds[-1]) == (["ambiguous", "placeholder"], "constant")


def test_air_quality(data):
    profile = assay.profile(data / "tables" / "AirQualityUCI.csv")
    found = json.loads(json.dumps(profile.to_dict(), allow_nan=False))
    columns = {column["name"]: column for column in found["columns"]}
    assert (found["rows"], len(columns), columns["Date"]["min"]) == (9357, 15, "2004-03-10")
    assert round(columns["CO(GT)"]["mean"], 2) == 2.15
    assert sum(column.get("placeholders") == [-200] for column in columns.values()) == 13


def test_pima_zeros(data):
    suspects = {
        problem.columns[0] for problem in problems(data / "tables" / "pima-diabetes.csv", "placeholder")
    }
    assert {"Glucose", "BloodPressure", "SkinThickness", "BMI"} <= suspects
    assert "Pregnancies" not in suspects
    assert all(
        problem.text.endswith("unless it means none.")
        for problem in problems(data / "tables" / "pima-diabetes.csv", "placeholder")
    )


@pytest.mark.parametrize(("name", "code"), [("bank.csv", -1), ("bank-additional.csv", 999)])
def test_bank_placeholders(name, code, data):
    profile = assay.profile(data / "tables" / name)
    assert {
        one.column.name: one.column.placeholders for one in profile.columns if one.column.placeholders
    } == {"pdays": (code,)}
