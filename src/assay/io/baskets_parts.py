"""Files with a basket on each line, in partitions that are split as the whole would be."""

import re
import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal, NamedTuple

from assay.distributed.driver import Driver
from assay.distributed.parts import Parts
from assay.io import baskets_lines, limits
from assay.io.baskets_lines import LineFormat, are_single_cells, kind_of_text, splitting
from assay.io.baskets_text import after_comments, is_table_format, with_dialect
from assay.io.databases import is_url
from assay.io.dialect import SEPARATORS, find_dialect
from assay.io.lines import File, Lines, split_text
from assay.io.locations import expand
from assay.io.options import ReadOptions
from assay.io.text import GZIP, Location, Text, is_workbook

# The memory that finding rules takes for each byte of text.
_BYTES_PER_BYTE = 16
_OPENING_BYTES, _SAMPLE_BYTES = 2**16, 2**21
_MARKS = [mark.encode() for mark in (*SEPARATORS, '"')]
_ONE_DOCUMENT = re.compile(rb'\s*\[(?:\s*\[|\s*\n|"[^\]\n]*\n)')

Split = tuple[baskets_lines.Lines, int]


class _Peek(NamedTuple):
    head: bytes
    size: float


class _Evidence(NamedTuple):
    """Some lines of a partition, and for each separator or quote the first line that has it."""

    sample: bytes
    witnesses: dict[bytes, bytes]


def text_files(source: Any) -> list[Location]:
    """The files that `source` names, if each may be cut between any two lines; otherwise none."""
    files = expand(source)
    for file in files:
        if is_url(file):
            return []
        head = _peek(file).head
        if is_table_format(file, head) or is_workbook(head) or _ONE_DOCUMENT.match(head):
            return []
    return files


def are_too_large(files: Sequence[Location], driver: Driver) -> bool:
    """Whether the baskets of these files are to stay in partitions."""
    size = sum(_peek(file).size for file in files)
    return bool(files) and (driver.streams(_BYTES_PER_BYTE * size) or size > limits.MOST_BYTES)


def kind_of_lines_in(
    source: Any, options: ReadOptions, driver: Driver
) -> Literal["baskets", "sequences"] | None:
    """`kind_of_lines`, for one file or several, of any size. Of large ones, only the start is read."""
    files = text_files(source)
    if len(files) > 1 or are_too_large(files, driver):
        return kind_of_text(*with_dialect(_opening(split_text(files[0], driver, options.encoding)), options))
    return baskets_lines.kind_of_lines(source, options) if len(expand(source)) == 1 else None


def lines_in_parts(
    files: Sequence[Location], options: ReadOptions, certain: bool, driver: Driver
) -> tuple[Parts[Split], LineFormat] | None:
    """Each partition's lines and number of blank ones, and their format; None if the files hold a table."""
    by_file = [split_text(file, driver, options.encoding) for file in files]
    parts: Parts[Lines] = Parts(driver, [part for parts in by_file for part in parts])
    opening, samples, witnesses = _opening(by_file[0]), [], dict[bytes, bytes]()
    for found in parts.each(partial(_evidence, _SAMPLE_BYTES // len(parts)), "looking at lines"):
        samples.append(found.sample)
        witnesses = found.witnesses | witnesses
    primer = replace(opening, data=b"".join([opening.data, *witnesses.values()]))
    text, dialect = with_dialect(replace(primer, data=b"".join([primer.data, *samples])), options)
    if (form := LineFormat.of(text, dialect, options, certain)) is None:
        return None
    with splitting(text):
        enclosed = are_single_cells(dialect.records(text.data.split(b"\n", form.skipped)[-1]))
    form = replace(form, enclosed=enclosed)
    return parts.map(_Splitter(form, options, primer, by_file[0][0].file)), form


@dataclass(frozen=True)
class _Splitter:
    """Splits a partition. `primer` has the lines that decide how the text is rewritten first."""

    form: LineFormat
    options: ReadOptions
    primer: Text
    first_file: File

    def __call__(self, part: Lines) -> Split:
        text = self._rewritten(part.load(), opens=part.start == 0)
        skipped = self.form.skipped
        if part.file != self.first_file and self.options.header_row is None:
            skipped = self.form.preamble_of(text) if part.start == 0 else 0
        form = replace(self.form, skipped=max(skipped - part.first_line, 0))
        lines, blank = form.split(text, n_jobs=1)
        return lines.noting(*map(str, text.changes)), blank

    def _rewritten(self, text: Text, opens: bool) -> Text:
        if opens and b"sep=" in text.data[:8].lower():
            text = replace(text, data=find_dialect(text.data, self.form.dialect.separator, "none")[1])
        primer = with_dialect(self.primer, self.options)[0].data
        if primer == self.primer.data and not self.form.dialect.quote:
            return text
        both = with_dialect(replace(text, data=self.primer.data + text.data), self.options)[0]
        return replace(both, data=both.data[len(primer) + (not primer.endswith(b"\n")) :])


def _opening(parts: list[Lines]) -> Text:
    """A file's comments, and enough of its first lines to tell their format."""
    text = parts[0].load()
    for part in parts[1:]:
        if len(text.data) >= after_comments(text.data) + _OPENING_BYTES:
            break
        text = replace(text, data=text.data + part.load().data)
    return replace(text, data=_lines_at(text.data, 0, after_comments(text.data) + 4 * _OPENING_BYTES))


def _evidence(size: int, part: Lines) -> _Evidence:
    data = part.load().data
    data = data[after_comments(data) :]
    places = {mark: place for mark in _MARKS if (place := data.find(mark)) >= 0}
    return _Evidence(_lines_at(data, 0, size), {mark: _lines_at(data, at, at) for mark, at in places.items()})


def _lines_at(data: bytes, first: int, last: int) -> bytes:
    """The whole lines that hold the bytes from `first` to `last`."""
    lines = data[data.rfind(b"\n", 0, first) + 1 : data.find(b"\n", last) + 1 or len(data)]
    return lines.removesuffix(b"\n") + b"\n"


def _peek(location: Location) -> _Peek:
    """A file's first bytes, and about how many it has, once unpacked."""
    file = File.at(location)
    head = file.read(0, _OPENING_BYTES)
    if head.startswith(GZIP):
        with suppress(zlib.error):
            stream = zlib.decompressobj(wbits=31)
            unpacked = stream.decompress(head, 16 * _OPENING_BYTES)
            used = len(head) - len(stream.unconsumed_tail) - len(stream.unused_data)
            return _Peek(unpacked, file.size * len(unpacked) / used)
    return _Peek(head, file.size)
