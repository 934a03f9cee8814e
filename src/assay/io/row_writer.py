"""Writing a table partition by partition. Each is encoded where it was made, and appended here."""

import gzip
import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import polars as pl
from polars.io.plugins import register_io_source

from assay._runtime.errors import AssayError
from assay.data.frames import to_frame
from assay.io.text import Location, suffix_of
from assay.io.write import SHEET_ROWS, table_writer, write_into

_TEXT, _COLUMNAR = (".csv", ".tsv", ".jsonl"), (".parquet", ".arrow")


class Piece(NamedTuple):
    """Some encoded `rows`. `empty` has their columns."""

    rows: int
    empty: pl.DataFrame
    data: bytes

    @classmethod
    def of(cls, frame: pl.DataFrame, path: Location) -> "Piece":
        """The rows of a frame, for the file `path`."""
        frame = to_frame(frame)
        if suffix_of(path) not in _TEXT:
            return cls(frame.height, frame.clear(), frame.write_ipc(None, compression="lz4").getvalue())
        return cls(
            frame.height, frame.clear(), _packed(_text(frame, path)[len(_text(frame.clear(), path)) :], path)
        )


class RowWriter:
    """Appends pieces to the `scratch` file that is to become `path`, or keeps them in `folder`."""

    def __init__(self, scratch: Path, path: Location, folder: Path) -> None:
        self._scratch, self._path, self._folder, self._suffix = scratch, path, folder, suffix_of(path)
        self._shapes: list[pl.DataFrame] = []
        self.rows = 0

    @property
    def columns(self) -> list[str]:
        """The names of the columns."""
        return self._shapes[0].columns if self._shapes else []

    def add(self, piece: Piece) -> None:
        """Append the next rows."""
        self.rows += piece.rows
        if self._shapes and piece.empty.columns != self.columns:
            raise AssayError(f"the partitions give different columns, so {self._path} cannot be written.")
        if self._suffix not in (*_TEXT, *_COLUMNAR) and self.rows > SHEET_ROWS:
            raise AssayError(
                f"over {SHEET_ROWS:,} rows are too many for {self._suffix}. Write .csv or .parquet."
            )
        if self._suffix in _TEXT:
            with self._scratch.open("ab") as stream:
                stream.write(b"" if self._shapes else _packed(_text(piece.empty, self._path), self._path))
                stream.write(piece.data)
        else:
            (self._folder / str(len(self._shapes))).write_bytes(piece.data)
        self._shapes.append(piece.empty)

    def finish(self) -> None:
        """Make the file of the pieces that were kept."""
        if self._suffix in _TEXT or not self._shapes:
            return
        rows = self._kept()
        if self._suffix not in _COLUMNAR or str(self._path).lower().endswith(".gz"):
            write_into(rows.collect(), self._scratch, self._path)
        else:
            with self._scratch.open("wb") as stream:
                (rows.sink_parquet if self._suffix == ".parquet" else rows.sink_ipc)(stream)

    def _kept(self) -> pl.LazyFrame:
        """The pieces one at a time, in types that hold them all."""
        varied = [name for name in self.columns if len({one.schema[name] for one in self._shapes}) > 1]
        labels = pl.selectors.enum() & pl.selectors.by_name(varied)
        shapes = [one.with_columns(labels.cast(pl.String)) for one in self._shapes]
        schema = pl.concat(shapes, how="vertical_relaxed").schema

        def pieces(*_: object) -> Iterator[pl.DataFrame]:
            for path in (self._folder / str(number) for number in range(len(shapes))):
                frame = pl.read_ipc(path.read_bytes())
                path.unlink()
                yield pl.DataFrame([values.cast(schema[values.name]) for values in frame])

        return register_io_source(pieces, schema=schema)


@contextmanager
def writing_rows(scratch: Path, path: Location) -> Iterator[RowWriter]:
    """A writer into the scratch file that is to become `path`."""
    table_writer(path)
    with TemporaryDirectory(prefix=".", suffix=".part", dir=scratch.parent) as folder:
        yield (writer := RowWriter(scratch, path, Path(folder)))
        writer.finish()


def _text(frame: pl.DataFrame, path: Location) -> bytes:
    table_writer(path)(frame, stream := io.BytesIO())  # type: ignore[arg-type]
    return stream.getvalue()


def _packed(data: bytes, path: Location) -> bytes:
    # A gzip file may be any number of them, one after another.
    return gzip.compress(data, compresslevel=6) if str(path).lower().endswith(".gz") else data
