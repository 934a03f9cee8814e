"""How cells become values and kinds."""

from datetime import date, datetime, time

import numpy as np
import pandas as pd
import polars as pl
import pytest

import assay
from assay.data import Schema
from assay.io.options import ReadOptions
from assay.io.reader import load_table


def column(cells, name="x", **options):
    table = load_table(pl.DataFrame({name: cells}), ReadOptions(**options))
    return table.frame[name].to_list(), table.schema[name].kind, table.problems


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ([" 1 ", "2", "\xa03"], [1, 2, 3]),
        (["1,5", "2", "-0,25"], [1.5, 2, -0.25]),
        (["1,234.5", "12", "1,000,000"], [1234.5, 12, 1e6]),
        (["1.234,5", "12", "1.000.000"], [1234.5, 12, 1e6]),
        (["1 234,5", "2\u202f000", "3"], [1234.5, 2000, 3]),
        (["1'234.5", "12"], [1234.5, 12]),
        (["12,34,567", "1,000"], [1234567, 1000]),
        (["950", "1,234"], [950, 1234]),
        (["$1,200", "$2,300", "-$4,000"], [1200, 2300, -4000]),
        (["($5.50)", "$-1.25", "$ 3"], [-5.5, -1.25, 3]),
        (["12,50 €", "3 €"], [12.5, 3]),
        (["EUR 12.50", "3 EUR"], [12.5, 3]),
        (["１２．５", "3"], [12.5, 3]),
        (["12%", "7.5 %"], [12, 7.5]),
        (["−4", "50-", "+6", "1e3", ".5"], [-4, -50, 6, 1000, 0.5]),
        (["1", "#DIV/0!", "n/a", "-", "NULL", "3"], [1, None, None, None, None, 3]),
        (["1.234", "2.345"], [1.234, 2.345]),
        (["0,123", "1,234"], [0.123, 1.234]),
    ],
)
def test_numbers(cells, values):
    assert column(cells) == (values, "numeric", ())


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%d/%m/%Y",
        "%m/%d/%Y",
        "%d.%m.%Y",
        "%d-%m-%y",
        "%m/%d/%y",
        "%d %B %Y",
        "%d-%b-%y",
        "%d%b%Y",
        "%b %d, %Y",
        "%B %d %Y",
        "%b. %d, %Y",
        "%A, %d %B %Y",
        "%Y%m%d",
        "%Y-%m-%d 00:00:00",
        "%Y-%m-%dT00:00:00Z",
        "%Y年%m月%d日",
    ],
)
def test_dates(spelling):
    days = [date(2024, 1, 2), date(1999, 12, 25), date(2021, 5, 13)]
    assert column([day.strftime(spelling) for day in days]) == (days, "datetime", ())


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1/13/2024 3:04 PM", "2/1/2024 12:00 AM"], [datetime(2024, 1, 13, 15, 4), datetime(2024, 2, 1)]),
        (
            ["2024-01-01T10:00:00+02:00", "2024-01-01T10:00:00.5Z"],
            [datetime(2024, 1, 1, 8), datetime(2024, 1, 1, 10, 0, 0, 500_000)],
        ),
        (
            ["2024-03-01", "3rd March 2024", "25/03/2024", "1/4/24"],
            [date(2024, 3, 1), date(2024, 3, 3), date(2024, 3, 25), date(2024, 4, 1)],
        ),
        (["2024-03", "2023-11"], [date(2024, 3, 1), date(2023, 11, 1)]),
        (["Jan-22", "Feb-22"], [date(2022, 1, 1), date(2022, 2, 1)]),
        (["18:00:00", "7:05"], [time(18), time(7, 5)]),
    ],
)
def test_times_and_mixed_spellings(cells, values):
    assert column(cells) == (values, "datetime", ())


def test_e1_leading_zeros_survive():
    assert column(["007", "7", "07"])[:2] == (["007", "7", "07"], "nominal")


