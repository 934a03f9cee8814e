"""A sheet of an Excel or OpenDocument workbook as a grid of cells."""

import io
import re
import zipfile
from collections.abc import Iterator
from datetime import datetime

import fastexcel
import polars as pl

from assay._runtime.errors import AssayError, suggestion
from assay._runtime.words import listed, quoted
from assay.data.notes import Change
from assay.io import limits
from assay.io.grid import Grid

_DAY_ZERO = r"^1899-12-3[01] "


def read_sheet(data: bytes, source: str, sheet: str | int | None = None) -> tuple[Grid, list[Change]]:
    """The sheet with the given name or number (from 1), or else the first that holds a table."""
    try:
        if data.startswith(b"PK"):
            _check_size(zipfile.ZipFile(io.BytesIO(data)), source)
        book = fastexcel.read_excel(data)
        name = _named(book.sheet_names, sheet, source) if sheet is not None else _first_table(book)
        cells = _cells(book, name)
    except (fastexcel.FastExcelError, zipfile.BadZipFile, EOFError):
        raise AssayError(
            f"{source} is not a workbook that can be read: it is damaged, locked or another kind of archive."
        ) from None
    if cells.is_empty():
        raise AssayError(f"sheet {quoted(name)} of {source} is empty.")
    others = listed(quoted(other) for other in book.sheet_names if other != name)
    told = others and sheet is None
    return Grid(cells, source), [
        Change(f"Read the sheet {quoted(name)}; --sheet picks {others} instead.")
    ] if told else []


def _named(names: list[str], sheet: str | int, source: str) -> str:
    alike = [name for name in names if name.casefold() == str(sheet).casefold()]
    if alike and isinstance(sheet, str):
        return alike[0]
    if str(sheet).isdecimal() and 1 <= int(sheet) <= len(names):
        return names[int(sheet) - 1]
    raise AssayError(f'no sheet "{sheet}" in {source}. {suggestion(str(sheet), names)}')


def _first_table(book: fastexcel.ExcelReader) -> str:
    names = book.sheet_names
    for name in names if len(names) > 1 else []:
        sheet = book.load_sheet(name, header_row=None, n_rows=2, dtypes="string")
        if sheet.visible == "visible" and sheet.width > 1 and sheet.total_height > 1:
            return name
    return names[0]


def _cells(book: fastexcel.ExcelReader, name: str) -> pl.DataFrame:
    text = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
    if text.is_empty():
        return text
    # As text, a number comes rounded to nine decimals, so the numbers are read again as numbers.
    exact = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="float").to_polars()
    return pl.DataFrame([_restored(cells, numbers) for cells, numbers in zip(text, exact, strict=True)])


def _restored(cells: pl.Series, numbers: pl.Series) -> pl.Series:
    shown = cells.cast(pl.Float64, strict=False)
    rounded = ((shown != numbers) & numbers.is_finite()).fill_null(False)
    cells = numbers.cast(pl.String).zip_with(rounded, cells).alias(cells.name)
    # A sheet's 1.234 is a fraction whatever its neighbours are, and a fourth decimal says so.
    return _without_day_zero(cells.str.replace(r"^(-?[1-9][0-9]{0,2}\.[0-9]{3})$", "${1}0"))


def _without_day_zero(cells: pl.Series) -> pl.Series:
    """Times of day without the date that a sheet gives them; durations past a day as hours."""
    if not (cells.str.contains(_DAY_ZERO).any() and cells.str.contains("^1900-.* ").any()):
        return cells.str.replace(_DAY_ZERO, "")
    moments = cells.str.to_datetime("%Y-%m-%d %H:%M:%S%.f", strict=False)
    hours = (moments - datetime(1899, 12, 31)).dt.total_seconds() / 3600
    return hours.cast(pl.String).zip_with(hours.is_not_null(), cells).alias(cells.name)


def _check_size(archive: zipfile.ZipFile, source: str) -> None:
    members = archive.infolist()
    size = sum(member.file_size for member in members)
    limits.check_unpacked(source, size, sum(member.compress_size for member in members))
    # The reader allocates the whole rectangle, so one stray far cell could ask for many gigabytes.
    for member in members:
        if member.filename.startswith("xl/worksheets/sheet"):
            limits.check_shape(source, *_excel_extent(archive, member), size)
        elif member.filename == "content.xml":
            limits.check_shape(source, *_open_document_extent(archive.read(member)), size)


def _blocks(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[bytes]:
    with archive.open(member) as stream:
        carried = b""
        while block := stream.read(2**22):
            yield carried + block
            carried = block[-200:]


def _excel_extent(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> tuple[int, int]:
    rows, columns = 1, 26
    for block in _blocks(archive, member):
        rows = max([rows, *map(int, re.findall(rb'row r="(\d+)"[^>]*[^/]>', block))])
        for letters in set(re.findall(rb' r="([A-Z]{2,3})\d+"[^>/]*>', block)):
            columns = max(
                columns, sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1]))
            )
    return (rows, columns) if columns > 26 else (rows, 1)


def _open_document_extent(content: bytes) -> tuple[int, int]:
    rows = columns = row = column = 0
    for tag in re.finditer(rb"<table:table(-row|-cell|)[ >][^<]*", content):
        repeated = re.search(rb'-repeated="(\d+)"', tag[0])
        times = int(repeated[1]) if repeated else 1
        if tag[1] == b"-cell":
            column += times
            if b"value-type" in tag[0]:
                rows, columns = max(rows, row), max(columns, column)
        else:
            row, column = row + times if tag[1] else 0, 0
    return rows, columns
