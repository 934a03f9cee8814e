import csv
import json
import pickle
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


def test_e29_a_missing_key_is_a_group(cli, file):
    path = file("age,zip\n30,A\n30,A\n40,B\n40,B\n?,C\n")
    record = json.loads(cli("privacy", path, "--quasi", "age,zip", "--json").out)
    assert (record["k"], record["unique_share"]) == (1, 0.2)
    assert cli("anonymize", path, "--quasi", "age,zip", "--k", 2, "-o", "out.csv").status == 0
    assert smallest_group(rows_of("out.csv"), ["age", "zip"]) == 2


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


@pytest.mark.parametrize("suffix", [*write.TABLE_SUFFIXES, ".csv.gz", ".jsonl.gz"])
def test_each_format_holds_the_guarantee_and_no_identifier(cli, tmp_path, suffix):
    table = people().with_columns(note=pl.format("seen by the nurse on day {}", "row"))
    table.write_csv(tmp_path / "t.csv")
    done = cli(
        "anonymize", "t.csv", "--quasi", "age,zip,sex", "--sensitive", "illness", "--l", 2, "-o", f"o{suffix}"
    )
    assert done.status == 0, done.err
    assert secrets_in(done.out + done.err, table) == []
    again = risk(tmp_path / f"o{suffix}", QUASI, "illness")
    assert (again.k >= 5, again.l >= 2, again.rows, again.identifiers) == (True, True, 300, [])
    assert assay.read(tmp_path / f"o{suffix}").columns == [*QUASI, "illness", "late"]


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


def test_a_row_number_with_gaps_is_still_removed():
    table = people(60).select("age", n=pl.when(pl.col("row") > 1).then("row"), m=pl.col("row") * 7 + 33)
    assert anonymize(table, "age").table.columns == ["age"]


def test_a_column_that_restates_a_quasi_identifier_is_generalised_with_it():
    table = people().select("sex", "age", "late", born=2024 - pl.col("age"), town=pl.Series(list(TOWNS) * 50))
    result = anonymize(table.with_columns(country=pl.col("town").replace(TOWNS)), ["age", "town"], 60)
    assert result.quasi == ["age", "town", "born", "country"]
    assert smallest_group(result.table.to_dicts(), result.quasi) >= 60
    assert set(result.table["town"]) == {"Italy", "*"}


def test_hierarchies_from_a_mapping_or_a_file(cli, file):
    table = pl.DataFrame({"town": ["Lyon", "Lyon", "Lyon", "Nice", "Bonn", "Ulm", "Ulm", "Bari", "Pisa"] * 2})
    expected = {"France": 8, "Germany": 6, "Italy": 4}
    assert Counter(anonymize(table, "town", 4, hierarchies={"town": TOWNS}).table["town"]) == expected
    tiers = file("".join(f"{town};{country};Europe;*\n" for town, country in TOWNS.items()), "towns.csv")
    cli(
        "anonymize",
        file(table.write_csv()),
        "--quasi",
        "town",
        "--k",
        4,
        "--hierarchy",
        f"town={tiers}",
        "-o",
        "o.csv",
    )
    assert Counter(row["town"] for row in rows_of("o.csv")) == expected
    with pytest.raises(AssayError, match="no broader value for 5 of its 6"):
        anonymize(table, "town", 4, hierarchies={"town": {"Lyon": "France"}})


def test_a_group_has_k_people_where_each_has_many_rows():
    visits = people(50).select("b", *QUASI)[np.arange(400) % 50]
    released = anonymize(visits, QUASI, 5, pseudonymize="b").table
    assert released.group_by(QUASI).agg(pl.col("b").n_unique())["b"].min() >= 5


