"""Writing files: whole or not at all, never over an input, and with text kept as text."""

import gzip
import io
import json
import os
import re
import secrets
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import polars as pl

from assay._runtime.errors import AssayError
from assay.data.frames import to_frame, with_named_index
from assay.io.formulas import guard
from assay.io.text import Location, suffix_of

SHEET_ROWS, _SHEET_COLUMNS, _SHEET_CELL = 1_048_575, 16_384, 32_767


def write(table: Any, path: Location) -> None:
    """Write a table as CSV, TSV, Parquet, Arrow, Excel, JSON Lines or ARFF, by the path's ending."""
    table_writer(path)
    frame = to_frame(with_named_index(table))
    with whole_file(path) as scratch:
        write_into(frame, scratch, path)


def write_into(frame: pl.DataFrame, scratch: Path, path: Location) -> None:
    """Write a frame to the scratch file that is to become `path`."""
    table_writer(path)(frame, scratch)
    if str(path).lower().endswith(".gz"):
        scratch.write_bytes(gzip.compress(scratch.read_bytes(), compresslevel=6))


def table_writer(path: Location) -> Callable[[pl.DataFrame, Path], None]:
    """The writer for a path's ending. Commands ask before they do their work."""
    if suffix_of(path) not in _WRITERS:
        raise AssayError(
            f"cannot tell a format from the name {Path(path).name}. End it in one of {', '.join(_WRITERS)}."
        )
    return _WRITERS[suffix_of(path)]


def refuse_overwriting(outputs: Iterable[Location], inputs: Sequence[Location]) -> None:
    """Stop if any output is one of the inputs, under any name."""
    for output in (Path(name).expanduser() for name in outputs):
        if os.access(output, os.F_OK) and any(
            os.access(path, os.F_OK) and output.samefile(path) for path in inputs
        ):
            raise AssayError(f"{output} is an input, and assay never writes over one. Choose another name.")


def json_text(record: object) -> str:
    """Strict JSON in ASCII, which is safe in any terminal."""
    return json.dumps(record, indent=2, allow_nan=False) + "\n"


def write_text(path: Location, text: str) -> None:
    """Write UTF-8 text, whole or not at all."""
    with whole_file(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


@contextmanager
def whole_file(path: Location) -> Iterator[Path]:
    """A scratch path that takes the place of `path` if the block ends without an error."""
    target = Path(path).expanduser().resolve()
    scratch = target.with_name(f".{secrets.token_hex(6)}.part")
    try:
        if target.exists() and not target.is_file():
            raise AssayError(f"cannot write {path}: it is not a plain file.")
        target.parent.mkdir(parents=True, exist_ok=True)
        scratch.touch(mode=target.stat().st_mode & 0o777 if target.exists() else 0o666)
        try:
            yield scratch
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise AssayError(f"cannot write {path}: {(error.strerror or str(error)).lower()}.") from None
    except pl.exceptions.PolarsError as error:
        # The Parquet writer passes a full disk on as text.
        if not (number := re.search(r"(?:os error|Errno) ([0-9]+)", str(error))):
            raise
        raise AssayError(f"cannot write {path}: {os.strerror(int(number[1])).lower()}.") from None


def csv_text(frame: pl.DataFrame) -> str:
    """What `write` would put in a CSV file."""
    stream = io.BytesIO()
    _write_delimited(to_frame(frame), stream, ",")
    return stream.getvalue().decode()


def _write_delimited(frame: pl.DataFrame, path: Path | io.BytesIO, separator: str) -> None:
    names = guard(pl.Series(frame.columns))
    columns = [
        (guard(values.cast(pl.String)) if values.dtype in (pl.String, pl.Enum) else values).alias(name)
        for values, name in zip(frame, names, strict=True)
    ]
    clock = "%H:%M:%S%.f"
    pl.DataFrame(columns).write_csv(
        path,
        separator=separator,
        datetime_format=f"%Y-%m-%d {clock}",
        time_format=clock,
        quote_style="non_numeric"
        if frame.width == 1 and frame.dtypes[0] in (pl.String, pl.Enum)
        else "necessary",
    )


def _write_workbook(frame: pl.DataFrame, path: Path) -> None:
    import xlsxwriter

    cells = [_for_sheet(values) for values in frame]
    longest = max(
        (values.str.len_chars().max() or 0 for values in cells if values.dtype == pl.String), default=0
    )
    if frame.height > SHEET_ROWS or frame.width > _SHEET_COLUMNS or longest > _SHEET_CELL:  # type: ignore[operator]
        raise AssayError(
            f"a sheet holds {SHEET_ROWS:,} rows, "
            f"{_SHEET_COLUMNS:,} columns and {_SHEET_CELL:,} characters in a cell, "
            "and this table is larger. Write .csv or .parquet instead."
        )
    with path.open("wb") as stream, xlsxwriter.Workbook(stream, {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        spellings = {pl.Date: "yyyy-mm-dd", pl.Datetime: "yyyy-mm-dd hh:mm:ss", pl.Time: "hh:mm:ss"}
        styles = {dtype: book.add_format({"num_format": spelling}) for dtype, spelling in spellings.items()}
        # write() would turn some text into formulas and links; write_string() never does.
        writers = [
            (
                sheet.write_string if values.dtype == pl.String else sheet.write,
                styles.get(values.dtype.base_type()),
            )
            for values in cells
        ]
        bold = book.add_format({"bold": True})
        for position, name in enumerate(frame.columns):
            sheet.set_column(
                position, position, min(40, max(len(name) + 2, 19 if writers[position][1] else 10))
            )
            sheet.write_string(0, position, name, bold)
        sheet.freeze_panes(1, 0)
        for row, record in enumerate(pl.DataFrame(cells).iter_rows(), 1):
            for position, (cell, (put, style)) in enumerate(zip(record, writers, strict=True)):
                if cell is not None:
                    put(row, position, cell, style)


def _for_sheet(values: pl.Series) -> pl.Series:
    """Values that a sheet's cells would round or cannot hold go in as text."""
    dtype = values.dtype
    if dtype.is_float():
        return values.set(~values.is_finite().fill_null(True), None)
    too_long = dtype.is_integer() and not values.is_between(-(10**15), 10**15).all()
    too_early = dtype in (pl.Date, pl.Datetime) and (values.dt.year() <= 1900).any()
    too_fine = dtype in (pl.Datetime, pl.Time) and (values.dt.microsecond() > 0).any()
    if too_early or too_fine:
        return values.dt.to_string("iso")
    return values.cast(pl.String) if too_long or dtype == pl.Enum else values


def _write_arff(frame: pl.DataFrame, path: Path) -> None:
    from assay.data.kinds import describe
    from assay.data.parsing import Parsing
    from assay.io.arff import arff_text

    labels = (describe(values, Parsing()) for values in frame if values.dtype in (pl.String, pl.Enum))
    nominal = {column.name: list(map(str, column.levels)) for column in labels if column.categorical}
    path.write_text(arff_text(frame, "table", nominal), encoding="utf-8")


_WRITERS: dict[str, Callable[[pl.DataFrame, Path], None]] = {
    ".csv": lambda frame, path: _write_delimited(frame, path, ","),
    ".tsv": lambda frame, path: _write_delimited(frame, path, "\t"),
    ".parquet": lambda frame, path: frame.write_parquet(path),
    ".arrow": lambda frame, path: frame.write_ipc(path),
    ".xlsx": _write_workbook,
    ".jsonl": lambda frame, path: frame.write_ndjson(path),
    ".arff": _write_arff,
}
TABLE_SUFFIXES = tuple(_WRITERS)
