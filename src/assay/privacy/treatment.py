"""What becomes of each column of a table that is to be released, short of generalising it."""

from collections.abc import Iterator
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
from assay.privacy.identifiers import ID, TEXT, Identifier, full_names, without_identifiers
from assay.privacy.pseudonyms import pseudonyms

_PERSONAL = (shapes.EMAIL, shapes.PHONE, shapes.CARD, shapes.OFFICIAL)
_FEWEST_PEOPLE, _MOST_ALONE = 20, 0.9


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
        full_names(table, {name: one.kind for name, one in found.items()}),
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


def person_column(table: Table, found: dict[str, Identifier], k: int) -> str | None:
    """Of the ids that repeat, the one with most values: several rows of one person are no crowd."""
    return max(_repeating(table, found, k), default=(0, None))[1]


def _repeating(table: Table, found: dict[str, Identifier], k: int) -> Iterator[tuple[int, str]]:
    for name, one in found.items():
        values = table.frame[name].drop_nulls()
        people = values.n_unique()
        named = one.kind == shapes.NAME and values.head(100).cast(pl.String).str.contains(" ").all()
        personal = named or one.kind in _PERSONAL or (one.kind == ID and suggests_identifier(name))
        if personal and max(_FEWEST_PEOPLE, 2 * k) <= people <= _MOST_ALONE * len(values):
            yield people, name