def test_pseudonyms_match_under_one_key_and_never_otherwise(cli, tmp_path):
    people().write_csv(tmp_path / "t.csv")

    def run(*options):
        done = cli("anonymize", "t.csv", "--pseudonymize", "b", "-o", "o.csv", "--json", *options)
        return {row["b"] for row in rows_of("o.csv")}, done.out + done.err + (tmp_path / "o.csv").read_text()

    first, shown = run("--key-file", "key")
    assert len(first) == 300
    assert first == run("--key-file", "key")[0]
    assert not run()[0] & run()[0]
    assert (tmp_path / "key").stat().st_mode & 0o777 == 0o600
    key = (tmp_path / "key").read_text().strip()
    assert key not in shown
    assert bytes.fromhex(key) not in pickle.dumps(
        anonymize(people(), pseudonymize="b", key=bytes.fromhex(key))
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--k 301", "has 300 rows"),
        ("--k 1", "at least 2"),
        ("--l 2", "needs --sensitive"),
        ("--sensitive illness --l 4", '"illness" has 3 values'),
        ("--quasi age --sensitive age", "both a quasi-identifier and sensitive"),
        ("--quasi age,b", "e-mail addresses"),
        ("--quasi agee", 'Did you mean "age"'),
        ("--columns late,illness", "--quasi age,zip"),
        ("--pseudonymize b --key-file weak", "64 random hexadecimal digits"),
        ("--pseudonymize b --key-file zeros", "64 random hexadecimal digits"),
        ("--pseudonymize b --key-file o.csv", "cannot be the output"),
        ("--key-file new", "needs --pseudonymize"),
        ("--pseudonymize b --key-file new -o t.csv", "is an input"),
        ("-o o.txt", "cannot tell a format"),
    ],
)
def test_refusals_write_nothing(cli, file, tmp_path, options, message):
    table = people()
    inputs = {file(table.write_csv(), "t.csv"), file("hunter2hunter2", "weak"), file("0" * 64, "zeros")}
    done = cli("anonymize", "t.csv", "-o", "o.csv", *options.split())
    assert (done.status, message in done.err) == (2, True), done.err
    assert secrets_in(done.err, table) == [] and "hunter2" not in done.err
    assert set(tmp_path.iterdir()) == inputs


def test_notes_quote_no_cell(cli, file):
    table = people().with_columns(pl.col("age").cast(pl.String))
    table[3, "age"] = 'A "Xan" Yu'
    path = file("Export for Ulla Tamm\n" + table.write_csv())
    for words in (["privacy"], ["anonymize", "-o", "o.csv"]):
        done = cli(*words, path)
        assert "Xan" not in done.out + done.err and "Ulla" not in done.out + done.err


def test_rare_labels_and_a_first_row_of_data_do_not_slip_through():
    table = people(40).select("age", who=pl.format("user-{}-x", "row"))
    assert anonymize(table, "who", 2).table["who"].unique().to_list() == ["*"]
    with pytest.raises(AssayError, match="--header-row 0"):
        anonymize(table.rename({"who": "ann@example.org"}), "age")


@pytest.mark.slow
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


@pytest.mark.parametrize(
    "rows",
    [np.arange(300) % 12, np.arange(300) % 50, np.r_[np.arange(300), np.zeros(20, int)]],
    ids=["few people", "many", "one repeats"],
)
def test_a_group_has_k_people_however_few_repeat(rows):
    visits = people().select("b", *QUASI)[rows].with_columns(visit=np.arange(len(rows)) % 7)
    released = anonymize(visits, QUASI, 5, pseudonymize="b").table
    assert released.group_by(QUASI).agg(pl.col("b").n_unique())["b"].min() >= 5


def test_a_gap_in_the_person_column_is_no_further_person():
    visits = people(50).select("b", *QUASI)[np.arange(500) % 50]
    visits = visits.with_columns(pl.col("b").gather(pl.when(pl.int_range(500) < 300).then(pl.int_range(500))))
    released = anonymize(visits, QUASI, 5, pseudonymize="b").table
    assert released.group_by(QUASI).agg(pl.col("b").drop_nulls().n_unique())["b"].min() >= 5


def test_unrecognised_keys_of_repeated_people_are_removed_and_counted():
    table = people(50).select(*QUASI, who=pl.format("Иван{} Петров", "row"), nr=pl.col("row") + 1000)
    result = anonymize(table[np.arange(400) % 50].with_columns(visit=np.arange(400) % 7), QUASI, 5)
    assert (result.table.columns, result.k >= 40) == ([*QUASI, "visit"], True)
