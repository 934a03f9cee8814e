"""Relatives, moves, foreign headings, anonymous copies and merges that could invent or lose a value."""

import io
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest

import assay
from assay._runtime.errors import AssayError
from assay.prepare.duplicates import api, find_duplicates, profile_duplicates
from assay.prepare.duplicates.candidates import sorted_rows
from benchmarks.entities import entities


def table(text):
    return pl.read_csv(io.StringIO(text.strip()), infer_schema=False)


def groups(*tables, **options):
    return [group.rows + group.other_rows for group in find_duplicates(*tables, **options).groups]


def roles(frame):
    return [field["role"] for field in find_duplicates(frame).fields]


@pytest.fixture(scope="module")
def people():
    return entities("people", 400, repeated=0, seed=11).drop("entity", "joined")


@pytest.mark.parametrize(
    "name",
    [
        pl.col("first_name", "last_name"),
        pl.format("{} {}", "first_name", "last_name").alias("name"),
        pl.format("{}, {}", "last_name", "first_name").alias("name"),
    ],
)
def test_a_few_twins_who_share_an_email_stay_apart_among_many_duplicates(people, name):
    twins = people.head(4).with_columns(first_name=pl.lit("Zygmunt"))
    rows = pl.concat([people, twins, people.tail(100)]).select(name, pl.exclude("first_name", "last_name"))
    labels = find_duplicates(rows).labels
    assert (labels[:4] != labels[400:404]).all()
    assert (labels[300:400] == labels[404:]).all()


def test_a_new_surname_with_the_same_email_is_the_same_person(people):
    married = people.head(4).with_columns(last_name=pl.lit("Zielinska"))
    rows = pl.concat([people, married, people.tail(100)])
    whole = rows.select(pl.format("{} {}", "first_name", "last_name").alias("name"), "email", "address")
    labels = find_duplicates(whole).labels
    assert (labels[:4] == labels[400:404]).all()


def test_one_who_moved_and_then_changed_telephone_is_one_person(people):
    listed = people.select("first_name", "last_name", "address", "phone")
    moved = listed.with_columns(address=pl.format("{} Quince Walk", pl.int_range(pl.len()) + 1000))
    rewired = moved.with_columns(phone=pl.format("777 555 {}", pl.int_range(pl.len()) + 1000))
    labels = find_duplicates(pl.concat([listed, moved.head(10), rewired.head(10), listed.tail(100)])).labels
    assert (labels[:10] == labels[400:410]).all()
    assert (labels[:10] == labels[410:420]).all()


def test_german_headings():
    rows = table("""
Name,Vorname,Straße,Wohnort,Größe
Krebs,Leo,Schaafgasse 9,Bützow,L
Krebs,Mia,Schaafgasse 9,Bützow,S
Hövel,Karl,Ringstr. 1,Vilsbiburg,M
KREBS,Leo,Schaafgasse 9,Butzow,L
""")
    assert roles(rows) == ["surname", "given name", "address", "region", "trait"]
    assert groups(rows) == [[1, 4]]


def test_without_headings_a_postcode_is_no_key_and_given_names_are_recognised(people):
    given = pl.Series(["John", "Mary", "Susan", "David"] * 25).append(people["first_name"][100:])
    postcodes = np.r_[np.arange(390), np.arange(10)] + 20_000
    rows = pl.DataFrame({"c1": people["last_name"], "c2": given, "c3": people["address"], "c4": postcodes})
    assert roles(rows) == ["surname", "given name", "address", "region"]


def measurements(rows):
    return pl.DataFrame(np.random.default_rng(0).normal(50, 9, (rows, 4)).round(1), list("abcd"))


@pytest.mark.parametrize("rows", [8, 300])
@pytest.mark.parametrize("numbered", [False, True])
def test_exact_copies_need_no_name(rows, numbered):
    copied = measurements(rows)[[*range(rows), 2, 5, 2]]
    copied = copied.with_row_index("id") if numbered else copied
    result = find_duplicates(copied)
    assert [group.rows for group in result.groups] == [[3, rows + 1, rows + 3], [6, rows + 2]]
    assert result.groups[0].evidence == "same: a, b, c, d"
    assert result.merge("complete").equals(copied.head(rows))
    assert profile_duplicates(assay.profile(copied)).groups == result.groups


def test_answers_that_agree_by_chance_dated_rows_and_blank_rows_are_no_copies():
    assert groups(pl.DataFrame(np.random.default_rng(0).integers(6, size=(300, 4)))) == []
    days = pl.Series([date(2024, 1, 1) + timedelta(day) for day in range(50)])
    assert groups(measurements(50).with_columns(c5=days)[[*range(50), 2, 5]]) == []
    assert groups(pl.concat([measurements(10), measurements(10).clear(2)])) == []


def test_a_long_table_is_left_to_the_command_unless_there_is_nothing_to_find(people, monkeypatch):
    monkeypatch.setattr(api, "_MOST_CELLS", 1500)
    with pytest.raises(AssayError, match=r"up to 100 rows .* Run assay dedupe"):
        profile_duplicates(assay.profile(people))
    assert "no column" in profile_duplicates(assay.profile(measurements(300))).reason


MOVES = """
name,email,street,city,zip,plan,c7,updated
Ann Roe,ann@x.org,4 Elm St,Reno,89501,gold,2011111,2020-01-01
Ann Roe,ann@x.org,90 Oak Ave,Boise,,unknown,2022222,2024-01-01
Bo Diaz,bo@x.org,7 Ash Rd,Waco,76701,gold,3011111,2020-01-01
Bo Diaz,bo@x.org,7 Ash Road,,,none,3011111,2021-01-01
Cy Wolf,cy@x.org,8 Fir Rd,Mesa,85201,unknown,4011111,2020-01-01
Di Moss,di@x.org,9 Gum Rd,Troy,12180,basic,5011111,2020-01-01
"""


def test_merging_never_mixes_two_addresses():
    merged = find_duplicates(table(MOVES)).merge("recent").select("street", "city", "zip")
    assert merged.rows()[:2] == [("90 Oak Ave", "Boise", None), ("7 Ash Road", "Waco", 76701)]


def test_unknown_never_replaces_a_value():
    assert find_duplicates(table(MOVES)).merge("recent")["plan"].to_list()[:3] == ["gold", "none", "unknown"]


def test_what_may_be_a_code_is_not_averaged():
    assert find_duplicates(table(MOVES)).merge("mean")["c7"][0] == 2011111


def test_the_date_may_be_in_the_second_table_alone():
    first = table("name,email,plan\nAnn Roe,ann@x.org,old\nKim Ito,kim@x.org,old")
    second = table("name,email,plan,seen\nAnn Roe,ann@x.org,new,2024-01-01\nAnn Roe,ann@x.org,mid,2022-01-01")
    assert find_duplicates(first, second).merge("recent", "seen")["plan"].to_list() == ["new", "old"]


def test_sorted_rows_equal_a_plain_sort():
    keys = list(np.random.default_rng(0).integers(9, size=(3, 200), dtype=np.int32))
    assert sorted_rows(keys).tolist() == [row for row in np.lexsort(keys[::-1]) if keys[0][row]]
