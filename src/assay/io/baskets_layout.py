"""Telling lines of items from a table, by the first records of a file.

A table has columns: its records are equally wide, and a value belongs to its column. Items turn up at
any place in a line, under no header.
"""

import re
from collections import Counter
from itertools import pairwise

Record = list[str]
_DECIMAL = re.compile(r"[+-]?\d*[.,]\d+")
_NUMBERED = re.compile(r"(\D*?)[ _.:]*(\d{1,18})")
_NAMES_THE_LINES = re.compile(r"(item|product|basket|transaction|sequence)s?", re.IGNORECASE)


def is_lines(records: list[Record], repeats_allowed: bool) -> bool:
    """Whether these records, stripped and none of them blank, are lists of items and not a table's rows."""
    width, share = Counter(map(len, records)).most_common(1)[0]
    start = next(place for place, record in enumerate(records) if len(record) == width)
    body = records[start:]
    if width == 1 or len(body) == 1 or share < 0.8 * len(body) or _has_item_header(body):
        return True
    start = next((place for place, record in enumerate(body[:20]) if all(record)), 0)
    if not _packed_left(body[1:]) or _share(body, _DECIMAL) > 0.05:
        return False
    repeats = sum(len({*record} - {""}) < sum(map(bool, record)) for record in body) > 0.2 * len(body)
    if repeats and not repeats_allowed:
        return False
    return _columns_mix(body[1:]) if _is_header(body[start], body[start + 1 :]) else not _has_amounts(body)


def preamble(records: list[Record]) -> int:
    """How many records at the top are comments, a title or a header. Blank records are among those given."""
    filled = [[cell for cell in record if cell] for record in records]
    count = next((n for n, cells in enumerate(filled) if cells and not cells[0].startswith(("# ", "@"))), 0)
    gap = next((n for n in range(count, min(count + 6, len(filled))) if not filled[n]), count)
    if gap > count and _is_title(filled[count:gap], filled[gap + 1 :]):
        count = gap + 1
    return count + (len(filled) > count + 1 and _names_places(filled[count], filled[count + 1 :]))


def is_numbered(records: list[Record]) -> bool:
    """Whether the records start with a running number, as T1, T2, T3 and so on, and have more after it."""
    filled = [record for record in records if any(record)]
    return (
        len(filled) >= 8
        and _counts_up([record[0] for record in filled])
        and all(any(record[1:]) for record in filled)
    )


def _counts_up(cells: list[str]) -> bool:
    numbered = [match for cell in cells if (match := _NUMBERED.fullmatch(cell))]
    rising = all(a[1] == b[1] and int(a[2]) + 1 == int(b[2]) for a, b in pairwise(numbered))
    return rising and len(numbered) == len(cells) > 1


def _is_title(lines: list[Record], below: list[Record]) -> bool:
    """Whether lines above a gap are set apart, start with a phrase, and share no word with the rest."""
    words = {cell for record in below for cell in record}
    apart = len(below) > 1 and all(below[:2]) and " " in " ".join(lines[0])
    return apart and words.isdisjoint(cell for line in lines for cell in line)


def _names_places(cells: Record, below: list[Record]) -> bool:
    """Whether a record is a header such as "Item 1, Item 2, Item 3", or just "Products"."""
    if not cells or any(cell in record for cell in cells for record in below):
        return False
    if _counts_up(cells) or _counts_up(cells[1:]):
        return _share(below, _NUMBERED) < 0.5
    return len(cells) <= 2 and any(map(_NAMES_THE_LINES.fullmatch, cells))


def _has_item_header(records: list[Record]) -> bool:
    """Whether words stand under "Item 1, Item 2"; numbers there would be one-hot marks or scores."""
    named = all(_NAMES_THE_LINES.match(cell) and _NUMBERED.fullmatch(cell) for cell in records[0])
    return named and len({cell for record in records[1:] for cell in record if not cell.isdigit()}) > 4


def _packed_left(records: list[Record]) -> bool:
    return not any(later and not cell for record in records for cell, later in pairwise(record))


def _is_header(record: Record, below: list[Record]) -> bool:
    seen = {cell for other in below for cell in other}
    return (
        all(record)
        and not all(map(str.isdigit, record))
        and 2 * sum(cell in seen for cell in record) < len(record)
    )


def _columns_mix(records: list[Record]) -> bool:
    """Whether most cells hold a word that another column has too."""
    places = {(cell, place) for record in records for place, cell in enumerate(record) if cell}
    columns = Counter(cell for cell, _ in places)
    cells = [cell for record in records for cell in record if cell]
    return 2 * sum(columns[cell] > 1 and not cell.isdigit() for cell in cells) > len(cells)


def _has_amounts(records: list[Record]) -> bool:
    """Whether there is a column of numbers beside a column of words."""
    columns = [[cell for cell in column if cell] for column in zip(*records, strict=False)]
    return len({all(map(str.isdigit, column)) for column in columns if column}) > 1


def _share(records: list[Record], pattern: re.Pattern[str]) -> float:
    cells = [cell for record in records for cell in record if cell]
    return sum(bool(pattern.fullmatch(cell)) for cell in cells) / max(len(cells), 1)
