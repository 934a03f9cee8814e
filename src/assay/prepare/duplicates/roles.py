"""What each column says about who or what a row is. Decided from names, counts and a few cells."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from assay._runtime.lazy import lazy
from assay.data.column import Column, Kind
from assay.data.names import suggests_identifier, suggests_numbering
from assay.prepare.duplicates.headings import HEADINGS, NAMES, NAMING, NUMBERING, PROSE, Role, heading_words
from assay.prepare.duplicates.vocabulary import FAMILY_OF

_SAMPLE = 200
_STREET = (
    r"(?i)^\d+\w? \p{L}+ \p{L}|^\p{L}\D{5,} \d{1,3}\w?$"
    r"|(stra(ss|ß)e|str\.|weg|platz|gasse|allee|ring|straat|\b(rue|calle|avenida|via|rua|ulica|ul)\b)\D* \d"
)


@dataclass(frozen=True, eq=False)
class Census:
    """A column with its counts. `unique` is whether no value repeats within a file."""

    column: Column
    cells: pl.Series
    distinct: int
    unique: bool

    @classmethod
    def of(cls, column: Column, cells: pl.Series) -> "Census":
        """Count a column's values."""
        distinct = cells.drop_nulls().n_unique()
        return cls(column, cells, distinct, distinct == cells.count())

    @lazy
    def words(self) -> set[str]:
        """The words of the column's name."""
        return heading_words(self.column.name)

    @property
    def variety(self) -> float:
        """Distinct values for each row."""
        return self.distinct / len(self.cells)

    def share(self, pattern: str) -> float:
        """The share of a few evenly spread cells that match. It is 0 unless they are varied text."""
        if self.column.parsing.storage != "string" or (self.distinct <= 5 and self.variety < 0.02):
            return 0.0
        return float(self.sample.str.contains(pattern).sum()) / max(len(self.sample), 1)

    @lazy
    def sample(self) -> pl.Series:
        """A few evenly spread cells, as text."""
        return self.cells.gather_every(len(self.cells) // _SAMPLE + 1).drop_nulls().cast(pl.String)

    @property
    def wordy(self) -> bool:
        """Whether most cells have a word of letters."""
        return self.share(r"(^|\s)\p{L}{2}[\p{L}.,'’-]*(\s|$)") > 0.6


def assign_roles(columns: Sequence[Census]) -> dict[str, Role]:
    """The role of each column that is worth comparing. Row ids and constants get none."""
    roles = {one.column.name: role for one in columns if one.distinct and (role := role_of(one))}
    if Role.ADDRESS in roles.values():
        roles |= {one.column.name: Role.REGION for one in columns if _is_postcode(one, roles)}
    free = [one for one in columns if roles.get(one.column.name) == Role.OTHER]
    named = sorted(filter(_is_named, free), key=_naming_rank)
    roles |= {one.column.name: Role.LABEL for one in named}
    if Role.GIVEN in roles.values() and Role.SURNAME in roles.values():
        return roles
    if named:
        return roles | {named[0].column.name: _part_of_name(named[0], set(roles.values()))}
    return roles if set(roles.values()) & set(NAMES) else roles | _names_by_values(free)


def role_of(one: Census) -> Role | None:
    """The role that a column has whatever the others are."""
    name, words = one.column.name, one.words
    if one.share(r"^\S+@\S+\.\S+$") > 0.6:
        return Role.EMAIL
    if words <= {"first", "given", "last", "family", "name"} or "name" in words:
        for role, marks in ((Role.GIVEN, {"first", "given"}), (Role.SURNAME, {"last", "family"})):
            if words & marks and one.wordy:
                return role
    if words & NUMBERING and words & {"tax", "national", "licence", "license", "registration"}:
        return Role.CODE
    if words == {"year"}:
        return Role.TRAIT
    for role, headings in HEADINGS.items():
        if words.intersection(headings.split()) and _fits(role, one):
            return role
    if one.column.kind == Kind.DATETIME:
        return Role.BIRTH if _spans_lifetimes(one.cells) else Role.DATE
    if suggests_identifier(name) or suggests_numbering(name) or "sku" in words or _is_serial(one):
        return None if one.unique else Role.ID if one.distinct > one.cells.count() / 2 else Role.OTHER
    if one.share(r"^[+(]?(\d[ ()./-]{0,3}){9,15}(x\d+)?$") > 0.8 and one.share(r"\d[ ()/-]") > 0.5:
        return Role.PHONE
    return Role.ADDRESS if _naming_rank(one) == len(NAMING) and one.share(_STREET) > 0.8 else Role.OTHER


def _part_of_name(one: Census, others: set[Role]) -> Role:
    """A plain "name" is the given name beside a surname, and the surname beside a given name."""
    if Role.SURNAME in others:
        return Role.GIVEN
    return Role.SURNAME if Role.GIVEN in others and one.share(r"\s") < 0.3 else Role.NAME


def _is_postcode(one: Census, roles: dict[str, Role]) -> bool:
    """Beside an address, a short code that only looks like an id is no key: a household may share it."""
    name = one.column.name
    if roles.get(name) != Role.ID or suggests_identifier(name) or suggests_numbering(name):
        return False
    return bool(one.sample.str.contains(r"^\d{3,6}$").all())


def _fits(role: Role, one: Census) -> bool:
    """Whether the values bear a heading out: "phone_service" holds yes and no, not telephone numbers."""
    if role in (Role.EMAIL, Role.PHONE, Role.CODE, Role.BIRTH):
        digits = one.column.parsing.storage != "string" or one.share(r"[\d@]") > 0.5
        measured = one.cells.dtype.is_float() and (one.cells.head(_SAMPLE) % 1 > 0).any()
        return digits and not measured and one.distinct >= min(0.1 * one.cells.count(), 50)
    return one.wordy if role in NAMES else True


def _is_serial(one: Census) -> bool:
    whole = one.cells.dtype.is_integer()
    return one.column.kind == Kind.IDENTIFIER and (whole or one.share(r"^[A-Za-z]{0,5}[-_]?\d+$") > 0.9)


def _spans_lifetimes(moments: pl.Series) -> bool:
    """Dates of birth are spread over decades, and dates of record seldom are."""
    if moments.dtype != pl.Date:
        return False
    years = moments.gather_every(len(moments) // _SAMPLE + 1).dt.year()
    return (years.quantile(0.75) or 0) - (years.quantile(0.25) or 0) >= 18


def _naming_rank(one: Census) -> int:
    return next((rank for rank, words in enumerate(NAMING) if one.words & set(words.split())), len(NAMING))


def _is_named(one: Census) -> bool:
    varied = one.variety >= 0.1 or one.distinct > 200
    qualified = one.words & {"type", "category", "group", "status", "segment", "class", "job", "middle"}
    return _naming_rank(one) < len(NAMING) and varied and not qualified and one.share(r"\p{L}{2}") > 0.6


def _names_by_values(free: Sequence[Census]) -> dict[str, Role]:
    """Where no heading is known: the first varied column of words, or the first two of single words."""
    varied = [
        one
        for one in free
        if (one.distinct > 200 or (one.variety >= 0.3 and one.distinct >= min(5, len(one.cells) - 1)))
        and one.cells.count() * 2 > len(one.cells)
        and not one.words.intersection(PROSE.split())
        and one.wordy
    ]
    if len(varied) > 1 and all(one.share(r"\s") < 0.3 for one in varied[:2]):
        given, surname = sorted(varied[:2], key=_known_given_names, reverse=True)
        return {given.column.name: Role.GIVEN, surname.column.name: Role.SURNAME}
    return {one.column.name: Role.NAME for one in varied[:1] if one.variety >= 0.2}


def _known_given_names(one: Census) -> int:
    """How many of the sample are common given names. A few surnames are too, so a few count as none."""
    known = int(one.sample.str.to_lowercase().is_in(list(FAMILY_OF)).sum())
    return known if known >= 0.1 * len(one.sample) else 0
