"""What a heading says about a column of a table of people."""

import re

from assay.prepare.duplicates.headings import HEADINGS, Role, heading_words


def _words(*lists: str) -> frozenset[str]:
    return frozenset(" ".join(lists).split())


PLACES = _words(HEADINGS[Role.REGION], "commune cp город индекс 郵便番号 邮编 城市")
KNOWABLE = PLACES | _words(
    HEADINGS[Role.AGE],
    HEADINGS[Role.BIRTH],
    """sex gender geschlecht sexe sexo sesso geslacht race ethnicity ethnic nationality
    citizenship marital occupation job profession employer education yob latitude
    longitude lat lon lng neighborhood neighbourhood alter beruf metier profesion
    возраст пол рождения профессия 年齢 年龄 性別 性别 生年月日 出生日期 職業 职业""",
)
NAMES = _words(
    HEADINGS[Role.GIVEN], HEADINGS[Role.SURNAME], "fullname username фио фамилия имя отчество 氏名 姓名"
)
# A column under one of these holds amounts or codes of things, whatever they look like.
FIGURES = _words(
    HEADINGS[Role.PRICE],
    """amount total revenue sales income salary fee fees benefits balance budget cap count counts size
    bytes volume population gdp minutes usage sku upc ean gtin isbn barcode part model version type
    tract fips geoid""",
)
_THINGS = (
    FIGURES
    | PLACES
    | _words(
        """brand make product item category company supplier vendor manufacturer store shop branch site
        station school university hospital airport hotel team club location destination origin species
        genus variety breed plant color colour scent flavor flavour drink dish job occupation profession
        role title department marke produkt firma filiale beruf marque produit metier marca producto
        empresa profesion"""
    )
)
_PEOPLE = _words(
    """manager owner rep representative agent contact person customer client patient employee staff
    author member user holder lead leader head director teacher student doctor player by"""
)


def words_in(heading: str) -> set[str]:
    """The words of a heading in any script, with initials joined, as in "D.O.B."."""
    joined = re.sub(r"\b(\w)\.(?=\w\b)", r"\1", heading)
    return heading_words(joined) | set(re.findall(r"[^\W\d_a-zÀ-ž]+", joined.lower()))


def looks_knowable(heading: str) -> bool:
    """Whether a heading names something that a stranger could look up, such as an age or a postcode."""
    return bool(words_in(heading) & KNOWABLE)


def names_things(words: set[str]) -> bool:
    """Whether a heading's words speak of things, as "store" does and "store manager" does not."""
    return bool(words & _THINGS) and not words & (_PEOPLE | NAMES)
