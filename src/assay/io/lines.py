"""A text file of any size, as ranges of whole lines that are read one at a time."""

import codecs
import gzip
import io
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from pathlib import Path
from typing import BinaryIO, cast

from assay._runtime.errors import AssayError
from assay.distributed.driver import Driver
from assay.io import limits, text
from assay.io.text import Location, Text

# Working memory for each byte of text that is split into cells.
_BYTES_PER_BYTE = 10
_HEAD, _BLOCK = 2**16, 2**22


@dataclass(frozen=True)
class File:
    """A file as it was when the run began."""

    path: str
    source: str
    size: int

    @classmethod
    def at(cls, location: Location, source: str = "") -> "File":
        """The file that a user named."""
        path = Path(location).expanduser()
        with text.reading(path):
            return cls(str(path.resolve()), source or text.source_name(location), path.stat().st_size)

    def check(self) -> None:
        """Stop unless this process sees the same file."""
        if not os.access(self.path, os.R_OK):
            raise AssayError(
                f"cannot open {self.path} where its partitions are read. "
                "On a cluster, every worker must see the input at that same path."
            )
        if Path(self.path).stat().st_size != self.size:
            raise AssayError(f"{self.source} changed while it was being read, or differs between machines.")

    def read(self, start: int, end: int) -> bytes:
        """The bytes from `start` up to `end`."""
        self.check()
        with text.reading(Path(self.path)), Path(self.path).open("rb") as stream:
            stream.seek(start)
            return stream.read(end - start)

    def line_end(self, start: int) -> int:
        """The position after the first line break from `start` on."""
        with Path(self.path).open("rb") as stream:
            stream.seek(start)
            limits.check_lines(self.source, stream.readline(limits.MOST_LINE_BYTES + 1))
            return stream.tell()


@dataclass(frozen=True)
class Lines:
    """The `lines` between two positions of a file, which has `first_line` lines before them.

    `encoding` is that of the bytes, and `original` that of the user's file, if this is a decoded copy.
    """

    file: File
    start: int
    end: int
    encoding: str = "ascii"
    first_line: int = 0
    lines: int = 0
    original: str = ""

    @property
    def size(self) -> int:
        """The number of bytes."""
        return self.end - self.start

    def load(self) -> Text:
        """The lines, decoded as a whole file would be."""
        data = self.file.read(self.start, self.end)
        decoded = text.decode_lines(data, self.file.source, self.encoding, self.first_line)
        return replace(decoded, changes=(*text.decoding(self.original or "ascii"), *decoded.changes))


def split_text(location: Location, driver: Driver, encoding: str | None = None) -> list[Lines]:
    """A file's lines in partitions. One pass counts them, and finds the encoding however late it shows."""
    file, original = _splittable(File.at(location), driver, encoding)
    bounds = [0]
    while bounds[-1] < file.size:
        bounds.append(file.line_end(min(bounds[-1] + driver.partition_bytes // _BYTES_PER_BYTE, file.size)))
    parts = [Lines(file, start, end, original=original) for start, end in pairwise(bounds)]
    if not parts:
        raise AssayError(f"{file.source} is empty.")
    counts, plain = zip(*driver.map(_look, parts, label="counting lines"), strict=True)
    if original or not encoding:
        telling = parts[plain.index(False) if False in plain else 0]
        encoding = "utf-8" if original else text.detect(file.read(telling.start, telling.end), file.source)
    return [
        replace(part, encoding=encoding, first_line=first, lines=count)
        for part, first, count in zip(parts, accumulate(counts, initial=0), counts, strict=False)
    ]


def _look(part: Lines) -> tuple[int, bool]:
    """The number of lines, and whether they are all ASCII."""
    data = part.file.read(part.start, part.end)
    bare_returns = data.count(b"\r") - data.count(b"\r\n") if b"\r" in data else 0
    return data.count(b"\n") + bare_returns + (not data.endswith((b"\n", b"\r"))), data.isascii()


def _splittable(file: File, driver: Driver, encoding: str | None) -> tuple[File, str]:
    """The file, or a copy that can be cut at any line feed; with the encoding, if the copy is decoded."""
    head = file.read(0, _HEAD)
    if head.startswith(text.GZIP):
        with _copy(file, driver) as (stream, copy):
            _unpack(file, stream, copy)
        return _splittable(File.at(copy.name, file.source), driver, encoding)
    wide = head.count(b"\0", 0, 8192) > 1
    if not wide and (b"\n" in head or b"\r" not in head):
        return file, ""
    original = (encoding or text.detect(head, file.source)) if wide else ""
    with _copy(file, driver) as (stream, copy), text.decoding_errors(file.source, original):
        # Latin-1 keeps every byte, so that only the line ends change.
        lines = io.TextIOWrapper(stream, codecs.lookup(original or "latin-1").name)
        while block := lines.read(_BLOCK):
            copy.write(block.encode("utf-8" if original else "latin-1"))
    return File.at(copy.name, file.source), original


@contextmanager
def _copy(file: File, driver: Driver) -> Iterator[tuple[BinaryIO, BinaryIO]]:
    from tempfile import NamedTemporaryFile, gettempdir

    try:
        with (
            Path(file.path).open("rb") as stream,
            NamedTemporaryFile(dir=driver.scratch, delete=False) as copy,
        ):
            yield stream, cast(BinaryIO, copy)
    except OSError as error:
        raise AssayError(
            f"cannot write a plain copy of {file.source} in {gettempdir()}: "
            f"{(error.strerror or str(error)).lower()}. Set TMPDIR to a folder with room."
        ) from None


def _unpack(file: File, stream: BinaryIO, copy: BinaryIO) -> None:
    try:
        with gzip.open(stream) as unpacked:
            while block := unpacked.read(_BLOCK):
                copy.write(block)
                limits.check_expansion(file.source, copy.tell(), stream.tell())
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise AssayError(f"{file.source} is a damaged or incomplete gzip file.") from None
