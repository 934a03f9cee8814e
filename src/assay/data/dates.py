"""Dates and times as people write them. Each spelling is reduced to a strptime format."""

import re
from collections.abc import Sequence

import polars as pl

_MOST_SPELLINGS = 24
_MONTH = (
    "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    "|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
# {a} and {b} are the day and the month, in an order that the whole column decides.
_DATES = [
    (r"\d{4}([-/.])\d\d?\1\d\d?", "%Y{0}%m{0}%d"),
    (r"\d\d?([-/.])\d\d?\1\d{4}", "{a}{0}{b}{0}%Y"),
    (r"\d\d?([-/])\d\d?\1\d\d", "{a}{0}{b}{0}%y"),
    (r"\d\d(\.)\d\d\.\d\d", "{a}{0}{b}{0}%y"),
    (rf"\d\d?([-/ ]?){_MONTH}\1\d{{4}}", "%d{0}%B{0}%Y"),
    (rf"\d\d?([-/ ]?){_MONTH}\1\d\d", "%d{0}%B{0}%y"),
    (rf"{_MONTH}([-/ ])\d\d?\1\d{{4}}", "%B{0}%d{0}%Y"),
    (rf"\d{{4}}([-/ ]){_MONTH}\1\d\d?", "%Y{0}%B{0}%d"),
    (r"\d{4}年\d\d?月\d\d?日", "%Y年%m月%d日"),
    (r"(?:19|20)\d\d[01]\d[0-3]\d", "%Y%m%d"),
    (r"(?:19|20)\d\d([-/])(?:0\d|1[012])", "%Y{0}%m"),
    (rf"{_MONTH}([- ])\d{{4}}", "%B{0}%Y"),
    (rf"{_MONTH}(-)\d\d", "%B{0}%y"),
]
_CLOCK = r"\d\d?:\d\d(?P<seconds>:\d\d(?P<part>\.\d+)?)?(?P<half> ?[ap]m)?(?P<zone> ?[+-]\d\d(?::?\d\d)?)?"
_SPLIT = re.compile(rf"(?P<day>.*?)(?:(?:^|(?P<joint>[ T]))(?P<clock>{_CLOCK}))?", re.IGNORECASE | re.ASCII)
_TIDY = r"^[0-9/.-]*[0-9](?:[ T][0-9:.]+)?$"


def tidy(text: pl.Series) -> pl.Series:
    """Cells without weekdays, commas, ordinal endings and the other parts that say nothing."""
    if text.str.contains(_TIDY).all():
        return text
    return (
        text.str.replace(r"(?i)^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+", "")
        .str.replace(r"(?i)([0-9])(?:st|nd|rd|th)\b(?: of)?", "${1}")
        .str.replace(r"(?i)\bsept\b", "Sep")
        .str.replace_all(r"([A-Za-z])\.|([0-9])\.(\s)", "${1}${2}${3}")
        .str.replace_all(r"[,\s]+", " ")
        .str.replace(r" ?(?:Z|UTC|GMT)$", "+00:00")
    )


def format_of(cell: str) -> str | None:
    """The format of one tidied cell, with {a} and {b} where day and month could be swapped."""
    parts = _SPLIT.fullmatch(cell) if len(cell) < 50 else None
    if parts is None:
        return None
    clock = (parts["joint"] or "") + _clock_format(parts) if parts["clock"] else ""
    if not parts["day"]:
        return clock or None
    for pattern, template in _DATES:
        if found := re.fullmatch(pattern, parts["day"], re.IGNORECASE | re.ASCII):
            return template.format(*found.groups(), a="{a}", b="{b}") + clock
    return None


def formats_in(text: pl.Series) -> list[str]:
    """The formats that the cells are written in, commonest first."""
    cells = tidy(text).to_frame("cell")
    shape = pl.col("cell").str.replace_many(list("012345678"), ["9"] * 9).str.replace_all("[A-Za-z]{3,}", "a")
    examples = cells.group_by(shape.alias("shape")).agg(pl.len(), pl.col("cell").bottom_k(5))
    common = examples.sort("len", "shape", descending=True).head(_MOST_SPELLINGS)["cell"]
    formats = (format_of(cell) for examples in common.to_list() for cell in examples)
    return list(dict.fromkeys(found for found in formats if found))


def in_order(formats: Sequence[str], *, day_first: bool) -> tuple[str, ...]:
    """`formats` with the order of day and month settled."""
    first, second = ("%d", "%m") if day_first else ("%m", "%d")
    return tuple(template.format(a=first, b=second) for template in formats)


def parse_moments(text: pl.Series, formats: Sequence[str]) -> pl.Series:
    """Cells as date-times, by the first format that fits. Times with an offset become UTC."""
    cells = tidy(text)
    moments = pl.repeat(None, len(text), dtype=pl.Datetime("us"), eager=True)
    # A %Y would also take the 24 of 1/2/24, so two-digit years go first.
    for spelling in sorted(formats, key=lambda spelling: "%y" not in spelling):
        moments = moments.zip_with(moments.is_not_null(), _parse(cells, spelling))
    return moments


def _parse(cells: pl.Series, spelling: str) -> pl.Series:
    if "%Y" in spelling:
        cells = cells.set(
            ~cells.str.contains("^[0-9]{4}" if spelling.startswith("%Y") else "[0-9]{4}").fill_null(True),
            None,
        )
    if "%d" not in spelling:
        prefix, layout = ("1 ", "%d ") if "%y" in spelling.lower() else ("1970-01-01 ", "%Y-%m-%d ")
        cells, spelling = prefix + cells, layout + spelling
    parsed = cells.str.to_datetime(spelling, time_unit="us", strict=False)
    return parsed.dt.replace_time_zone(None)


def _clock_format(parts: re.Match[str]) -> str:
    spelling = ("%I:%M" if parts["half"] else "%H:%M") + (
        ":%S%.f" if parts["part"] else ":%S" if parts["seconds"] else ""
    )
    for name, code in (("half", "%p"), ("zone", "%#z")):
        if parts[name]:
            spelling += " " * parts[name].startswith(" ") + code
    return spelling
