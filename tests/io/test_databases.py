import sqlite3
import traceback
import zipfile
from contextlib import closing
from datetime import date
from urllib.parse import urlsplit

import pytest

import assay
from assay.io.databases import without_secrets


@pytest.fixture
def shop(tmp_path):
    path = tmp_path / "shop.db"
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("CREATE TABLE sales (day, amount)")
        connection.executemany(
            "INSERT INTO sales VALUES (?, ?)", [("2024-01-31", 1), ("2024-02-01", 2.5), (None, "n/a")]
        )
    return path


def test_sqlite_by_url_or_by_path(shop):
    rows = [(date(2024, 1, 31), 1), (date(2024, 2, 1), 2.5), (None, None)]
    assert (
        assay.read(shop).rows() == assay.read(f"sqlite:///{shop}", query="SELECT * FROM sales").rows() == rows
    )


def test_sqlite_is_never_changed_or_created(shop, cli):
    with pytest.raises(assay.AssayError, match="readonly"):
        assay.read(shop, query="DELETE FROM sales")
    assert "no file" in cli("profile", "sqlite:///absent.db", "--query", "SELECT 1").err
    assert [path.name for path in shop.parent.iterdir()] == ["shop.db"]


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://ann:hunter2@localhost/shop",
        "postgresql://ann:hun@ter2@localhost/shop",
        "postgresql://ann:hun/ter2@localhost/shop",
        "postgresql://ann:hun?t=er2@localhost/shop",
        "postgresql://localhost/shop?password=hun@ter2",
        "postgresql+psycopg://ann:hunter2@localhost:5432/shop",
    ],
)
def test_a_url_is_shown_without_its_password(url):
    assert "hun" not in without_secrets(url)
    assert "er2" not in without_secrets(url)


def test_other_urls_are_not_fetched(cli):
    done = cli("profile", "mysql://ann:hunter2@localhost/shop")
    assert (done.status, "hunter2" in done.err, "not mysql://" in done.err) == (2, False, True)


def test_postgresql_types(server):
    query = (
        "SELECT 7 AS n, 1.50::numeric AS price, 'x' AS word, DATE '2024-01-31' AS day, TRUE AS flag, "
        "NULL::text AS gap;"
    )
    assert assay.read(server, query=query).rows() == [(7, 1.5, "x", date(2024, 1, 31), True, None)]


def test_postgresql_queries_only_read(server):
    with pytest.raises(assay.AssayError, match="read-only"):
        assay.read(server, query="CREATE TABLE made (n int)")


def contents(path):
    if not zipfile.is_zipfile(path):
        return path.read_text()
    with zipfile.ZipFile(path) as archive:
        return "".join(archive.read(name).decode("latin-1") for name in archive.namelist())


def test_the_password_reaches_no_report_or_message(server, cli, tmp_path):
    password = urlsplit(server).password
    query = "SELECT n % 7 AS a, n % 2 AS y FROM generate_series(1, 200) AS n"
    done = cli("mine", server, "--query", query, "--target", "y")
    written = [path.name + contents(path) for path in tmp_path.glob("*/*")]
    assert (done.status, len(written)) == (0, 4)
    assert password not in "".join([done.out, done.err, *written])
    for url, sql in (
        (server, "SELECT nothing"),
        (server.replace(password, password + "x"), query),
        (server.replace(password, password + "%zz"), query),
    ):
        with pytest.raises(assay.AssayError) as caught:
            assay.read(url, query=sql)
        assert password not in "".join(traceback.format_exception(caught.value))
