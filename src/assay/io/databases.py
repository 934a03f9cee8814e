"""The rows of a query on SQLite or PostgreSQL. Queries only read, and a password is never repeated."""

import re
import sqlite3
from contextlib import closing
from pathlib import Path
from urllib.parse import unquote

import polars as pl

from assay._runtime.errors import AssayError
from assay._runtime.words import listed, quoted
from assay.data.names import distinct_names

SQLITE_SIGNATURE = b"SQLite format 3\0"
_URL = re.compile(r"([a-z][a-z0-9]+)(?:\+\w+)?://(.*)", re.IGNORECASE | re.DOTALL)


def is_url(location: object) -> bool:
    """Whether `location` is written as a URL."""
    return isinstance(location, str) and _URL.match(location) is not None


def without_secrets(url: str) -> str:
    """A URL without its user, password and parameters."""
    scheme, rest = _split(url)
    before_parameters = re.split(r"[?&]\w+=", rest)[0]
    if (
        scheme != "sqlite"
        and "@" not in before_parameters
        and re.match(r"[^/]*:(?!\d+(/|$))", before_parameters)
    ):
        return f"{scheme}://..."
    return f"{scheme}://{before_parameters.rpartition('@')[2]}"


def read_database(url: str, query: str | None) -> pl.DataFrame:
    """The rows that `query` selects from the database at `url`."""
    scheme, rest = _split(url)
    if path := sqlite_path(url):
        return read_sqlite(path, query)
    if scheme not in ("postgres", "postgresql"):
        raise AssayError(
            f"assay reads files and sqlite:// or postgresql:// databases, not {scheme}://. "
            "Save the data as a file first."
        )
    if query is None:
        raise AssayError('a database needs a query: --query "SELECT * FROM name".')
    return _read_postgresql(f"postgresql://{rest}", query)


def sqlite_path(url: str) -> Path | None:
    """The file that a sqlite:// URL names."""
    scheme, rest = _split(url)
    # sqlite:///name.db is relative and sqlite:////name.db absolute; some tools write both with three.
    relative = Path(rest.removeprefix("/"))
    return (relative if relative.exists() else Path(rest)).resolve() if scheme == "sqlite" else None


def read_sqlite(path: Path, query: str | None) -> pl.DataFrame:
    """The rows that `query` selects from a SQLite file; without one, its only table."""
    if not path.is_file():
        raise AssayError(f"no file {path}.")
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as connection:
            connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
            cursor = connection.execute(query or _whole_table(connection, path.name))
            names = distinct_names(column[0] for column in cursor.description or ())
            columns = list(zip(*cursor.fetchall(), strict=True)) or [()] * len(names)
    except sqlite3.Error as error:
        raise AssayError(f"the query on {path.name} failed: {error}.") from None
    return pl.DataFrame([_series(name, cells) for name, cells in zip(names, columns, strict=True)])


def _series(name: str, cells: tuple[object, ...]) -> pl.Series:
    # SQLite lets any cell hold any type; a mixed column goes on as text, like one from a file.
    if set(map(type, cells)) - {type(None)} in ({int}, {float}, {str}, {bytes}):
        return pl.Series(name, cells)
    return pl.Series(name, [None if cell is None else str(cell) for cell in cells], pl.String)


def _whole_table(connection: sqlite3.Connection, source: str) -> str:
    listing = "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite_%'"
    tables = [name for (name,) in connection.execute(listing)]
    if len(tables) != 1:
        raise AssayError(
            f"{source} holds {listed(map(quoted, tables)) or 'no table'}. "
            'Choose with --query "SELECT * FROM name".'
        )
    return 'SELECT * FROM "{}"'.format(tables[0].replace('"', '""'))


def _read_postgresql(url: str, query: str) -> pl.DataFrame:
    try:
        from adbc_driver_postgresql import dbapi
    except ImportError:
        raise AssayError(
            'reading PostgreSQL needs the db extra. In assay\'s folder, run: pip install ".[db]"'
        ) from None
    try:
        with dbapi.connect(url, autocommit=True) as connection, connection.cursor() as cursor:
            cursor.execute("SET default_transaction_read_only = on")
            cursor.execute(query.strip().rstrip(";"))
            return pl.DataFrame([_storage(values) for values in cursor.fetch_polars()])
    except (dbapi.Error, pl.exceptions.PolarsError) as error:
        cause = _scrubbed(" ".join(str(error).split()), url)
    # Raised out here, so that the driver's own error, which may quote the URL, is not chained to it.
    raise AssayError(f"cannot read {without_secrets(url)}: {cause}")


def _storage(values: pl.Series) -> pl.Series:
    return values.ext.storage() if isinstance(values.dtype, pl.BaseExtension) else values


def _scrubbed(message: str, url: str) -> str:
    rest = _split(url)[1]
    secrets = [rest.rpartition("@")[0].partition(":")[2], *re.findall(r"password=([^&]*)", rest)]
    # A password with an unescaped @, / or : is taken apart by the driver, and quoted in pieces.
    if any(re.search(r"[@/?#\s]|%(?![0-9a-fA-F]{2})", secret) for secret in secrets) or without_secrets(
        url
    ).endswith("..."):
        return "the connection or the query failed. Percent-encode any @, /, ?, # or % in the password."
    for secret in filter(None, [*secrets, *map(unquote, secrets)]):
        message = message.replace(secret, "***")
    return re.sub(r"^[A-Z_]+: (\[libpq\] )?", "", message)


def _split(url: str) -> tuple[str, str]:
    found = _URL.match(url)
    return (found[1].lower(), found[2]) if found else ("", url)
