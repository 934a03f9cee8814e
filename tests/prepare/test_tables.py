"""Sampling, aggregating and generalizing."""

from datetime import date

import polars as pl
import pytest

from assay import AssayError
from assay.prepare import aggregate, generalize, sample

PEOPLE = pl.DataFrame({"n": range(100), "class": ["a"] * 70 + ["b"] * 20 + ["c"] * 10})
PLACES = pl.DataFrame(
    {
        "city": ["Paris", "Lyon", "Rome", "Milan", "Tokyo", "Paris"],
        "continent": ["Europe"] * 4 + ["Asia", "Europe"],
        "country": ["France", "France", "Italy", "Italy", "Japan", "France"],
        "size": ["x", "y", "x", "y", "x", "y"],
    }
)


def classes(table):
    return table["class"].value_counts().sort("class")["count"].to_list()


def test_simple_samples():
    drawn = sample(PEOPLE, 30)
    assert drawn["n"].n_unique() == 30 and drawn["n"].is_sorted()
    assert drawn.equals(sample(PEOPLE, 0.3)) and not drawn.equals(sample(PEOPLE, 30, random_state=1))
    assert sample(PEOPLE, 300, replace=True).height == 300
    with pytest.raises(AssayError, match="cannot draw 300 of 100"):
        sample(PEOPLE, 300)


def test_strata_keep_their_shares_or_are_balanced():
    assert classes(sample(PEOPLE, fraction=0.2, stratify="class")) == [14, 4, 2]
    assert sample(PEOPLE, 7, stratify="class").height == 7
    assert classes(sample(PEOPLE, stratify="class", balance="under")) == [10, 10, 10]
    over = sample(PEOPLE, stratify="class", balance="over")
    assert classes(over) == [70, 70, 70] and over["n"].n_unique() == 100


def test_aggregating_by_key_and_period():
    sales = {
        "shop": ["a", "a", "a", None],
        "day": ["2024-01-05", "2024-01-31", "2024-02-01", "2024-02-02"],
        "amount": [2, 4, None, 8],
    }
    assert aggregate(sales, "shop", period="month").rows() == [
        ("a", date(2024, 1, 1), 2, 6, 3.0),
        ("a", date(2024, 2, 1), 1, None, None),
        (None, date(2024, 2, 1), 1, 8, 8.0),
    ]
    assert aggregate(sales, "shop", {"amount": ["max", "count"]}).row(0, named=True) == {
        "shop": "a", "rows": 3, "amount_max": 4, "amount_count": 2
    }  # fmt: skip


def test_a_sum_does_not_wrap_round():
    assert aggregate({"k": ["a", "a"], "x": [2**62, 2**62]}, "k", {"x": "sum"})["x_sum"][0] == 2**63


def test_hierarchies_from_a_mapping():
    mapping = {"France": ["Paris", "Lyon"], "Europe": ["France"]}
    assert generalize(PLACES, "city", mapping)["city"].to_list()[:3] == ["France", "France", "Rome"]
    assert (
        generalize(PLACES, "city", {"Paris": "France", "France": "Europe"}, levels=2)["city"][0] == "Europe"
    )


def test_hierarchies_from_the_columns():
    assert generalize(PLACES, "city")["city"].to_list() == PLACES["country"].to_list()
    assert generalize(PLACES, "city", levels=2)["city"].to_list() == PLACES["continent"].to_list()
    with pytest.raises(AssayError, match='"Paris" goes with both'):
        generalize(PLACES, "city", "size")
