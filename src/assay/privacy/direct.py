"""Whether a column names people outright. Its values decide, unless its heading speaks of things."""

import re
import unicodedata

import polars as pl

from assay.data import Column, Kind
from assay.data.parsing import as_text
from assay.prepare.duplicates.headings import HEADINGS, Role
from assay.privacy import headings, shapes
from assay.privacy.vocabulary import GIVEN_NAMES, HONORIFICS, SURNAMES

CONTENTS = {
    shapes.NAME: "names",
    shapes.EMAIL: "e-mail addresses",
    shapes.PHONE: "telephone numbers or the like",
    shapes.CARD: "card numbers",
    shapes.OFFICIAL: "official or account numbers",
    shapes.ADDRESS: "street addresses",
    shapes.IP: "IP addresses",
}
_SAMPLE, _MANY, _LEAST_NUMBER = 400, 10, 100_000
_OF_THINGS = {"isbn", "doi", "ean", "upc", "gtin", "barcode", "vat", "social", "duns"}
_NUMBER_HEADINGS = {
    shapes.PHONE: set(HEADINGS[Role.PHONE].split()),
    shapes.OFFICIAL: {*HEADINGS[Role.CODE].split(), "security", "licence", "license", "mrn"} - _OF_THINGS,
    shapes.CARD: {"card", "cc", "pan"},
}
_NAME_PARTS = {"first", "given", "last", "family", "middle", "maiden", "full", "sur", "user", "nick"}
_PERSONS = {"name", "nom", "nombre", "nome", "naam", "customer", "client", "patient", "employee", "person"}
_STREET = (
    r"(?i)^[0-9]+[a-z]?,? .*\b(street|st|road|rd|avenue|ave|lane|ln|drive|dr|boulevard|blvd|way|court|ct"
    r"|place|close|terrace|crescent|rue|apt|suite)\b|(stra(ss|ß)e|str\.|weg|platz|gasse|allee|straat) [0-9]"
    r"|^(calle|avenida|via|rua|ul\.) .* [0-9]"
)
_PARTICLES = {
    "de",
    "del",
    "della",
    "di",
    "da",
    "das",
    "do",
    "dos",
    "du",
    "la",
    "le",
    "van",
    "von",
    "der",
    "den",
    "bin",
}
_WORD = re.compile(r"[a-z][a-z'-]*")


