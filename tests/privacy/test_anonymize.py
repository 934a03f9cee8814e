import csv
import json
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import assay
from assay import AssayError
from assay.io import write
from assay.privacy import anonymize, risk
from assay.privacy.mondrian import Axis, Demand, partition
from tests.privacy.people import TOWNS, people, secrets_in

QUASI = ["age", "zip", "sex"]


def smallest_group(rows, quasi):
    return min(Counter(tuple(row[name] for name in quasi) for row in rows).values())


def rows_of(path):
    with Path(path).open(newline="") as stream:
        return list(csv.DictReader(stream))


def test_risk_equals_a_plain_count():
    table = people()
    found, groups = risk(table, ["zip", "sex", "late"], "illness"), defaultdict(list)
    for row in table.to_dicts():
        groups[row["zip"], row["sex"], row["late"]].append(row["illness"])
    assert (found.k, found.l) == (
        min(map(len, groups.values())),
        min(len(set(one)) for one in groups.values()),
    )
    assert found.to_polars()["group_size"].min() == found.k
    guessed = risk(table)
    assert guessed.quasi == QUASI
    assert {one.columns for one in guessed.combinations} >= {tuple(QUASI)}
    for one in guessed.combinations:
        assert one.unique == table.select(one.columns).is_unique().sum()
    assert secrets_in(repr(guessed) + json.dumps(guessed.to_dict()), table) == []


@given(
    st.lists(st.tuples(st.integers(0, 9), st.integers(0, 3), st.integers(-1, 2)), min_size=4, max_size=60),
    st.integers(2, 4),
)
def test_parts_meet_the_demands_and_cannot_be_cut_further(rows, k):
    first, second, secret = np.array(rows).T
    least = min(2, len(set(secret) - {-1}))
    axes = [Axis(first, 10, True, np.empty((0, 10))), Axis(second, 4, False, np.empty((0, 4)))]
    parts = partition(axes, k, [Demand(secret, least)] * bool(least))

    def suffices(inside):
        return inside.sum() >= k and len(set(secret[inside]) - {-1}) >= least

    for inside in (parts == part for part in range(parts.max() + 1)):
        assert suffices(inside)
        assert not any(
            suffices(inside & (first <= cut)) and suffices(inside & (first > cut)) for cut in range(10)
        )


def covers(label, value):
    if label == "*" or value is None:
        return label in ("*", None) or label.endswith(" or missing")
    label = label.removesuffix(" or missing")
    if " to " in label:
        low, high = map(int, label.split(" to "))
        return low <= value <= high
    return str(value).startswith(label.rstrip("*")) if "*" in label else str(value) in label.split(" or ")


@pytest.mark.parametrize("k", [2, 7, 40, 300])
def test_every_released_cell_is_true_of_its_row(k):
    table = people()
    released = anonymize(table, [*QUASI, "illness"], k, keep="row").table.sort("row")
    assert smallest_group(released.to_dicts(), [*QUASI, "illness"]) >= k
    assert released["late"].equals(table["late"])
    for name in (*QUASI, "illness"):
        assert all(map(covers, released[name].cast(pl.String), table[name]))


@pytest.mark.parametrize("suffix", write.TABLE_SUFFIXES)
def test_a_file_that_misses_the_guarantee_never_appears(tmp_path, monkeypatch, suffix):
    result, honest = anonymize(people(), QUASI), write._WRITERS[suffix]
    monkeypatch.setitem(write._WRITERS, suffix, lambda frame, path: honest(frame.head(40), path))
    with pytest.raises(AssayError, match="nothing was written"):
        result.save(tmp_path / f"out{suffix}")
    assert list(tmp_path.iterdir()) == []


def test_the_order_of_the_source_leaves_no_trace():
    table = people()
    assert anonymize(table, QUASI).table.equals(
        anonymize(table.sample(300, shuffle=True, seed=1), QUASI).table
    )
    place = anonymize(table, QUASI, keep="row").table["row"]
    assert abs(np.corrcoef(place, np.arange(300))[0, 1]) < 0.2


def test_spellings_and_gaps_are_no_diversity():
    table = pl.DataFrame(
        {"age": [20, 21, 22, 50, 51, 52], "illness": ["Flu", "flu", None, "flu", "gout", "gout"]}
    )
    assert anonymize(table, "age", 3, sensitive="illness").table["age"].unique().to_list() == ["20 to 52"]


def test_strays_are_masked_and_kept_text_too():
    table = people().with_columns(note=pl.format("{} asked us to write to {}", "a", "b"))
    table[0, "illness"] = f"see {table['c'][0]}"
    released = anonymize(table, QUASI, keep="note").table
    assert secrets_in(released.write_csv(), table) == []
    assert released["note"].unique().to_list() == ["[name] asked us to write to [email]"]


def test_short_tables_lose_their_row_ids_and_text():
    table = people(8).select(
        "row", "age", code=pl.format("K{}x", "row"), note=pl.format("came in on day {}", "row")
    )
    assert anonymize(table, "age", 2).table.columns == ["age"]


def test_a_column_that_restates_a_quasi_identifier_is_generalised_with_it():
    table = people().select("sex", "age", "late", born=2024 - pl.col("age"), town=pl.Series(list(TOWNS) * 50))
    result = anonymize(table.with_columns(country=pl.col("town").replace(TOWNS)), ["age", "town"], 60)
    assert result.quasi == ["age", "town", "born", "country"]
    assert smallest_group(result.table.to_dicts(), result.quasi) >= 60
    assert set(result.table["town"]) == {"Italy", "*"}


def test_a_group_has_k_people_where_each_has_many_rows():
    visits = people(50).select("b", *QUASI)[np.arange(400) % 50]
    released = anonymize(visits, QUASI, 5, pseudonymize="b").table
    assert released.group_by(QUASI).agg(pl.col("b").n_unique())["b"].min() >= 5


def test_adult_at_k_10_costs_a_tree_under_3_points(data, tmp_path):
    from assay.evaluate import validate
    from assay.predict import DecisionTree

    source, quasi = (
        data / "classify" / "adult.csv.gz",
        ["age", "sex", "race", "education", "marital.status", "occupation"],
    )
    anonymize(source, quasi, 10).save(tmp_path / "o.csv")
    rows = rows_of(tmp_path / "o.csv")
    assert (len(rows), smallest_group(rows, quasi) >= 10) == (32_561, True)
    before, after = (
        validate(DecisionTree(), assay.read(one), "income")["accuracy"]
        for one in (source, tmp_path / "o.csv")
    )
    assert before - after < 0.03
