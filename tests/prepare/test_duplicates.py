import io
import random
import subprocess
import sys
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import assay
from assay._runtime.errors import AssayError
from assay.prepare.duplicates import find_duplicates, profile_duplicates
from assay.prepare.duplicates.fields import Field
from assay.prepare.duplicates.grouping import components
from assay.prepare.duplicates.headings import Role
from assay.prepare.duplicates.levels import Level, compare_rows
from benchmarks.entities import entities, pair_counts, pairwise_f1
from benchmarks.linkage import CASES, score


def table(text):
    return pl.read_csv(io.StringIO(text.strip()), infer_schema=False)


def groups(*tables, **options):
    return [group.rows + group.other_rows for group in find_duplicates(*tables, **options).groups]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_public_sets_meet_their_targets(data, case):
    assert score(case, data / "duplicates") >= case.target


@pytest.mark.parametrize(
    "name",
    [
        "tables/telco-churn.csv",
        "tables/titanic3.csv",
        "tables/bank.csv",
        "tables/AmesHousing.txt",
        "tables/penguins_raw.csv",
        "classify/adult.csv.gz",
        "classify/iris.arff",
        "baskets/bread-basket.csv.gz",
        "baskets/online-retail-2010-12.csv.gz",
        "duplicates/zagats.csv",
    ],
)
def test_public_tables_without_duplicates_give_no_group(data, name):
    result = profile_duplicates(assay.profile(data / name))
    assert result.groups == []
    assert result.summary.startswith("No duplicates")


@pytest.mark.parametrize("kind", ["people", "firms", "products"])
def test_generated_lists(kind):
    short, long = entities(kind, 30, seed=5), entities(kind, 2000, seed=5)
    right, found, true = pair_counts(find_duplicates(short, ignore="entity").labels, short["entity"])
    assert right == found >= 0.8 * true
    assert pairwise_f1(find_duplicates(long, ignore="entity").labels, long["entity"]) > 0.97
    assert groups(entities(kind, 2000, repeated=0, seed=5), ignore="entity") == []


def test_headings_are_not_needed():
    people = entities("people", 1000, seed=6)
    unnamed = pl.DataFrame([cells.alias(f"v{at}") for at, cells in enumerate(people.drop("entity"))])
    assert pairwise_f1(find_duplicates(unnamed).labels, people["entity"]) > 0.97


def test_threads_and_row_order_do_not_change_the_groups():
    people = entities("people", 1000, seed=7).drop("entity")
    labels = find_duplicates(people, n_jobs=1).labels
    assert (find_duplicates(people, n_jobs=3).labels == labels).all()
    assert len(set(pair_counts(find_duplicates(people.reverse()).labels[::-1], labels))) == 1


HOUSEHOLDS = """
id,first_name,last_name,born,street,city,phone
1,Mark,Ellery,1961-03-02,4 Quarry Road,Leeds,0113 496 0001
2,Mary,Ellery,1963-11-20,4 Quarry Road,Leeds,0113 496 0001
3,M.,Ellery,,4 Quarry Rd,Leeds,0113 496 0001
4,Mark,Ellery,1990-07-14,4 Quarry Road,Leeds,0113 496 0001
5,Tessa,Okoro,1985-01-09,17 Mill Lane,York,01904 496 222
6,Nadia,Okoro,1985-01-09,17 Mill Lane,York,01904 496 222
7,Robert,Núñez,1972-05-30,90 Castle Street,Bath,01225 496 333
8,Bob,NUNEZ,1972-05-30,90 Castle St.,Bath,+44 1225 496333
9,Tessa,Okoro,1949-12-01,2 Harbour View,Hull,01482 496 444
10,Priya,Raman,1994-08-17,61 Elm Avenue,Derby,01332 496 555
11,Raman,Priya,1994-08-17,61 Elm Avenue,Derby,
"""