def direct_kind(column: Column, values: pl.Series) -> str | None:
    """Which of `CONTENTS` a column holds, judged on a few evenly spread cells; None if it holds none."""
    if column.parsing.storage not in ("string", "integer", "float") or not values.count():
        return None
    if _too_small(column, values):
        return None
    filled = values.drop_nulls()
    sample, words = filled.gather_every(len(filled) // _SAMPLE + 1), headings.words_in(column.name)
    if sample.dtype.is_numeric():
        if (
            words & headings.FIGURES
            or 2 * (sample >= _LEAST_NUMBER).sum() < len(sample)
            or (sample != sample.floor()).any()
        ):
            return None
        return _by_heading(as_text(sample), words) or _of_numbers(as_text(sample))
    sample = sample.cast(pl.String)
    if words & headings.FIGURES or (words & headings.PLACES and not words & _NUMBER_HEADINGS[shapes.PHONE]):
        kind = _by_shape(sample)
        return kind if kind in (shapes.EMAIL, shapes.ADDRESS) else _of_words(column, sample, words)
    return _by_shape(sample) or _by_heading(sample, words) or _of_words(column, sample, words)


def _too_small(column: Column, values: pl.Series) -> bool:
    """A quick answer for most columns of a wide table."""
    if values.dtype.is_numeric():
        return bool(values.max() < _LEAST_NUMBER)  # type: ignore[operator]
    return column.categorical and all(len(str(level)) < 3 for level in column.levels)


def _mostly(sample: pl.Series, hits: pl.Series) -> bool:
    """Whether half the cells are hits; or most of the different ones, beside a filler such as "none"."""
    different = sample.filter(hits).n_unique()
    return 2 * hits.sum() >= len(sample) or different >= max(_MANY, 0.6 * sample.n_unique())


def _by_shape(sample: pl.Series) -> str | None:
    if (spans := shapes.shaped_spans(sample)).is_empty():
        return None
    kind = str(spans["kind"].mode().sort()[0])
    lengths = spans.filter(kind=kind).group_by("row").agg(pl.col("text").str.len_chars().sum())
    whole = lengths["row"].filter(2 * lengths["text"] >= sample.gather(lengths["row"]).str.len_chars())
    hits = pl.int_range(len(sample), dtype=pl.UInt32, eager=True).is_in(whole.implode())
    return kind if _mostly(sample, hits) else None


def _by_heading(sample: pl.Series, words: set[str]) -> str | None:
    """Numbers of no known shape, if the heading says what they are and they are long enough to be that."""
    for kind, hints in _NUMBER_HEADINGS.items():
        if words & hints:
            digits = sample.str.count_matches("[0-9]")
            fewest = {shapes.PHONE: 7, shapes.OFFICIAL: 6, shapes.CARD: 12}[kind]
            # Amounts come in many lengths.
            usual = (digits - digits.filter(digits > 0).median()).abs() <= (3 if kind == shapes.PHONE else 0)
            if _mostly(sample, ((digits >= fewest) & usual).fill_null(False)):
                return kind
    return None


def _of_numbers(sample: pl.Series) -> str | None:
    """Whole numbers that amounts and timestamps are too unlikely to be."""
    different = sample.unique()

    def share(pattern: str) -> float:
        return float(different.str.contains(pattern).sum()) / len(different)

    if len(different) < 3 or share("000$") > 0.3:
        return None
    if share("^[1-6][0-9]{11}([0-9]{2,7})?$|^4[0-9]{12}$") > 0.8 and sum(
        map(shapes.passes_luhn, different.filter(different.str.contains("^[0-9]+$")))
    ) > 0.7 * len(different):
        return shapes.CARD
    moments = share("^(1[0-9]{9}|(19|20)[0-9]{2}[01][0-9][0-3][0-9]+)$") > 0.8
    north_american = share(f"^{shapes.NORTH_AMERICAN}$") > 0.95 and len(different) >= _MANY
    # Indian mobile numbers, or those that begin with one country's code.
    start = different.str.head(2).mode().sort()[0]
    one_length = any(
        share(f"^{form}$") > 0.95 for form in ("[6-9][0-9]{9}", f"{start}[0-9]{{9}}", f"{start}[0-9]{{10}}")
    )
    return (
        shapes.PHONE if not moments and (north_american or (one_length and len(different) >= _MANY)) else None
    )


def _of_words(column: Column, sample: pl.Series, words: set[str]) -> str | None:
    different = sample.unique()
    varied = len(different) > _MANY or 2 * len(different) > len(sample)
    addressed = bool(words.intersection(HEADINGS[Role.ADDRESS].split()))
    numbered = not words & (headings.FIGURES | headings.PLACES)
    if len(different) < 2 or (headings.names_things(words) and not (addressed and numbered)):
        return None
    if varied and numbered and sample.str.contains("[0-9]").any():
        if _mostly(sample, sample.str.contains("[0-9].* |[ ].*[0-9]" if addressed else _STREET)):
            return shapes.ADDRESS
        if sample.str.contains(r"^[+(]?([0-9][ ()./-]{0,2}){7,15}$").mean() > 0.8 and _dialled(sample):  # type: ignore[operator]
            return shapes.PHONE
    named = bool(words & headings.NAMES or ("name" in words and words & _NAME_PARTS))
    if named and varied:
        return shapes.NAME
    known = sum(map(_is_name, different))
    if named or (words and words <= _PERSONS):
        apart = words == {"name"} and column.kind in (Kind.IDENTIFIER, Kind.TEXT)
        return shapes.NAME if apart or known >= max(1, 0.1 * len(different)) else None
    # Among a few single words, such as towns or scents, some are given names by chance.
    single = 2 * different.str.contains(" ").sum() < len(different)
    least = max(2 + (len(different) > 3), 0.25 * len(different), single * min(5, 0.6 * len(different)))
    return shapes.NAME if known >= least else None


def _dialled(sample: pl.Series) -> bool:
    """Whether groups of digits are spaced as telephone numbers are, and dates and amounts are not."""
    spaced = r"^[+(]|^[0-9]{3}-[0-9]{4}$|^0[0-9]+[ /-][0-9 -]{5,}$|^[0-9]{3,5} [0-9]{4,7}$|^([0-9]{2} ){3}"
    dated = r"^[0-9]{1,4}[./-][0-9]{1,2}[./-][0-9]{2,4}$"
    return bool((sample.str.contains(spaced) & ~sample.str.contains(dated)).sum() > 0.6 * len(sample))


def _is_name(cell: str) -> bool:
    """Whether a few words hold a given name, a surname or a title, where a name would have it."""
    if len(cell) > 90 or any(letter.isdigit() for letter in cell):
        return False
    plain = unicodedata.normalize("NFKD", cell.casefold()).encode("ascii", "ignore").decode()
    surname, comma, rest = plain.partition(",")
    words = _WORD.findall(f"{rest} {surname}" if comma else plain)
    # A sentence has small words among its capitalised ones, as a species has, and a name has none.
    small = not cell.islower() and any(
        word.islower() and word.isalpha() and word not in _PARTICLES for word in cell.split()
    )
    if not words or small or (len(words) > 3 and cell.islower()):
        return False
    titled = len(words) > 1 and words[0] in HONORIFICS
    return titled or words[0] in GIVEN_NAMES or not SURNAMES.isdisjoint(words[1:] or words)
