import sqlite3
from datetime import date, datetime, time, timedelta

import duckdb
import numpy as np
import polars as pl
import pytest

from assay.predict import C45Rules, DecisionTree, RegressionTree, Ripper

TYPES = {pl.String: "TEXT", pl.Float64: "DOUBLE PRECISION", pl.Int64: "BIGINT", pl.Boolean: "BOOLEAN"}
TYPES |= {pl.Date: "DATE", pl.Datetime: "TIMESTAMP", pl.Time: "TIME"}
LABEL, NAME = 'it\'s "a" label', 'odd "table"'


def table(seed, levels, gaps):
    rng = np.random.default_rng(seed)
    steps = rng.integers(0, 9, (3, 500)).tolist()
    columns = {
        LABEL: rng.choice(levels, 500),
        "close": rng.choice([1.0000001, 1.0000002, 0.1 + 0.2, 0.3], 500),
        "Count; --": rng.integers(-5, 5, 500),
        "flag": rng.random(500) < 0.5,
        "size": rng.choice(["low", "medium", "high"], 500),
        "day": [date(2024, 1, 25) + timedelta(step) for step in steps[0]],
        "moment": [datetime(2024, 1, 1) + timedelta(hours=6 * step) for step in steps[1]],
        "clock": [time(step, 30) for step in steps[2]],
    }
    kept = {name: pl.Series(rng.random(500) > gaps) for name in columns}
    return pl.DataFrame(columns).select(pl.when(mask).then(name).alias(name) for name, mask in kept.items())


def amounts(frame):
    parts = (values.rank("dense").fill_null(2).to_numpy() for values in frame)
    return sum(np.sin(1.3 * ranks) for ranks in parts)


def literal(cell):
    if cell is None or isinstance(cell, bool | int):
        return {None: "NULL"}.get(cell, str(cell))
    return "'" + str(cell).replace("'", "''") + "'"


@pytest.fixture(params=["duckdb", "sqlite", "postgres"])
def engine(request):
    """The dialect's name, and a function that runs a query over a frame."""
    if request.param == "postgres":
        from adbc_driver_postgresql import dbapi

        connection = dbapi.connect(request.getfixturevalue("server"))
    else:
        connection = (duckdb if request.param == "duckdb" else sqlite3).connect(":memory:")

    def run(query, frame):
        cursor, quoted = (
            connection.cursor(),
            ['"' + name.replace('"', '""') + '"' for name in (NAME, *frame.columns)],
        )
        columns = (
            f"{name} {TYPES[dtype.base_type()]}" for name, dtype in zip(quoted[1:], frame.dtypes, strict=True)
        )
        rows = ("(" + ", ".join(map(literal, row)) + ")" for row in frame.rows())
        cursor.execute(f"CREATE TEMPORARY TABLE {quoted[0]} ({', '.join(columns)})")
        cursor.execute(f"INSERT INTO {quoted[0]} VALUES {', '.join(rows)}")
        cursor.execute(query.rstrip(";\n"))
        found = cursor.fetch_polars().rows() if request.param == "postgres" else cursor.fetchall()
        cursor.close()
        assert {len(row) for row in found} == {frame.width + 1}
        return [row[-1] for row in found]

    yield request.param, run
    connection.close()


@pytest.mark.parametrize("gaps", [0, 0.1])
@pytest.mark.parametrize("kind", [DecisionTree, RegressionTree, C45Rules, Ripper])
def test_sql_predicts_as_the_model_does(engine, kind, gaps):
    dialect, run = engine
    levels = ["O'Neil", "a\\b", 'say "x"', "é"]
    known, later = table(0, levels, gaps), table(1, [*levels, "new", "", " é "], 0.15)
    later = later.with_columns(later["close"].scatter([0, 1], float("nan")))
    y = amounts(known)
    model = kind().fit(
        known, y if kind is RegressionTree else np.array(["it's", "b", "c"])[np.digitize(y, [-1, 1])]
    )
    assert len(model.rules_) > 3
    assert run(model.rules_.to_sql(dialect, NAME), later) == model.predict(later).tolist()


def test_e24_adjacent_values(engine):
    dialect, run = engine
    frame = pl.DataFrame({"x": [1.0000001, 1.0000002] * 10})
    model = DecisionTree().fit(frame, [0, 1] * 10)
    assert run(model.rules_.to_sql(dialect, NAME), frame) == [0, 1] * 10


def test_a_single_leaf(engine):
    dialect, run = engine
    frame = pl.DataFrame({"x": [1.0] * 4})
    assert run(DecisionTree().fit(frame, list("aaab")).rules_.to_sql(dialect, NAME), frame) == ["a"] * 4


def test_a_csv_file_as_engines_load_it(tmp_path):
    """SQLite's import leaves every cell as text, and DuckDB turns yes and no into truths."""
    rng = np.random.default_rng(0)
    frame = pl.DataFrame(
        {"n": [None, *rng.integers(0, 200, 199).tolist()], "paid": rng.choice(["Yes", "No"], 200)}
    )
    model = DecisionTree().fit(frame, (frame["n"].fill_null(0) > 30) & (frame["paid"] == "Yes"))
    frame.write_csv(tmp_path / "t.csv")
    duck, lite = duckdb.connect(), sqlite3.connect(":memory:")
    duck.read_csv(str(tmp_path / "t.csv")).create("data")
    lite.execute("CREATE TABLE data (n TEXT, paid TEXT)")
    lite.executemany("INSERT INTO data VALUES (?, ?)", frame.cast(pl.String).fill_null("").rows())
    for dialect, connection in (("duckdb", duck), ("sqlite", lite)):
        found = connection.execute(model.rules_.to_sql(dialect)).fetchall()
        assert [bool(row[-1]) for row in found] == model.predict(frame).tolist()
    lite.execute("ALTER TABLE data DROP COLUMN paid")
    with pytest.raises(sqlite3.OperationalError, match="no such column"):
        lite.execute(model.rules_.to_sql("sqlite"))
    lite.close()
