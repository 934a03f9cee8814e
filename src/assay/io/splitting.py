"""Whether a source fits in memory, and its partitions if it does not."""

import gzip
import re
import zlib
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from assay._runtime.errors import AssayError
from assay._runtime.words import counted, listed
from assay.data.frames import to_frame, with_named_index
from assay.data.notes import Change, Problem
from assay.distributed.driver import Driver, is_dask
from assay.io import limits, sources, text
from assay.io.grid import Raw
from assay.io.lines import File, split_text
from assay.io.locations import collection_of, expand, keys_of
from assay.io.options import ReadOptions
from assay.io.parts import Held, JsonLines, Loaded, Part, Slice
from assay.io.text import Location

# Measured: the peak memory of a whole run on a table in one piece, and of the work on a partition.
_RUN_BYTES_PER_CELL, _RUN_BYTES_PER_BYTE, _PARTITION_BYTES_PER_CELL = 50, 9, 64
_USUAL_PACKING, _HEAD = 4, 8192
_COLUMNAR = {b"PAR1": "Parquet", b"ARRO": "Arrow"}


@dataclass(frozen=True)
class Origin:
    """What messages call the file of a partition, and the values that its folders give."""

    source: str
    keys: dict[str, str | None] = field(default_factory=dict)


@dataclass(eq=False)
class Split:
    """The `parts` of a source, each a `Part` or a Dask `Delayed`, and what was noticed in dividing it."""

    source: str
    paths: tuple[str, ...] = ()
    parts: list[Any] = field(default_factory=list)
    origins: list[Origin] = field(default_factory=list)
    separator: str = ""
    changes: list[Change] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)

    def add(self, parts: list[Any], origin: Origin, separator: str = "") -> None:
        """Append the partitions of one more file."""
        if separator and self.separator not in ("", separator):
            raise AssayError(
                f"{origin.source} has another separator than {self.origins[0].source}. "
                "Files too large to read whole must all be written alike."
            )
        self.separator = self.separator or separator
        self.parts += parts
        self.origins += [origin] * len(parts)

    def add_whole(self, raw: Raw, origin: Origin, driver: Driver) -> None:
        """Append a table that is in memory."""
        rows = partition_rows(driver, raw.frame.width)
        starts = range(0, max(raw.frame.height, 1), rows)
        self.add([Held(raw.frame.slice(start, rows)) for start in starts], origin, raw.separator)
        self.changes += raw.changes
        self.problems += raw.problems


def is_large(source: Any, options: ReadOptions, driver: Driver) -> bool:
    """Whether a source is to be read in partitions."""
    if is_dask(source) or driver.remote:
        return True
    # A query may join or group any rows, and a workbook cannot be divided.
    if options.query or options.sheet is not None:
        return False
    need = sum(map(_need, expand(source)))
    return need > min(driver.memory, limits.MOST_BYTES * _RUN_BYTES_PER_BYTE, limits.MOST_CELLS * 40)


def split(source: Any, options: ReadOptions, driver: Driver) -> Split:
    """The partitions of a source. What cannot be divided on disk is read here, and divided in memory."""
    if is_dask(source):
        delayed = (source if source.ndim == 2 else source.to_frame()).to_delayed()
        origins = [Origin(f"partition {number}") for number in range(len(delayed))]
        return Split("the table", (), delayed, origins)
    locations = expand(source)
    names = [text.source_name(location) for location in locations]
    found = Split(collection_of(locations) or listed(names, most=3), tuple(map(sources.path_of, locations)))
    if not locations or options.query or any(map(sources.is_database, locations)):
        from assay.io.reader import open_raw

        raw = (
            open_raw(locations, options)
            if locations
            else Raw(to_frame(with_named_index(source)), "the table")
        )
        found.source = raw.source
        found.add_whole(raw, Origin(raw.source), driver)
        return found
    if len(locations) > 1:
        found.changes.append(Change(f"Stacked {counted(len(locations), 'file')} by column name."))
    for location, name in zip(locations, names, strict=True):
        _add_file(found, location, Origin(name, keys_of(location)), options, driver)
    return found


