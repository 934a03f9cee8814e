"""Whether a column of text holds dates or times, and in which order of day and month."""

import polars as pl

from assay._runtime.words import quoted
from assay.data import dates
from assay.data.deliberation import Deliberation, is_small_share
from assay.data.parsing import Parsing, Storage


def as_moments(case: Deliberation) -> Parsing | None:
    """How to parse the cells as dates or times, if that is what they are."""
    glance = case.survey.glance
    if not case.forced and not _glimpses_dates(glance):
        return None
    values = case.survey.values
    if not case.forced and _are_seasons(values["cell"]):
        return None
    spellings = dates.formats_in(values["cell"]) if values.height else []
    formats = _ordered(case, spellings) if spellings else None
    if formats is None:
        return None
    moments = dates.parse_moments(values["cell"], formats)
    bad, good = values.filter(moments.is_null()), values.filter(moments.is_not_null())
    if good.is_empty() or not (case.forced or bad.is_empty() or is_small_share(bad, good)):
        return None
    storage: Storage = "date" if (moments == moments.dt.truncate("1d")).all() else "datetime"
    _tell_formats(case, formats, spellings)
    dated = any("%Y" in spelling or "%y" in spelling for spelling in formats)
    return Parsing(storage if dated else "time", case.value_markers(), formats=formats)


def _ordered(case: Deliberation, spellings: list[str]) -> tuple[str, ...] | None:
    """The formats with day and month in the order that the cells, or the user, settle."""
    if case.hints.day_first is not None or not any("{a}" in spelling for spelling in spellings):
        return dates.in_order(spellings, day_first=bool(case.hints.day_first))
    cells = case.survey.values["cell"]
    by_day, by_month = (dates.in_order(spellings, day_first=first) for first in (True, False))
    day, month = dates.parse_moments(cells, by_day), dates.parse_moments(cells, by_month)
    if _fits_year_first(cells, spellings, day.fill_null(month)):
        case.doubt(
            f"dates such as {quoted(cells.sort()[0])} may have the year first",
            "Write the years in full, or give --day-first.",
        )
        return None
    only_day = int((day.is_not_null() & month.is_null()).sum())
    only_month = int((month.is_not_null() & day.is_null()).sum())
    if only_day > 20 * only_month or day.equals(month):
        return by_day
    if only_month > 20 * only_day:
        return by_month
    if only_day:
        doubt = "some dates have the day first and some the month first"
    else:
        doubt = (
            f"dates such as {quoted(cells.filter(day != month).sort()[0])} fit both day-first and month-first"
        )
    case.doubt(doubt, "Give --day-first or --month-first.")
    return None


def _fits_year_first(cells: pl.Series, spellings: list[str], usual: pl.Series) -> bool:
    """Whether short dates all read as year, month and day too, and then lie far closer together."""
    if not all("%y" in spelling and "{a}" in spelling for spelling in spellings):
        return False
    formats = [spelling.replace("%y", "%d").format(a="%y", b="%m") for spelling in spellings]
    moments = dates.parse_moments(cells, formats)
    return (
        moments.count() >= usual.count() > 1
        and 4 * moments.dt.year().n_unique() <= usual.dt.year().n_unique() + 1
    )


def _are_seasons(cells: pl.Series) -> bool:
    """Whether each cell, like 2008-09, names two years running."""
    if not cells.str.contains("^[0-9]{4}[-/][0-9]{2}$").all():
        return False
    return bool(((cells.str.head(4).cast(pl.Int64) + 1) % 100 == cells.str.tail(2).cast(pl.Int64)).all())


def _tell_formats(case: Deliberation, formats: tuple[str, ...], spellings: list[str]) -> None:
    for spelling, settled in zip(spellings, formats, strict=True):
        if "{a}" in spelling:
            case.changed(
                f"Read the dates in {{columns}} as {'day' if settled.startswith('%d') else 'month'}-first."
            )
        if "%y" in spelling:
            case.changed("Read two-digit years in {columns} as 1970 to 2069.")
        if "%#z" in spelling:
            case.changed("Converted the times in {columns} to UTC.")


def _glimpses_dates(glance: pl.Series) -> bool:
    few = glance.gather_every(len(glance) // 20 + 1)
    if not few.str.contains("[0-9].*[0-9]").any():
        return False
    return sum(dates.format_of(cell) is not None for cell in dates.tidy(few)) * 2 >= len(few)
