"""What becomes of each column of a table that is to be released, short of generalising it."""

from dataclasses import dataclass
from itertools import combinations

import polars as pl

from assay._runtime.errors import AssayError
from assay._runtime.words import listed, quoted
from assay.data.names import suggests_identifier
from assay.data.notes import option
from assay.data.table import Table
from assay.privacy import shapes
from assay.privacy.anonymized import Action
from assay.privacy.counting import folded_codes, settles
from assay.privacy.headings import looks_knowable
from assay.privacy.identifiers import ID, TEXT, TWIN, Identifier, are_codes, known_cells, without_identifiers
from assay.privacy.pseudonyms import pseudonyms
from assay.privacy.relatives import Relative

_PERSONAL = (shapes.EMAIL, shapes.PHONE, shapes.CARD, shapes.OFFICIAL, TWIN)
_FEWEST_PEOPLE = 20


@dataclass(frozen=True)
class Roles:
    """The columns that the user named, for each purpose."""

    quasi: list[str]
    sensitive: list[str]
    pseudonymised: list[str]
    ignored: list[str]
    kept: list[str]

    def check(self, found: dict[str, Identifier]) -> None:
        """Refuse a column with two fates, and a direct identifier that would stay unasked."""
        named = {"a quasi-identifier": self.quasi, "sensitive": self.sensitive}
        named |= {"pseudonymised": self.pseudonymised, "ignored": self.ignored, "kept": self.kept}
        for (first, some), (second, others) in combinations(named.items(), 2):
            compatible = second == "kept" and first in ("a quasi-identifier", "sensitive")
            if not compatible and (both := set(some) & set(others)):
                raise AssayError(f"{quoted(min(both))} cannot be both {first} and {second}.")
        for name in (*self.quasi, *self.sensitive):
            if name in found and found[name].kind not in (ID, TEXT) and name not in self.kept:
                raise AssayError(
                    f"{found[name].text} A list of them would still name people. Leave it unnamed, "
                    f"and it is removed; if it holds something else, add {option('--keep', name)}."
                )


def treated(
    table: Table, roles: Roles, found: dict[str, Identifier], key: bytes
) -> tuple[pl.DataFrame, list[Action]]:
    """The table with identifiers removed, replaced or masked."""
    names, columns, actions = (
        known_cells(table, {name: one.kind for name, one in found.items()}),
        [],
        list[Action](),
    )
    spared = {*roles.quasi, *roles.sensitive, *roles.kept}
    for values in table.with_unread_cells():
        name, whole = values.name, found.get(values.name)
        if name in roles.pseudonymised:
            columns.append(pseudonyms(values, key))
            actions.append(Action(name, "pseudonymised", f"Replaced {quoted(name)} with keyed pseudonyms."))
        elif name in roles.ignored or (whole and name not in spared):
            why = f": it holds {whole.contents}" if whole else ", as asked"
            actions.append(Action(name, "removed", f"Removed {quoted(name)}{why}."))
        elif whole and whole.kind not in (ID, TEXT):
            columns.append(values)
        else:
            safe, inside = without_identifiers(values, names)
            columns.append(safe)
            text = f"Masked {listed(one.contents for one in inside)} of {quoted(name)}."
            actions += [Action(name, "masked", text)] * bool(inside)
    # An enum would carry the labels of rows that are not in the table.
    return pl.DataFrame([one.cast(pl.String) if one.dtype == pl.Enum else one for one in columns]), actions


def keys_among(table: Table, kin: list[Relative], quasi: list[str]) -> dict[str, str]:
    """The labels and codes that settle a quasi-identifier, with it. Each may be a repeated person's."""

    def is_key(name: str) -> bool:
        values = table.frame[name].drop_nulls().unique().sort()
        if values.dtype.is_integer():
            return len(values) > _FEWEST_PEOPLE and are_codes(values.shuffle(0))
        return table.schema[name].parsing.storage == "string"

    finer = (one for one in reversed(kin) if not one.broader and one.column not in quasi)
    return {one.column: one.of for one in finer if not looks_knowable(one.column) and is_key(one.column)}


def person_column(
    table: Table, found: dict[str, Identifier], keys: list[str], quasi: list[str], k: int
) -> str | None:
    """Of the ids that repeat, the one with most values: several rows of one person are no crowd."""
    counts = {}
    for name in [*(name for name in found if found[name].kind != TEXT and name not in quasi), *keys]:
        values = table.frame[name].drop_nulls()
        if (people := values.n_unique()) == len(values):
            continue
        many = name in found and people >= max(_FEWEST_PEOPLE, 2 * k) and _is_personal(found[name], values)
        if many or _settles_all(table, name, quasi, name in found):
            counts[name] = people
    return max(counts, key=counts.__getitem__, default=None)


def _is_personal(found: Identifier, values: pl.Series) -> bool:
    named = found.kind == shapes.NAME and bool(values.head(100).cast(pl.String).str.contains(" ").all())
    return named or found.kind in _PERSONAL or (found.kind == ID and suggests_identifier(found.column))


def _settles_all(table: Table, name: str, quasi: list[str], identifies: bool) -> bool:
    """Whether a column's rows agree as a person's do. A shop settles a region, so one column shows little."""
    codes = folded_codes(table.frame[name])
    settled = sum(settles(codes, folded_codes(table.frame[one])) for one in quasi)
    return settled >= max(2 - identifies, len(quasi) - 1)