def partition_rows(driver: Driver, columns: int) -> int:
    """The rows of one partition of a table."""
    return max(100, driver.partition_bytes // _PARTITION_BYTES_PER_CELL // max(columns, 1))


def _add_file(found: Split, location: Location, origin: Origin, options: ReadOptions, driver: Driver) -> None:
    form = _form(location) if options.sheet is None else ""
    if form in _COLUMNAR.values():
        file = File.at(location)
        height, width = Slice(file, form).shape()
        limits.check_shape(file.source, 0, width)
        rows = partition_rows(driver, width)
        return found.add([Slice(file, form, start, rows) for start in range(0, max(height, 1), rows)], origin)
    lines = split_text(location, driver, options.encoding) if form else []
    if form == "json":
        return found.add([JsonLines(part) for part in lines], origin)
    from assay.io.delimited_parts import split_records

    if not (lines and (divided := split_records(lines, options, driver))):
        return _add_small(found, location, origin, options, driver)
    found.changes += [*text.decoding(lines[0].original or lines[0].encoding), *divided[1]]
    return found.add(divided[0], origin, divided[0][0].dialect.separator)


def _add_small(
    found: Split, location: Location, origin: Origin, options: ReadOptions, driver: Driver
) -> None:
    """A file that is one partition. Unless it can be read only once, it is not kept in memory."""
    raw = sources.open_file(location, options)
    if len(found.paths) == 1 or not Path(location).expanduser().is_file():
        return found.add_whole(raw, origin, driver)
    found.changes += raw.changes
    found.problems += [
        replace(one, text=f"In {raw.source}: {one.text} {one.place}", rows=()) for one in raw.problems
    ]
    return found.add([_WholeFile(File.at(location), options)], origin, raw.separator)


@dataclass(frozen=True)
class _WholeFile(Part):
    file: File
    options: ReadOptions

    def read(self, columns: list[str] | None) -> Loaded:
        self.file.check()
        return Loaded(sources.open_file(self.file.path, self.options).frame)


def _head(location: Location) -> bytes:
    """The first bytes of a plain file, unpacked; none of anything else."""
    with suppress(OSError, EOFError, zlib.error):
        if location != text.STANDARD_INPUT and (path := Path(location).expanduser()).is_file():
            with path.open("rb") as stream:
                packed = stream.peek(2).startswith(text.GZIP)
                head = gzip.GzipFile(fileobj=stream).read(_HEAD) if packed else stream.read(_HEAD)
                return b"" if packed and head[:4] in _COLUMNAR else head
    return b""


def _form(location: Location) -> str:
    """The format of a file that can be divided: "Parquet", "Arrow", "json" or "delimited"."""
    head, suffix = _head(location), text.suffix_of(location)
    if head.startswith((b"PAR1", b"ARROW1\0")):
        return _COLUMNAR[head[:4]]
    if (
        not head
        or text.is_workbook(head)
        or head.startswith(b"\xff\xff\xff\xff")
        or suffix in sources.BINARY_SUFFIXES
    ):
        return ""
    form = sources.text_format(head, suffix)
    in_lines = form == "json" and re.match(rb"\s*\{.*\}\s*\n\s*\{", head)
    return form if (form == "delimited" or in_lines) and not sources.is_database(location) else ""


def _need(location: Location) -> int:
    """About the memory that a run takes if it reads this file whole; 0 if there is no other way."""
    if not (form := _form(location)):
        return 0
    file = File.at(location)
    if form in _COLUMNAR.values():
        height, width = Slice(file, form).shape()
        return max(height * width * _RUN_BYTES_PER_CELL, file.size * _RUN_BYTES_PER_BYTE)
    size = file.size
    if file.read(0, 2) == text.GZIP:
        # The last four bytes of a gzip file give its unpacked size, up to a multiple of 4 GB.
        size = max(int.from_bytes(file.read(size - 4, size), "little"), _USUAL_PACKING * size)
    # Short cells cost more than their bytes.
    head = _head(location)
    cells = size * sum(map(head.count, (b",", b";", b"\t", b"|", b"\n"))) // len(head)
    return max(size * _RUN_BYTES_PER_BYTE, cells * _RUN_BYTES_PER_CELL)
