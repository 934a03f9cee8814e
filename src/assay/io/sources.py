"""Telling a source's format, by its contents where it has a signature, and opening it."""

import io
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from assay._runtime.errors import AssayError
from assay.data.frames import to_frame
from assay.io import databases, limits
from assay.io.grid import Raw, find_table
from assay.io.locations import check_columns, collection_of, keys_of, with_keys
from assay.io.options import ReadOptions
from assay.io.records import read_json
from assay.io.text import (
    STANDARD_INPUT,
    Location,
    Text,
    decode,
    is_workbook,
    read_bytes,
    source_name,
    suffix_of,
)

_JSON = re.compile(rb'\s*(\[\s*)?\{\s*"[^\n]*?"\s*:')
_VALUE = rb"(?:[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|\?|NA)"
_BARE_LIST = re.compile(rb"\s*" + _VALUE + rb"(?:(?: *[,;\t] *| +)" + _VALUE + rb")++\s*")
BINARY_SUFFIXES = (".parquet", ".xlsx", ".ods", ".arrow", ".feather")


def is_database(location: Location) -> bool:
    """Whether `location` is a database, which runs the user's query itself."""
    if databases.is_url(location):
        return True
    path = Path(location)
    try:
        if location == STANDARD_INPUT or not path.is_file():
            return False
        with path.open("rb") as stream:
            return stream.read(16) == databases.SQLITE_SIGNATURE
    except OSError:
        return False


def path_of(location: Location) -> str:
    """The file behind a location, in full; empty for a server, whose URL may hold a password."""
    if databases.is_url(location):
        return str(databases.sqlite_path(str(location)) or "")
    return str(Path(location).expanduser().resolve())


def open_database(location: Location, query: str | None) -> Raw:
    """The rows of a query on a database URL or a SQLite file."""
    if databases.is_url(location):
        frame = databases.read_database(str(location), query)
        named = databases.without_secrets(str(location))
        return Raw(to_frame(frame), Path(named).name if named.startswith("sqlite") else named)
    return Raw(to_frame(databases.read_sqlite(Path(location), query)), source_name(location))


def open_files(locations: Sequence[Location], options: ReadOptions) -> list[Raw]:
    """Several files. Those of one folder or pattern are parts of one table."""
    raws = [open_file(location, options) for location in locations]
    if collection_of(locations) and not options.query:
        for raw in raws:
            check_columns(raw.frame.columns, raw.source, raws[0].frame.columns, raws[0].source)
    return raws


def open_file(location: Location, options: ReadOptions) -> Raw:
    """The named but unparsed columns of a file in any format."""
    raw = _open_file(location, options)
    raw.frame = with_keys(raw.frame, keys_of(location))
    return raw


def _open_file(location: Location, options: ReadOptions) -> Raw:
    data, source = read_bytes(location), source_name(location)
    if is_workbook(data):
        from assay.io.sheets import read_sheet

        grid, changes = read_sheet(data, source, options.sheet)
        raw = find_table(grid, options.header_row)
        raw.changes[:0] = changes
        return raw
    if options.sheet is not None:
        raise AssayError(f"{source} is not a workbook, so it has no sheets.")
    if data[:4] == data[-4:] == b"PAR1":
        return _columnar(pl.scan_parquet, data, source, "Parquet")
    if data.startswith(b"ARROW1\0"):
        return _columnar(pl.scan_ipc, data, source, "Arrow")
    if data.startswith(b"\xff\xff\xff\xff"):
        return _columnar(lambda stream: pl.read_ipc_stream(stream).lazy(), data, source, "Arrow")
    if suffix_of(location) in BINARY_SUFFIXES:
        raise AssayError(f"{source} is damaged, or is not the kind of file that its name says.")
    text = decode(data, source, options.encoding)
    del data
    if location == STANDARD_INPUT and (values := _bare_list(text, options)):
        return Raw(pl.DataFrame({"value": values}), text.source)
    raw = _open_text(text, suffix_of(location), options)
    raw.changes[:0] = text.changes
    return raw


def _bare_list(text: Text, options: ReadOptions) -> list[str]:
    """The values of one line of numbers, which as a header would leave no rows."""
    is_list = options.separator is None and options.header_row is None and _BARE_LIST.fullmatch(text.data)
    return re.split(r"[\s,;]+", text.data.decode().strip()) if is_list else []


def text_format(data: bytes, suffix: str) -> str:
    """Which of "arff", "json" and "delimited" a text is, by its beginning and its name's ending."""
    from assay.io.arff import is_arff

    if suffix == ".arff" or is_arff(data):
        return "arff"
    return "json" if suffix in (".jsonl", ".ndjson", ".json") or _JSON.match(data[:4096]) else "delimited"


def _open_text(text: Text, suffix: str, options: ReadOptions) -> Raw:
    from assay.io.arff import read_arff

    if (form := text_format(text.data, suffix)) == "arff":
        return Raw(read_arff(text), text.source)
    if form == "json":
        return Raw(read_json(text), text.source)
    from assay.io.delimited import read_delimited

    return find_table(read_delimited(text, options.separator, options.quote), options.header_row)


def _columnar(scan: Callable[[io.BytesIO], pl.LazyFrame], data: bytes, source: str, format_name: str) -> Raw:
    with undamaged(source, format_name):
        lazy = scan(io.BytesIO(data))
        rows, columns = lazy.select(pl.len()).collect().item(), lazy.collect_schema().len()
        limits.check_shape(source, rows, columns, len(data) * 10)
        return Raw(to_frame(lazy.collect()), source)


@contextmanager
def undamaged(source: str, format_name: str) -> Iterator[None]:
    """Puts a failure to read a columnar file in words."""
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        raise AssayError(f"{source} is a damaged or incomplete {format_name} file.") from None