def test_e2_markers_are_decided_per_column(file):
    table = load_table(file("country,n\nNA,1\nZA,NA\n,3\n"))
    assert table.frame.to_dict(as_series=False) == {"country": ["NA", "ZA", None], "n": [1, None, 3]}
    assert table.schema["n"].kind == "numeric"


def test_na_is_a_label_where_numeric_gaps_are_blank(file):
    assert assay.read(file("alley,n\nNA,1\nPave,\nGrvl,3\n"))["alley"][0] == "NA"
    assert assay.read(file("alley,n\nNA,1\nPave,NA\nGrvl,3\n"))["alley"][0] is None


@pytest.mark.parametrize("first", ["9007199254740993", "123456789012345678901234567891"])
def test_e3_long_ids_survive(first):
    values, kind, _ = column([first, str(int(first) - 1), None], "id")
    assert ([str(value) for value in values], kind) == ([first, str(int(first) - 1), "None"], "identifier")


def test_e5_dates_that_fit_both_orders_stay_labels():
    cells = ["01/02/2024", "03/04/2024", "05/06/2024"]
    values, kind, (problem,) = column(cells, "when")
    assert (values, kind) == (cells, "nominal")
    assert '"when"' in str(problem)
    assert "--day-first" in str(problem)
    assert column(cells, day_first=True)[0][0] == date(2024, 2, 1)
    assert column(cells, day_first=False)[0][0] == date(2024, 1, 2)


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["1,234", "2,345", "3,456"], "--decimal"),
        (["24/01/05", "24/01/15", "24/02/25"], "year first"),
        (["$1", "€2", "$3"], "mixes the units"),
        (["13/01/2024", "01/13/2024", "01/01/2024"], "some the month first"),
        ([*map(str, range(100, 200)), "C101", "C102", "C103", "C104"], "--kind x=numeric"),
    ],
)
def test_ambiguous_cells_are_kept_and_explained(cells, cause):
    values, _, (problem,) = column(cells)
    assert values == cells
    assert cause in str(problem)


def test_the_decimal_option_settles_a_doubt():
    assert column(["1,234", "2,345"], decimal=",")[0] == [1.234, 2.345]
    assert column(["1.234", "2.345"], decimal=",")[0] == [1234, 2345]


def test_a_bad_cell_late_in_a_column_is_missing_and_listed_by_row():
    cells = [str(n / 4) for n in range(5000)]
    cells[4321] = "twelve"
    values, kind, (problem,) = column(cells)
    assert (values[4321], values[4322], kind, problem.rows) == (None, 4322 / 4, "numeric", (4322,))
    with pytest.warns(assay.AssayWarning, match='"twelve". Row 4322'):
        assay.read({"x": cells})


def test_an_infinity_is_missing_and_reported():
    for cells in ([1.5, np.inf, np.nan, 2.5], ["1.5", "-inf", "NaN", "2.5"]):
        values, _, (problem,) = column(cells)
        assert (values, problem.rows) == ([1.5, None, None, 2.5], (2,))


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("x", ["0", "1", "2", "3+"] * 30, "nominal"),
        ("x", [0, 1, 1], "binary"),
        ("x", ["TRUE", "false", "?"], "binary"),
        ("x", ["High", "low", "Medium"], "ordinal"),
        ("x", list(range(100, 200)), "identifier"),
        ("x", [n * n for n in range(100)], "numeric"),
        ("year", list(range(1950, 2020)), "numeric"),
        ("paid", [1, 5, 9], "numeric"),
        ("order_no", [n * n for n in range(30)], "identifier"),
        ("customerID", [1, 5, 9], "identifier"),
        ("zip", [90210, 10001, 60601] * 10, "nominal"),
        ("x", [f"order {n} came late and was damaged" for n in range(50)], "text"),
        ("x", ["2008-09", "2009-10", "2010-11"], "nominal"),
        ("x", ["250.00", "250.0", "008.45", "038.9"], "nominal"),
        ("x", ["0012.50", "0103.00"], "numeric"),
        ("x", ["+4915112345678", "+4915112345679", "+4415112345679"], "nominal"),
        ("x", ["9007199254740995.0", "9007199254740997.0"], "identifier"),
        ("x", ["1-", "2", "2-", "3"], "nominal"),
        ("score", list(range(60, 85)), "numeric"),
        ("x", ["1.2.10", "1.13.10", "2.0.11"], "nominal"),
    ],
)
def test_kinds(name, cells, kind):
    assert column(cells, name)[1] == kind


