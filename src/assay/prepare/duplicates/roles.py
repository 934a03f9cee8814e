"""What each column says about who or what a row is. Decided from names, counts and a few cells."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import polars as pl

from assay.data.column import Column, Kind
from assay.data.names import suggests_identifier, suggests_numbering, words_of

_SAMPLE = 200


class Role(StrEnum):
    """The part that a column plays in telling one entity from another."""

    NAME = "name"
    GIVEN = "given name"
    SURNAME = "surname"
    BIRTH = "birth date"
    CODE = "official number"
    ID = "id"
    EMAIL = "email"
    PHONE = "phone"
    ADDRESS = "address"
    REGION = "region"
    AGE = "age"
    TRAIT = "trait"
    PRICE = "price"
    LABEL = "second name"
    DATE = "date"
    OTHER = "other"


NAMES = (Role.NAME, Role.GIVEN, Role.SURNAME)
KEYS = (Role.CODE, Role.ID, Role.EMAIL)
NUMBERING = {"id", "no", "nr", "num", "number", "ref"}
# The first entry with a word of the column's name decides.
_HEADINGS = {
    Role.EMAIL: "email mail",
    Role.PHONE: "phone telephone tel mobile cell fax telefon telefono",
    Role.BIRTH: "birth dob born birthday birthdate dateofbirth geburtsdatum naissance nacimiento",
    Role.CODE: "ssn soc social passport nhs nino vat ein tin duns isbn doi ean upc gtin barcode vin iban",
    Role.REGION: "city town suburb state county province region country zip zipcode postcode postal "
    "district plz ort stadt ville ciudad",
    Role.ADDRESS: "address addr street adresse strasse rue direccion calle",
    Role.GIVEN: "firstname givenname forename fname vorname prenom",
    Role.SURNAME: "surname lastname lname nachname apellido apellidos",
    Role.AGE: "age",
    Role.TRAIT: "sex gender size colour color suffix",
    Role.PRICE: "price cost preis prix precio",
}
_NAMING = (
    "name fullname nom nombre nome naam",
    "company organisation organization business firm firma vendor supplier customer client person "
    "contact patient employee member restaurant product",
    "title item",
    "description",
)
_PROSE = {
    "comment",
    "comments",
    "note",
    "notes",
    "remarks",
    "review",
    "text",
    "message",
    "reason",
    "feedback",
}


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

    @property
    def words(self) -> set[str]:
        """The words of the column's name."""
        return set(words_of(self.column.name))

    @property
    def variety(self) -> float:
        """Distinct values for each row."""
        return self.distinct / len(self.cells)

    def share(self, pattern: str) -> float:
        """The share of a few evenly spread cells that match. It is 0 unless they are varied text."""
        if self.column.parsing.storage != "string" or (self.distinct <= 5 and self.variety < 0.02):
            return 0.0
        sample = self.cells.gather_every(len(self.cells) // _SAMPLE + 1).drop_nulls().cast(pl.String)
        return float(sample.str.contains(pattern).sum()) / max(len(sample), 1)

    @property
    def wordy(self) -> bool:
        """Whether most cells have a word of letters."""
        return self.share(r"(^|\s)\p{L}{2}[\p{L}.,'’-]*(\s|$)") > 0.6


def assign_roles(columns: Sequence[Census]) -> dict[str, Role]:
    """The role of each column that is worth comparing. Row ids and constants get none."""
    roles = {one.column.name: role for one in columns if one.distinct and (role := role_of(one))}
    free = [one for one in columns if roles.get(one.column.name) == Role.OTHER]
    named = sorted(filter(_is_named, free), key=_naming_rank)
    roles |= {one.column.name: Role.LABEL for one in named}
    if Role.GIVEN in roles.values() and Role.SURNAME in roles.values():
        return roles
    if named:
        # Beside a surname, a plain "name" is the given name.
        return roles | {named[0].column.name: Role.GIVEN if Role.SURNAME in roles.values() else Role.NAME}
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
    for role, headings in _HEADINGS.items():
        if words.intersection(headings.split()) and _fits(role, one):
            return role
    if one.column.kind == Kind.DATETIME:
        return Role.BIRTH if _spans_lifetimes(one.cells) else Role.DATE
    if suggests_identifier(name) or suggests_numbering(name) or "sku" in words or _is_serial(one):
        return None if one.unique else Role.ID if one.distinct > one.cells.count() / 2 else Role.OTHER
    if one.share(r"^[+(]?(\d[ ()./-]{0,3}){9,15}(x\d+)?$") > 0.8 and one.share(r"\d[ ()/-]") > 0.5:
        return Role.PHONE
    return Role.ADDRESS if one.share(r"^\d+\w? \p{L}+ \p{L}|^\p{L}\D{5,} \d{1,3}\w?$") > 0.9 else Role.OTHER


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
    return next((rank for rank, words in enumerate(_NAMING) if one.words & set(words.split())), len(_NAMING))


def _is_named(one: Census) -> bool:
    varied = one.variety >= 0.1 or one.distinct > 200
    qualified = one.words & {"type", "category", "group", "status", "segment", "class", "job", "middle"}
    return _naming_rank(one) < len(_NAMING) and varied and not qualified and one.share(r"\p{L}{2}") > 0.6


def _names_by_values(free: Sequence[Census]) -> dict[str, Role]:
    """Where no heading is known: the first varied column of words, or the first two of single words."""
    varied = [
        one
        for one in free
        if (one.distinct > 200 or (one.variety >= 0.3 and one.distinct >= min(5, len(one.cells) - 1)))
        and one.cells.count() * 2 > len(one.cells)
        and not one.words & _PROSE
        and one.wordy
    ]
    if len(varied) > 1 and all(one.share(r"\s") < 0.3 for one in varied[:2]):
        return {varied[0].column.name: Role.GIVEN, varied[1].column.name: Role.SURNAME}
    return {one.column.name: Role.NAME for one in varied[:1] if one.variety >= 0.2}
