"""DuckDB as the independent judge of exported SQL."""

import tempfile
from pathlib import Path

import duckdb


def connect(frame):
    """A database whose table `t` holds the frame."""
    connection = duckdb.connect()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "t.parquet"
        frame.write_parquet(path)
        connection.execute("CREATE TABLE t AS SELECT * FROM read_parquet(?)", [str(path)])
    return connection


def count(connection, where):
    return connection.execute(f"SELECT count(*) FROM t WHERE {where}").fetchone()[0]