def test_options_overrule_inference():
    assert column([1, 2, 3], kinds={"X": "nominal"})[:2] == (["1", "2", "3"], "nominal")
    assert column(["007", "8", "x"], kinds={"x": "numeric"})[0] == [7, 8, None]
    assert column(["-200,0", "1,5", "-200"], missing={"x": [-200]})[0] == [None, 1.5, None]
    assert column(["a", "unknown", "b"], missing="unknown")[0] == ["a", None, "b"]
    assert assay.read({"x": ["b", "c", "a"]}, order={"x": ["c", "b", "a"]})["x"].dtype == pl.Enum(
        ["c", "b", "a"]
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kinds": {"x": "nomnal"}}, 'Did you mean "nominal"'),
        ({"kinds": {"y": "nominal"}}, 'no column "y"'),
        ({"kinds": {"x": "numeric"}}, "cannot be numeric"),
        ({"kinds": {"x": "binary"}}, "it has 3 values"),
        ({"kinds": {"x": "ordinal"}}, "--order"),
        ({"order": {"x": ["a", "b"]}}, 'leaves out "c"'),
    ],
)
def test_options_that_cannot_hold_are_errors(options, message):
    with pytest.raises(assay.AssayError, match=message):
        column(["a", "b", "c"], **options)


def test_pandas_numpy_and_polars_get_the_kinds_of_the_file(data):
    path = data / "tables" / "telco-churn.csv"
    expected = assay.read(path)
    for frame in (
        pd.read_csv(path),
        pd.read_csv(path, dtype=object),
        pl.read_csv(path, infer_schema=False),
        expected,
    ):
        assert assay.read(frame).equals(expected)
        assert [column.kind for column in Schema.infer(frame)] == [
            column.kind for column in load_table(path).schema
        ]
    assert assay.read(np.array([[1.5, 2], [np.nan, 3]])).to_dict(as_series=False) == {
        "x0": [1.5, None],
        "x1": [2, 3],
    }


def test_pandas_types_come_through():
    frame = pd.DataFrame(
        {
            "size": pd.Categorical(["b", None, "a"], ["b", "a", "z"], ordered=True),
            "n": pd.array([1, None, 3], "Int64"),
            "at": pd.to_datetime(["2024-01-01 01:00", None, "2024-01-02 01:00"]).tz_localize("Europe/Paris"),
            7: [1, "2", None],
        }
    )
    table = load_table(frame)
    assert table.frame.row(0) == ("b", 1, datetime(2024, 1, 1), 1)
    assert (table.schema["size"].kind, table.schema["size"].levels) == ("ordinal", ("b", "a", "z"))


def test_a_named_index_a_series_and_lists_of_rows():
    sums = pd.DataFrame({"k": [*"aab"], "n": [1, 2, 4]}).groupby("k").sum()
    assert (
        assay.read(sums).rows()
        == assay.read(sums["n"]).rows()
        == assay.read([["a", 3], ["b", 4]]).rows()
        == [("a", 3), ("b", 4)]
    )
    with pytest.raises(assay.AssayError, match="separator"):
        assay.read(sums, sep=";")


def test_a_schema_matches_later_tables_by_name_and_label():
    schema = Schema.infer({"price": ["1,5", "2,5", "n/a"], "colour": ["red", "blue", "green"]})
    later = schema.parse(
        {"extra": [0, 0, 0], "colour": ["pink", "red", None], "price": ["3,25", "n/a", "1.000"]}
    )
    np.testing.assert_array_equal(schema.encode(later).values, [[3.25, np.nan, 1000], [-1, 2, np.nan]])
    with pytest.raises(assay.AssayError, match='no column "price"'):
        schema.parse({"colour": ["red"]})
