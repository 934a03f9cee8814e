from datetime import date, datetime, time

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assay.conditions import Condition, Rule
from assay.data import Column, Kind, Schema
from assay.data.parsing import Parsing
from tests import duck

CHOICES = {
    Column('a "b"', Kind.NUMERIC, parsing=Parsing("float"), placeholders=(-200,)): [
        -200.0,
        -1.5,
        0.1,
        1.0000001,
        1.0000002,
        0.1 + 0.2,
        1e22,
    ],
    Column("n.*", Kind.NUMERIC, parsing=Parsing("integer"), placeholders=(999,)): [0, 1, 7, 999],
    Column(
        "city", Kind.NOMINAL, levels=("O'Hare", "Paris", ("x; DROP TABLE t")), spellings=(("PARIS", "Paris"),)
    ): ["O'Hare", "Paris", "PARIS", ("x; DROP TABLE t"), "unseen"],
    Column("size", Kind.ORDINAL, levels=("low", "medium", "high")): ["low", "medium", "high"],
    Column("*", Kind.BINARY, levels=(False, True), parsing=Parsing("boolean")): [False, True],
    Column("flag", Kind.BINARY, levels=(0, 1), parsing=Parsing("integer")): [0, 1],
    Column("day", Kind.DATETIME, parsing=Parsing("date"), placeholders=(date(1900, 1, 1),)): [
        date(1900, 1, 1),
        date(1969, 12, 31),
        date(2024, 2, 29),
    ],
    Column("at", Kind.DATETIME, parsing=Parsing("datetime")): [
        datetime(2024, 1, 1),
        datetime(2024, 1, 1, 0, 0, 0, 1),
        datetime(2025, 6, 1, 12),
    ],
    Column("clock", Kind.DATETIME, parsing=Parsing("time")): [time(0), time(9, 30), time(23, 59, 59)],
}
rng = np.random.default_rng(0)
FRAME = pl.DataFrame(
    {
        column.name: [[*cells, None][index] for index in rng.integers(0, len(cells) + 1, 400)]
        for column, cells in CHOICES.items()
    }
)
MATRIX = Schema(tuple(CHOICES)).encode(FRAME)
DATABASE = duck.connect(FRAME.with_row_index("row"))


@st.composite
def conditions(draw):
    column = draw(st.sampled_from(list(CHOICES)))
    values = list(column.levels) or [cell for cell in CHOICES[column] if cell not in column.placeholders]
    ordered = column.continuous or column.kind == Kind.ORDINAL
    operator = draw(st.sampled_from(["in", "not in", "missing", "present", *["<=", ">"] * ordered]))
    if operator in ("missing", "present"):
        return Condition(column, operator)
    if operator in ("<=", ">"):
        return Condition(column, operator, (draw(st.sampled_from(values[:-1])),), draw(st.booleans()))
    return Condition(
        column,
        operator,
        tuple(draw(st.lists(st.sampled_from(values), min_size=1, unique=True))),
        draw(st.booleans()),
    )


def meets(condition, cell):
    column = condition.column
    if cell is None or cell in column.placeholders:
        return condition.operator == "missing" or condition.or_missing
    cell = dict(column.spellings).get(cell, cell)
    if condition.operator in ("<=", ">"):
        rank = column.levels.index if column.categorical else lambda value: value
        return (rank(cell) <= rank(condition.values[0])) == (condition.operator == "<=")
    return {
        "missing": False,
        "present": True,
        "in": cell in condition.values,
        "not in": cell not in condition.values,
    }[condition.operator]


@pytest.mark.parametrize("length", [0, 1, 1, 2, 3])
@given(data=st.data())
def test_mask_polars_and_sql_select_the_same_rows(length, data):
    rule = Rule(tuple(data.draw(conditions()) for _ in range(length)))
    expected = [
        row
        for row, cells in enumerate(FRAME.iter_rows(named=True))
        if all(meets(one, cells[one.column.name]) for one in rule)
    ]
    assert np.flatnonzero(rule.mask(MATRIX)).tolist() == expected
    assert FRAME.with_row_index("row").filter(rule.to_polars())["row"].to_list() == expected
    assert [
        row for (row,) in DATABASE.execute(f"SELECT row FROM t WHERE {rule.to_sql()} ORDER BY row").fetchall()
    ] == expected


def test_words():
    number, _, city, size, *_, day, _, _ = CHOICES
    assert (
        str(Condition(number, "<=", (1.0000001,), or_missing=True)) == 'a "b" is at most 1.0000001 or missing'
    )
    assert str(Condition(size, ">", ("low",))) == "size is above low"
    assert str(Condition(day, ">", (date(2024, 2, 29),))) == "day is after 2024-02-29"
    between = (
        Condition(number, "<=", (50_000,)),
        Condition(city, "in", ("Paris", "O'Hare")),
        Condition(number, ">", (3,)),
    )
    assert str(Rule(between)) == 'a "b" is over 3 but at most 50,000 and city is Paris or O\'Hare'
