"""Numbers as people write them: grouped digits, decimal commas, signs of currency and percent."""

import polars as pl

_UNIT = r"(?:(?:US|R|A|C|NZ|HK)?\p{Sc}|%|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|CNY|SEK|NOK|DKK|PLN|kr\.?|zł|Kč)"
_GAP = r"[\s'’]"
_EXPONENT = r"(?:[eE][+-]?[0-9]+)?"
_OTHER = {".": ",", ",": "."}
_EITHER_WAY = r"^[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}$"


def bare(text: pl.Series) -> pl.Series:
    """Cells without their unit, and with any way of writing a negative turned into a leading minus."""
    return (
        text.str.replace_many(list("０１２３４５６７８９．，％－−–"), list("0123456789.,%---"))
        .str.replace(rf"\s*{_UNIT}\s*([^0-9]*)$|^([(+-]?)\s*{_UNIT}\s*", "${1}${2}")
        .str.replace(r"^\((.+)\)$|^([0-9.,]{2,})-$", "-${1}${2}")
    )


def units(text: pl.Series) -> list[str]:
    """The currency and percent signs among cells that are numbers."""
    return sorted(text.str.extract(f"({_UNIT})").drop_nulls().unique())


def fits(digits: pl.Series, decimal: str) -> pl.Series:
    """Which `bare` cells are numbers when `decimal` is the decimal mark."""
    group = f"(?:[{_OTHER[decimal]}]|{_GAP})"
    # Groups of two before the last are the Indian style.
    indian = "|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}" * (decimal == ".")
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}})+{indian})"
    number = rf"(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+){_EXPONENT}"
    return digits.str.contains(rf"^[+-]?(?:{number}|(?i:inf|infinity)|∞)$")


def reads_either_way(digits: pl.Series) -> pl.Series:
    """Which `bare` cells, like 1,234, hold a mark that could be decimal or could group thousands."""
    return digits.str.contains(_EITHER_WAY)


def parse_numbers(text: pl.Series, decimal: str, *, whole: bool) -> pl.Series:
    """Cells as Int64 if `whole` and all allow it, else as Float64. Other cells become missing."""
    digits = bare(text)
    plain = (
        digits.set(~fits(digits, decimal).fill_null(True), None)
        .str.replace_all(f"[{_OTHER[decimal]}]|{_GAP}", "")
        .str.replace(",", ".", literal=True)
        .str.replace("∞", "inf", literal=True)
    )
    floats = plain.cast(pl.Float64, strict=False)
    if whole:
        integers = plain.str.strip_suffix(".0").cast(pl.Int64, strict=False)
        if integers.count() == floats.is_finite().sum():
            return integers
    return floats


def may_be_codes(text: pl.Series) -> bool:
    """Whether some cell, like 007 or +4930123456, would lose part of itself as a number."""
    marked = text.filter(text < "1")
    return bool(marked.str.contains(r"^0[0-9]|^\+[0-9]{8}").any())
