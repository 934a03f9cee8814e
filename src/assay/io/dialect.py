"""How a delimited file separates and quotes its cells."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass

from assay._runtime.errors import AssayError
from assay.io import limits

SEPARATORS = (",", ";", "\t", "|", "%")
# No text holds this control character, so with it as the separator each line is one cell.
NO_SEPARATOR = "\x1f"
_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";", "none": NO_SEPARATOR}
_HEAD_BYTES = 32_768
_FEWEST_LINES, _CELLS_PER_STRAY = 5, 10
_DECLARATION = re.compile(rb'"?sep=([^\n])"?[,;\t]*\n', re.IGNORECASE)
_QUOTED_LINES = re.compile(rb'(?:(?:"(?:[^"]|"")*+")?\n)*+(?:"(?:[^"]|"")*+")?')


@dataclass(frozen=True)
class Dialect:
    """A separator, and a quote that is None where quotes are ordinary characters.

    Quotes may be `escaped` by a backslash, or `padded` with spaces, as in `1, "a, b"`.
    """

    separator: str
    quote: str | None
    escaped: bool = False
    padded: bool = False

    def standard(self, data: bytes) -> bytes:
        """`data` with its quoting made standard."""
        edge, mark = re.escape(self.separator), re.escape(self.quote or "")
        if mark and self.escaped:
            escapes = rf"\\([\\{mark}])".encode()
            data = re.sub(escapes, lambda escape: escape[1] * (1 + (escape[1] != b"\\")), data)
        if mark and self.padded:
            cell = (
                f"(?<![^{edge}\n]) *({mark}[^{mark}]*+(?:{mark}{mark}[^{mark}]*+)*+{mark}) *(?![^{edge}\n])"
            )
            data = re.sub(cell.encode(), rb"\1", data)
        return data

    def records(self, data: bytes) -> Iterator[list[str]]:
        """The cells of each record, read one by one."""
        csv.field_size_limit(max(csv.field_size_limit(), limits.MOST_LINE_BYTES))
        lines = io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="\n")
        return csv.reader(lines, delimiter=self.separator, quotechar=self.quote)


def find_dialect(
    data: bytes, separator: str | None = None, quote: str | None = None
) -> tuple[Dialect, bytes]:
    """The dialect of `data`, and `data` without any `sep=` line and with its quoting made standard."""
    if declared := _DECLARATION.match(data):
        data, separator = data[declared.end() :], separator or declared[1].decode("latin-1")
    head = data[: data.rfind(b"\n", 0, _HEAD_BYTES) + 1 or _HEAD_BYTES] if len(data) > _HEAD_BYTES else data
    if not separator and quote is None and _QUOTED_LINES.fullmatch(head):
        return Dialect(NO_SEPARATOR, '"'), data
    options = [_one_character(separator, "separator")] if separator else list(SEPARATORS)
    detected, detected_quote, escape = _detect(head, options)
    chosen = options[0] if separator else detected or NO_SEPARATOR
    if not separator and _is_one_column(head, chosen):
        chosen = NO_SEPARATOR
    if quote is not None:
        mark = None if quote in ("", "none") else _one_character(quote, "quote")
    elif detected_quote in ('"', "'"):
        mark = detected_quote
    elif opens_quote(head, chosen):
        mark = '"' if _needs_quotes(head, chosen) else None
    else:
        mark = '"' if opens_quote(data, chosen) else None
    padded = chosen != " " and any(gap.encode() in head for gap in (f"{chosen} {mark}", f"{mark} {chosen}"))
    dialect = Dialect(chosen, mark, escape == "\\", padded)
    return dialect, dialect.standard(data)


def undeclared(data: bytes) -> bytes:
    """`data` without any `sep=` line."""
    return data[declared.end() :] if (declared := _DECLARATION.match(data)) else data


def _detect(head: bytes, options: list[str]) -> tuple[str, str, str]:
    """The separator, quote and escape character, each empty if there is none."""
    present = [option for option in options if option.encode() in head]
    if len(present) < 2 and not re.search(rb"[\"']", head):
        # There is nothing to choose between, and the detector takes a tenth of a second to load.
        return "".join(present), "", ""
    if plain := _plain_table(head, present):
        return plain
    import clevercsv

    found = clevercsv.Detector().detect(head.decode(errors="ignore"), delimiters=options)
    return (found.delimiter, found.quotechar, found.escapechar) if found else ("", "", "")


def _plain_table(head: bytes, present: list[str]) -> tuple[str, str, str] | None:
    """The dialect, if it is beyond doubt: one separator is in the first line, and as often in every line.

    Double quotes may only enclose whole cells, and no cell may begin or end with a single quote.
    """
    first_line = head.partition(b"\n")[0]
    found = [option for option in present if option.encode() in first_line]
    if len(found) != 1 or found[0] not in ",;\t|" or b"\\" in head:
        return None
    separator = found[0].encode()
    edge = b"[" + separator + rb"\n]"
    bare, quoted = re.subn(rb'(?<=%b)"(?:[^"]|"")*+"(?=%b)' % (edge, edge), b"", b"\n" + head + b"\n")
    if b'"' in bare or any(
        mark in bare for side in (separator, b"\n") for mark in (side + b"'", b"'" + side)
    ):
        return None
    counts = [line.count(separator) for line in bare.strip(b"\n").split(b"\n")]
    regular = len(counts) >= _FEWEST_LINES and min(counts) == max(counts) > 1
    return (found[0], '"' if quoted else "", "") if regular else None


def _is_one_column(head: bytes, separator: str) -> bool:
    """Whether the supposed separator belongs to the values under a single name: 12%, 1,5 or Smith, John."""
    lines = [line for line in head.split(b"\n") if line]
    if (
        2 * sum(separator.encode() in line for line in lines) < len(lines) > 10
        and separator.encode() not in lines[0]
    ):
        return True
    if separator == "%":
        return not re.search(rb"%[^\s%]", head)
    name, *lines = head.strip().split(b"\n")
    values = (
        rb"[^,A-Za-z]*(,[0-9][^,A-Za-z]*)?"
        if lines and not re.search(rb"[A-Za-z]", lines[0])
        else rb"[^,0-9]+(, [^,0-9]+)?"
    )
    is_name = b"," not in name and len(name.split()) <= 2 and bool(lines and lines[0])
    return separator == "," and is_name and all(re.fullmatch(values, line) for line in lines if line)


def _needs_quotes(head: bytes, separator: str) -> bool:
    """Whether the cells that only quotes hold together far outnumber the stray quotes, such as 5"."""
    edge = f"[{re.escape(separator)}\n]".encode()
    enclosed = re.findall(rb'(?<=%b)"(?:[^"]|"")*+"(?=%b)' % (edge, edge), b"\n" + head + b"\n")
    strays = head.count(b'"') - sum(cell.count(b'"') for cell in enclosed)
    return sum(bool(re.search(edge, cell)) for cell in enclosed) > _CELLS_PER_STRAY * max(strays, 1)


def opens_quote(data: bytes, separator: str) -> bool:
    """Whether some cell begins with a double quote."""
    return b'"' in data and (data.startswith(b'"') or b'\n"' in data or f'{separator}"'.encode() in data)


def _one_character(given: str, what: str) -> str:
    character = _NAMES.get(given.lower(), given)
    if len(character.encode()) != 1 or character in "\r\n":
        raise AssayError(f'the {what} must be one plain character, not "{given}".')
    return character
