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
_PADDINGS = ("NA", "NaN", "nan", "None", "NULL")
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
    if have_repeats(body) and not repeats_allowed:
        return False
    if width == 2 and any(any(record[2:]) for record in body) and not _has_amounts(body[1:]):
        return True
    return _columns_mix(body[1:]) if _is_header(body[start], body[start + 1 :]) else not _has_amounts(body)


def are_plainly_lists(records: list[Record]) -> bool:
    """Whether records that `is_lines` accepts could hardly be a table's rows with last cells cut off."""
    sizes = Counter(sum(map(bool, record)) for record in records)
    ragged = sizes.most_common(1)[0][1] < 0.8 * len(records)
    numbers = all(cell.isdigit() for record in records for cell in record if cell)
    return ragged and not have_repeats(records) and (numbers or _columns_mix(records))


def have_repeats(records: list[Record]) -> bool:
    """Whether many records hold a word twice, as baskets do not."""
    return sum(len({*record} - {""}) < sum(map(bool, record)) for record in records) > 0.2 * len(records)


def preamble(records: list[Record]) -> int:
    """How many records at the top are comments, a title or a header. Blank records are among those given."""
    filled = [[cell for cell in record if cell] for record in records]
    count = next((n for n, cells in enumerate(filled) if cells and not cells[0].startswith(("# ", "@"))), 0)
    gap = next((n for n in range(count, min(count + 6, len(filled))) if not filled[n]), count)
    if gap > count and _is_title(filled[count:gap], filled[gap + 1 :]):
        count = gap + 1
    if len(filled) > count + 1 and records[count][:2] == ["", "0"] and _counts_up(filled[count]):
        return count + 1  # pandas numbers its columns, and leaves the index unnamed.
    return count + (len(filled) > count + 1 and _names_places(filled[count], filled[count + 1 :]))


def leading_column(records: list[Record]) -> str | None:
    """What each record has before its items: a "running number" as in T1, T2, T3, its "size", or nothing."""
    filled = [record for record in records if any(record)]
    firsts, rests = (
        [record[0] for record in filled],
        [[cell for cell in record[1:] if cell] for record in filled],
    )
    # Among items that are numbers, a few lines could start so by chance.
    all_numbers = all(cell.isdigit() for record in filled for cell in record if cell)
    if len(filled) < (8 if all_numbers else 3) or not all(rests):
        return None
    if firsts == [str(len(rest)) for rest in rests] and len(set(firsts)) > 1:
        return "size"
    return "running number" if _counts_up(firsts) else None


def are_lists_after_lead(records: list[Record]) -> bool:
    """Whether, after a leading column, the records hold items and not the cells of a table."""
    rests = [record[1:] for record in records if any(record)]
    distinct = all(len({*rest} - {""}) == sum(map(bool, rest)) for rest in rests)
    ragged = len({sum(map(bool, rest)) for rest in rests}) > 1 and _share(rests, _DECIMAL) < 0.05
    return distinct and _packed_left(rests) and ((ragged and not _has_amounts(rests)) or _columns_mix(rests))


def padding(records: list[Record]) -> str | None:
    """The word, such as R's NA, that fills out short records to one width."""
    filled = [record for record in records if any(record)]
    for word in _PADDINGS if len({len(record) for record in filled}) == 1 else ():
        unpadded = [["" if cell == word else cell for cell in record] for record in filled]
        if 5 * sum(record[-1] == word for record in filled) > len(filled) and _packed_left(unpadded[1:]):
            return word
    return None


def is_one_hot(records: list[Record]) -> bool:
    """Whether names stand over rows of 0 and 1."""
    cells = {cell for record in records[1:] for cell in record if cell}
    return cells == {"0", "1"} and len(records[0]) > 1 and not any(map(str.isdigit, records[0]))


def _counts_up(cells: list[str]) -> bool:
    numbered = [match for cell in cells if (match := _NUMBERED.fullmatch(cell))]
    steps = {int(b[2]) - int(a[2]) if a[1] == b[1] else 0 for a, b in pairwise(numbered)}
    return len(numbered) == len(cells) and steps in ({1}, {10}, {100})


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
