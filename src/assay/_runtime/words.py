"""Numbers and names as they appear in sentences."""

import math
import re
from collections.abc import Container, Iterable, Sequence
from datetime import datetime, time

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """`counted(1200, "row")` is "1,200 rows"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(parts: Iterable[object], most: int = 6, joint: str = "and") -> str:
    """Join parts as in "a, b and c"; those past `most` are counted."""
    shown = [str(part) for part in parts]
    if len(shown) > most:
        shown = [*shown[:most], f"{len(shown) - most:,} more"]
    return f"{', '.join(shown[:-1])} {joint} {shown[-1]}" if len(shown) > 1 else "".join(shown)


def quoted(text: object, most: int = 60) -> str:
    """A user's text in quotes, on one line, cut short if it is long."""
    return '"' + short(str(text).replace("\n", " "), most) + '"'


def percent(share: float) -> str:
    """A share as a percentage that is never rounded to 0% or 100%."""
    margin = min(share, 1 - share) * 100
    if margin <= 0 or margin >= 9.95:
        return f"{share:.0%}"
    return f"{share:.{max(1, -math.floor(math.log10(margin)))}%}".replace(".0%", "%")


def score(value: float) -> str:
    """A score out of 1 to two decimals, or three where two would pass it off as perfect."""
    return f"{min(value, 0.999):.3f}" if 0.995 <= value < 1 else f"{round(value, 2) + 0.0:.2f}"


def rounded(value: float, digits: int = 3) -> str:
    """A measurement to `digits` significant digits; whole digits are never dropped."""
    if value == 0 or not 1e-5 <= abs(value) < 1e15:
        return f"{value:.{digits}g}"
    grouping = "," if abs(value) >= 10_000 else ""
    text = f"{value:{grouping}.{max(0, digits - 1 - math.floor(math.log10(abs(value))))}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def exact(value: float) -> str:
    """A number with every digit that it has; only those from 10,000 are grouped, to spare years."""
    plain = (
        int(value) if isinstance(value, int) or (value == int(value) and abs(value) < 1e15) else float(value)
    )
    return f"{plain:,}" if abs(value) >= 10_000 else str(plain)


def printable(text: str) -> str:
    """Text with control characters spelled out, so that a user's data cannot steer a terminal."""
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def short(text: str, most: int) -> str:
    """Text cut to `most` characters."""
    return text if len(text) <= most else text[: most - 1] + "…"


def figure(value: object, digits: int = 4) -> str:
    """A statistic in a table or on an axis: a rounded number, a date to the second, or nothing."""
    if isinstance(value, float):
        return rounded(value, digits) if value != int(value) or abs(value) >= 1e15 else exact(value)
    if isinstance(value, datetime | time):
        return str(value.replace(microsecond=0))
    return "" if value is None else exact(value) if type(value) is int else str(value)


def aligned(names: Sequence[str], rows: Iterable[Sequence[str]], numbers: Container[int] = ()) -> list[str]:
    """The lines of a table, safe to print. The columns at the positions `numbers` are aligned right."""
    from rich.cells import cell_len

    def padded(cell: str, position: int) -> str:
        gap = " " * (widths[position] - cell_len(cell))
        return gap + cell if position in numbers else cell + gap

    lines = [[printable(cell) for cell in row] for row in (names, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    return ["  ".join(map(padded, line, range(len(line)))).rstrip() for line in lines]