def test_spouses_twins_sons_and_namesakes_are_not_chained():
    found = groups(table(HOUSEHOLDS))
    assert [group for group in found if 3 not in group] == [[7, 8], [10, 11]]
    assert all(len(group) == 2 for group in found)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("name\nAcme Ltd\nZenith Tools\nACME Limited\nBorealis Foods\nKite & Key", [[1, 3]]),
        ("name,city\nJon Smyth,Bonn\nAda Reyes,Oslo\nJohn Smyth,Bonn\nLi Wei,Rome\nOmar Aziz,Cork", [[1, 3]]),
        ("name,email\nAl Roe,al@x.org\nAl Roe,AL@x.org", [[1, 2]]),
        ("email,plan\na@x.org,basic\nb@x.org,basic\nA@X.org,basic\nc@x.org,plus", [[1, 3]]),
        ("name,email\nAl Roe,al@x.org\nAl Roe,roe77@y.org\nBo Lee,bo@x.org", []),
        ("name,address\nJo Kim,1 Elm St\nJo Kim Jr,1 Elm St\nAl Roe,9 Oak Rd\nBo Lee,3 Ash Way", []),
        (
            "product,price\nCola 330ml,1\nCola 500ml,1\nPhone 12,700\nPhone 12 Pro,900\ncola 330 ML,1",
            [[1, 5]],
        ),
        (
            "name,phone\n王小明,13800138000\n李华,13900139111\n王小明,138 0013 8000\n张伟,13700137222",
            [[1, 3]],
        ),
        ("date,payee,amount\n2024-01-02,Corner Cafe,3.5\n2024-01-02,Corner Cafe,3.5\n2024-01-03,Fuel,9", []),
        ("name,email\nAnn Roe,info@x.org\nAnn Lee,info@x.org\nCy Wu,cy@y.org", []),
        ("name,phone\nAl Roe,555 0100", []),
        ("name,phone\nunknown,\nunknown,\nnone,", []),
    ],
)
def test_short_lists(text, expected):
    assert groups(table(text)) == expected


def test_figures_that_always_differ_do_not_hide_duplicates():
    people = entities("people", 500, seed=10)
    noise = pl.DataFrame(np.random.default_rng(0).integers(1000, size=(500, 60)))
    assert pairwise_f1(find_duplicates(people.drop("entity").hstack(noise)).labels, people["entity"]) > 0.97


def test_one_row_copied_through_half_the_table_is_one_group():
    people = entities("people", 300, repeated=0).drop("entity")
    assert groups(pl.concat([people, people[[0] * 300]])) == [[1, *range(301, 601)]]


def test_a_key_that_households_share_proves_nothing():
    people = entities("people", 600, repeated=0, seed=8).select("first_name", "last_name", "email", "address")
    partners = people.head(100).with_columns(first_name=pl.lit("Zygmunt"))
    labels = find_duplicates(pl.concat([people, partners])).labels
    assert (labels[:100] != labels[600:]).all()


def test_rows_copied_with_their_id_are_found_without_a_name(data):
    telco = assay.read(data / "tables" / "telco-churn.csv")
    assert groups(pl.concat([telco, telco[[4, 9]]])) == [[5, 7044], [10, 7045]]


@pytest.mark.parametrize("numbered", [True, False])
def test_a_log_of_purchases_is_events(numbered):
    draw, people = random.Random(0), entities("people", 60, repeated=0)
    log = people[[draw.randrange(60) for _ in range(400)]].select("first_name", "last_name", "email")
    log = log.with_columns(
        day=pl.Series([date(2024, 1, 1) + timedelta(draw.randrange(300)) for _ in range(400)]),
        amount=pl.Series([draw.randrange(10_000) / 100 for _ in range(400)]),
    )
    result = find_duplicates(log.with_row_index("order_id") if numbered else log)
    assert result.groups == []
    assert "events" in result.summary
    assert find_duplicates(log, ignore=["day", "amount"]).labels.max() == log["email"].n_unique()


def test_two_tables_are_linked_whatever_their_columns_are_called():
    people = entities("people", 1500, repeated=0.6, seed=9)
    first = people.unique("entity", keep="first", maintain_order=True)
    second = people.filter(~pl.col("entity").is_first_distinct())
    renamed = second.select(
        who=pl.concat_str("first_name", "last_name", separator=" "),
        tel="phone",
        town="city",
        line1="address",
        dob="born",
    )
    result = find_duplicates(first.drop("entity"), renamed)
    assert pairwise_f1(result.labels, pl.concat([first["entity"], second["entity"]])) > 0.93
    assert result.stack().height == people.height


