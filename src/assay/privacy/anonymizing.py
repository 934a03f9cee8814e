"""`anonymize`: a copy of a table in which nobody stands out by the columns that others may know."""

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import polars as pl

from assay._runtime.arrays import Ints
from assay._runtime.errors import AssayError
from assay._runtime.parameters import check_count
from assay._runtime.words import counted, percent, quoted
from assay.data.notes import option
from assay.data.table import Table
from assay.io.sources import path_of
from assay.privacy.anonymized import Action, Anonymized
from assay.privacy.counting import folded_codes
from assay.privacy.exposure import columns_meant, is_identifying, people_table
from assay.privacy.generalising import Quasi, is_ordered
from assay.privacy.headings import looks_knowable
from assay.privacy.hierarchies import Paths, given_paths, paths_in, prefix_paths
from assay.privacy.identifiers import Identifier, identifying_columns
from assay.privacy.mondrian import Demand, partition
from assay.privacy.notices import reading_notes
from assay.privacy.pseudonyms import checked_key, new_key
from assay.privacy.relatives import Relative, relatives
from assay.privacy.treatment import Roles, keys_among, person_column, treated
from assay.privacy.verifying import Guarantee

Names = str | Iterable[str] | None
_TELLING = 0.1


def anonymize(
    source: Any,
    quasi: Names = None,
    k: int = 5,
    *,
    sensitive: Names = None,
    l: int | None = None,  # noqa: E741
    hierarchies: Mapping[str, Any] | None = None,
    pseudonymize: Names = None,
    key: bytes | None = None,
    group: str | None = None,
    ignore: Names = None,
    keep: Names = None,
    seed: int = 0,
    **options: Any,
) -> Anonymized:
    """Remove a table's identifiers, and generalise it until each row shares its `quasi` with `k` - 1 others.

    Args:
        source: a frame, or anything that `assay.read` takes; `options` are those of `assay.read`.
        quasi: the columns that someone could know from elsewhere. By default, judged by their headings.
        k: the fewest people in a group.
        sensitive, l: each group also gets `l` different values, by default 2, of each of these columns.
        hierarchies: by column, a mapping as `generalize` takes, or a table or file of ever broader values.
        pseudonymize: columns to replace with keyed pseudonyms.
        key: 32 random bytes, for pseudonyms that match across tables. By default one is made and forgotten.
        group: the column that tells whose each row is. By default, an identifier that repeats.
        ignore: further columns to remove.
        keep: columns to leave in, though they would be removed or generalised along with another.
        seed: for the order of the rows, which never depends on their order in the source.
    """
    k, least = check_count("k", k, 2), check_count("l", 2 if l is None else l)
    key, seed = new_key() if key is None else checked_key(key), check_count("the seed", seed, 0)
    table, known, secret = people_table(source, quasi, sensitive, options)
    if l is not None and not secret:
        raise AssayError("--l counts the values of a sensitive column, so it needs --sensitive COL.")
    found, others = (
        identifying_columns(table),
        [columns_meant(table, one) for one in (pseudonymize, ignore, keep)],
    )
    roles = Roles(known or _likely_quasi(table, found, [secret, *others]), secret, *others)
    roles.check(found)
    frame, actions = treated(table, roles, found, key)
    free = [name for name in frame.columns if name not in {*secret, *roles.pseudonymised, *roles.kept}]
    kin = list(relatives(table.frame, table.schema, roles.quasi, free))
    keys = keys_among(table, kin, roles.quasi)
    frame = frame.drop(keys)
    added = {one.column: one.of for one in reversed(kin) if one.column not in {*roles.quasi, *keys}}
    names = [*roles.quasi, *(name for name in free if name in added)]
    person = table.name_of(group) if group else person_column(table, found, list(keys), roles.quasi, k)
    given = _given(table, hierarchies or {}, names)
    axes = [_axis(table, frame, name, kin, given.get(name), name in found) for name in names]
    parts = partition([one.axis for one in axes], k, _demands(table, frame, secret, person, k, least))
    columns, losses = zip(*(one.generalised(parts) for one in axes), strict=True)
    frame = frame.with_columns(columns)
    guarantee = Guarantee([*map(frame.columns.index, names)], [*map(frame.columns.index, secret)], k, least)
    return Anonymized(
        frame[_content_order(frame, seed)],
        guarantee,
        *guarantee.check(frame),
        list(losses),
        [*(one for one in actions if one.column not in keys), *_further_actions(keys, added, person, k)],
        list(_cautions(frame, roles, names, found)),
        *reading_notes(table),
        (
            *table.paths,
            *(path_of(one) for one in given.values() if isinstance(one, str | os.PathLike)),
        ),
    )


