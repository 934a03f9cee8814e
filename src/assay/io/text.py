"""From a path or standard input to UTF-8 bytes with LF line endings."""

import codecs
import gzip
import io
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import chardet

from assay._runtime.errors import AssayError, suggestion
from assay.data.notes import Change
from assay.io import limits

Location = str | os.PathLike[str]
STANDARD_INPUT = "-"
GZIP = b"\x1f\x8b"
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252", "cp1250", "cp1251", "cp932", "gb18030")
_BLOCK = 2**20
_HEAD = 8192
_ASCII = bytes(range(128))


@dataclass(frozen=True)
class Text:
    """Decoded text, the name to call it in messages, and a note if it was not UTF-8."""

    data: bytes
    source: str
    changes: tuple[Change, ...] = ()


def source_name(location: Location) -> str:
    """What messages and reports call a file. Its folder is the user's own business."""
    return "standard input" if location == STANDARD_INPUT else Path(location).name or str(location)


def suffix_of(location: Location) -> str:
    """The ending that tells a file's format, in lower case and without any .gz."""
    return Path(Path(location).name.lower().removesuffix(".gz")).suffix


def is_workbook(data: bytes) -> bool:
    """Whether bytes begin as an Excel or OpenDocument file does."""
    return data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def read_bytes(location: Location) -> bytes:
    """The contents of a file or of standard input, unpacked if they are gzipped."""
    source = source_name(location)
    data = sys.stdin.buffer.read() if location == STANDARD_INPUT else _read_file(Path(location).expanduser())
    if data.startswith(GZIP):
        data = _unpack(data, source)
    if not data:
        raise AssayError(f"{source} is empty.")
    return data


def decode(data: bytes, source: str, encoding: str | None = None) -> Text:
    """`data` as text. Bytes that the encoding does not allow are an error, never replaced."""
    limits.check_lines(source, data)
    text = decode_lines(data, source, encoding or detect(data, source))
    if not text.data or text.data.isspace():
        raise AssayError(f"{source} is empty.")
    return text


def decode_lines(data: bytes, source: str, encoding: str, first_line: int = 0) -> Text:
    """Some lines of a file, which has `first_line` lines before them."""
    with decoding_errors(source, encoding, data, first_line):
        if codecs.lookup(encoding).name != "ascii" or not data.isascii():
            data = data.decode(encoding).removeprefix("\ufeff").encode()
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    changes = decoding(encoding)
    if b"\0" in data:
        data = data.replace(b"\0", b"")
        changes.append(Change("Removed NUL characters from the text."))
    return Text(data, source, tuple(changes))


def decoding(encoding: str) -> list[Change]:
    """The note on an encoding other than UTF-8."""
    usual = codecs.lookup(encoding).name in ("ascii", "utf-8", "utf-8-sig")
    return [] if usual else [Change(f"Decoded the text as {encoding}; --encoding names another.")]


@contextmanager
def decoding_errors(source: str, encoding: str, data: bytes = b"", first_line: int = 0) -> Iterator[None]:
    """Puts a failure to decode in words, with its line if the `data` is given."""
    try:
        yield
    except LookupError:
        raise AssayError(f'"{encoding}" is not an encoding. {suggestion(encoding, _ENCODINGS)}') from None
    except UnicodeError as error:
        line = first_line + data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        place = f"line {line:,} of {source}" if data else source
        raise AssayError(f"{place} is not valid {encoding}. Name its encoding with --encoding.") from None


def detect(data: bytes, source: str) -> str:
    """The likeliest encoding of `data`."""
    # UTF-16 is ASCII bytes with a NUL in every other place.
    wide = data.count(b"\0", 0, _HEAD) > 1
    if data.isascii() and not wide:
        return "ascii"
    window = data[:_HEAD] if wide else _telling_lines(data)
    ranked = chardet.detect_all(
        window, ignore_threshold=True, include_encodings=_ENCODINGS, prefer_superset=False
    )
    if not ranked or ranked[0]["encoding"] is None:
        raise AssayError(
            f"{source} is not text or any table format that assay reads. If it is text, give --encoding."
        )
    # A lone £ is next to no evidence, and then the commonest encoding is the best guess.
    close = [found["encoding"] for found in ranked if found["confidence"] >= ranked[0]["confidence"] - 0.004]
    return "Windows-1252" if "Windows-1252" in close else ranked[0]["encoding"]


def _telling_lines(data: bytes) -> bytes:
    """The first lines with a byte outside ASCII. Only these tell encodings apart, however late they come."""
    start = next(start for start in range(0, len(data), _BLOCK) if not data[start : start + _BLOCK].isascii())
    lines = data[start : start + 2 * _BLOCK].splitlines()
    # One line for each spelling: repeats drown the evidence.
    return b" ".join({line.translate(None, _ASCII): line for line in lines if not line.isascii()}.values())


def _read_file(path: Path) -> bytes:
    with reading(path):
        size = path.stat().st_size
        limits.check_unpacked(path.name, size, size)
        return path.read_bytes()


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Puts a failure to read a file in words."""
    try:
        yield
    except FileNotFoundError:
        near = suggestion(path.name, (entry.name for entry in path.parent.glob("*")))
        raise AssayError(f"no file {path}.{' ' + near if near.startswith('Did') else ''}") from None
    except OSError as error:
        raise AssayError(f"cannot read {path}: {(error.strerror or str(error)).lower()}.") from None


def _unpack(data: bytes, source: str) -> bytes:
    packed, unpacked = io.BytesIO(data), io.BytesIO()
    try:
        with gzip.open(packed) as stream:
            while block := stream.read(4 * _BLOCK):
                unpacked.write(block)
                limits.check_unpacked(source, unpacked.tell(), packed.tell())
    except (OSError, EOFError, zlib.error):
        raise AssayError(f"{source} is a damaged or incomplete gzip file.") from None
    return unpacked.getvalue()