@pytest.mark.parametrize(
    ("role", "one", "other", "level"),
    [
        (Role.NAME, "Müller, Hans", "hans MULLER", Level.EQUAL),
        (Role.NAME, "Dave Smmith", "David Smith", Level.CLOSE),
        (Role.NAME, "Acme Power Bank Pro", "Acme Power Bank Pro Max", Level.OVERLAPPING),
        (Role.NAME, "Intl Business Mach.", "International Business Machines Corp", Level.CLOSE),
        (Role.NAME, "Hnano Schacht", "Hanno A. Schacht", Level.CLOSE),
        (Role.NAME, "Spago", "Spago Beverly Hills", Level.EXTENDED),
        (Role.NAME, "Pia Bauer", "Polina Bauer", Level.OVERLAPPING),
        (Role.NAME, "Mr John Sage", "Mrs John Sage", Level.OVERLAPPING),
        (Role.NAME, "Nargrockken Lamp Grey", "Narrgockken Lamp Red", Level.DIFFERENT),
        (Role.NAME, "Dimor Kettle A1299", "Dimor Kettle C1299", Level.OVERLAPPING),
        (Role.ADDRESS, "12 High Street", "14 High Street", Level.OVERLAPPING),
        (Role.ADDRESS, "22 Elm Ave", "22 Elm Avenue Suite 4", Level.CLOSE),
        (Role.PHONE, "+1 (310) 246-1501", "310/246-1501 x12", Level.EQUAL),
        (Role.BIRTH, "1980-03-11", "1980-11-03", Level.CLOSE),
        (Role.EMAIL, "jo1@x.org", "jo2@x.org", Level.DIFFERENT),
        (Role.GIVEN, "Jayden", "Kayden", Level.DIFFERENT),
        (Role.GIVEN, "Kristin", "Cristin", Level.CLOSE),
        (Role.GIVEN, "Christian", "Christina", Level.DIFFERENT),
        (Role.GIVEN, "Ann", "unknown", Level.MISSING),
    ],
)
def test_levels(role, one, other, level):
    field = Field.of(pl.Series("cells", [one, other]), role)
    assert compare_rows([field], np.array([0, 1]), np.array([1, 0])).tolist() == [[level, level]]


@given(st.lists(st.tuples(st.integers(0, 14), st.integers(0, 14)), max_size=20))
def test_components_equal_a_plain_closure(links):
    expected = list(range(15))
    for _ in expected:
        for one, other in links:
            expected[one] = expected[other] = min(expected[one], expected[other])
    assert components(15, *np.array(links, np.int64).reshape(-1, 2).T).tolist() == expected


CELLS = st.sampled_from(
    [None, "", "-", "Ann Lee", "ann  lee", "J", "é", "7", "1.5", "a@b.cc", "2020-01-02", "the"]
)


@settings(max_examples=25)
@given(
    st.lists(st.tuples(CELLS, CELLS, CELLS), min_size=1, max_size=6),
    st.sampled_from(["email", "age", "dob", "x"]),
)
def test_any_small_table_gets_a_consistent_answer(rows, heading):
    frame = pl.DataFrame(rows, dict.fromkeys(["name", heading, "zip"], pl.String), orient="row")
    result = find_duplicates(frame)
    assert result.to_polars().height == len(rows)
    assert result.merge("mean").height == result.to_dict()["entities"]


def test_a_table_with_nothing_to_match_on_is_never_sorted(data):
    result = profile_duplicates(assay.profile(data / "tables" / "telco-churn.csv"))
    assert result.matching is None
    assert result.to_dict()["groups"] == []


def test_bad_input_is_refused():
    people = table(HOUSEHOLDS)
    with pytest.raises(AssayError, match='Did you mean "phone"'):
        find_duplicates(people, ignore="phon")
    with pytest.raises(AssayError, match="every column is ignored"):
        find_duplicates(people, ignore=people.columns)
    with pytest.raises(AssayError, match="no column in common"):
        find_duplicates(people, pl.DataFrame({"x": [0.5, 1.5]}))
    with pytest.raises(AssayError, match="no rows"):
        find_duplicates(people.clear())


def test_neither_scikit_learn_nor_numba_is_loaded(file):
    check = (
        "import sys; from assay.cli import run; run(sys.argv[1:]); print({'sklearn', "
        "'numba'} & set(sys.modules))"
    )
    done = subprocess.run(
        [sys.executable, "-c", check, "dedupe", file(HOUSEHOLDS)], capture_output=True, text=True
    )
    assert done.stdout.endswith("set()\n")