def _likely_quasi(table: Table, found: dict[str, Identifier], named: list[list[str]]) -> list[str]:
    unnamed = [name for name in table.schema.names if not any(name in some for some in named)]
    if likely := [name for name in unnamed if looks_knowable(name) and not is_identifying(found.get(name))]:
        return likely
    raise AssayError("name the columns that someone could know from elsewhere, as in --quasi age,zip.")


def _given(table: Table, hierarchies: Mapping[str, Any], quasi: list[str]) -> dict[str, Any]:
    given = {table.name_of(name): hierarchy for name, hierarchy in hierarchies.items()}
    for name in given.keys() - set(quasi):
        raise AssayError(f"{quoted(name)} has a hierarchy, and is not a quasi-identifier. Add it to --quasi.")
    return given


def _axis(
    table: Table, frame: pl.DataFrame, name: str, kin: list[Relative], hierarchy: Any, rare: bool
) -> Quasi:
    column = table.schema[name]
    # A cell that is not a number has no place in a range.
    values = table.frame[name] if name in table.unread else frame[name]
    if hierarchy is not None:
        paths = given_paths(values, hierarchy)
    else:
        paths = {} if is_ordered(column) else prefix_paths(values) or _shown_paths(frame, name, kin)
    return Quasi.of(column, values, paths, rare=rare)


def _shown_paths(frame: pl.DataFrame, name: str, kin: list[Relative]) -> Paths:
    """The hierarchy that the table's broader columns of labels make, if they make one."""
    above = [frame[one.column] for one in kin if one.of == name and one.broader and one.column in frame]
    tiers = sorted((one for one in above if one.dtype == pl.String), key=lambda one: -one.n_unique())
    try:
        return paths_in([frame[name], *tiers]) if tiers else {}
    except AssayError:
        return {}


def _demands(
    table: Table, frame: pl.DataFrame, secret: list[str], person: str | None, k: int, least: int
) -> list[Demand]:
    """What each group needs besides k rows. It is an error if the whole table lacks it."""
    demands = {name: Demand(folded_codes(frame[name]), least) for name in secret}
    for name, (codes, _) in demands.items():
        if (different := int(codes.max()) + 1) < least:
            raise AssayError(
                f"l = {least:,} cannot be reached: {quoted(name)} has {counted(different, 'value')}."
            )
    # A row that names nobody may be anybody's, so it adds no person.
    people = folded_codes(table.frame[person]) if person else np.arange(frame.height)
    if (count := int(people.max()) + 1) < k:
        has = counted(count, "person", "people") if person else counted(count, "row")
        raise AssayError(f"k = {k:,} cannot be reached: {table.source} has {has}.")
    return [*demands.values(), *[Demand(people, k)] * bool(person)]


def _content_order(frame: pl.DataFrame, seed: int) -> Ints:
    """An order that follows from the released cells alone, so that a row's place tells nothing."""
    return np.argsort(frame.hash_rows(seed % 2**64).to_numpy())


def _further_actions(
    keys: dict[str, str], added: dict[str, str], person: str | None, k: int
) -> Iterator[Action]:
    for name, of in keys.items():
        yield Action(name, "removed", f"Removed {quoted(name)}: it would give {quoted(of)} away.")
    for name, of in added.items():
        yield Action(name, "generalised", f"Generalised {quoted(name)} too: it would give {quoted(of)} away.")
    if person:
        yield Action(
            person, "grouped", f"Gave each group {k:,} different values of {quoted(person)}, as it repeats."
        )


def _cautions(
    frame: pl.DataFrame, roles: Roles, quasi: list[str], found: dict[str, Identifier]
) -> Iterator[str]:
    """What is left that could still single someone out."""
    for name in frame.columns:
        if name in quasi or name in roles.pseudonymised:
            continue
        if name in found:
            yield f"{found[name].text} It is in the result, as asked."
        elif name in roles.sensitive:
            continue
        elif looks_knowable(name):
            yield f"{quoted(name)} is unchanged, and others may know it. If so, add it to --quasi."
        elif (share := int(frame[name].is_unique().sum()) / frame.height) >= _TELLING:
            yield (
                f"{quoted(name)} is unchanged, and alone singles out {percent(share)} of the rows. "
                f"If others may know it, add it to --quasi, or give {option('--ignore', name)}."
            )
