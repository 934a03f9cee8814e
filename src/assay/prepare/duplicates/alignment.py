"""Two tables as one: pairing the columns that hold the same thing, whatever each file calls them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

import polars as pl

from assay.data.parsing import as_text
from assay.prepare.duplicates.fields import standardise
from assay.prepare.duplicates.headings import Role
from assay.prepare.duplicates.roles import Census, assign_roles


def paired_columns(first: Sequence[Census], second: Sequence[Census]) -> list[tuple[Census, Census]]:
    """Columns paired by name, then by the values that they share, then by role."""
    first, second = _with_full_name(first, second), _with_full_name(second, first)
    roles = assign_roles(first), assign_roles(second)

    values = cache(_some_values)

    def shared_values(one: Census, other: Census) -> float:
        return len(values(one) & values(other)) / max(min(len(values(one)), len(values(other))), 1)

    def same_role(one: Census, other: Census) -> float:
        role = roles[0].get(one.column.name, Role.OTHER)
        return role not in (Role.OTHER, Role.ID, Role.TRAIT) and role == roles[1].get(other.column.name)

    pairs: dict[int, int] = {}
    likenesses: list[Callable[[Census, Census], float]] = [_same_name, shared_values, same_role]
    for likeness in likenesses:
        free = [at for at in range(len(second)) if at not in pairs.values()]
        scores = [
            (likeness(first[at], second[to]), at, to)
            for at in range(len(first))
            if at not in pairs
            for to in free
        ]
        for score, at, to in sorted(scores, key=lambda entry: -entry[0]):
            if score > 0.2 and at not in pairs and to not in pairs.values():
                pairs[at] = to
    return [(first[at], second[to]) for at, to in sorted(pairs.items())]


def stacked(one: Census, other: Census) -> Census:
    """One column below the other, under the first one's name."""
    return replace(Census.of(one.column, _joined(one.cells, other.cells)), unique=one.unique and other.unique)


def one_below_other(first: pl.DataFrame, second: pl.DataFrame, partners: dict[str, str]) -> pl.DataFrame:
    """Every cell of both tables, with a column of the second under its partner's name if it has one."""
    renames = {
        theirs: ours
        for theirs, ours in partners.items()
        if theirs in second and ours in first and ours not in second
    }
    second = second.rename(renames)

    def cells(frame: pl.DataFrame, name: str) -> pl.Series:
        return frame[name] if name in frame else pl.Series(name).extend_constant(None, frame.height)

    names = dict.fromkeys([*first.columns, *second.columns])
    return pl.DataFrame([_joined(cells(first, name), cells(second, name)) for name in names])


def _joined(one: pl.Series, other: pl.Series) -> pl.Series:
    """Two columns end to end, as text unless one type holds both."""
    types = {part.dtype for part in (one, other) if part.count()}
    if len(types) == 1:
        return pl.concat([part.cast(*types) for part in (one, other)])
    if all(dtype.is_numeric() for dtype in types) or types <= {pl.Date(), pl.Datetime("us")}:
        return (
            pl.concat([part.to_frame("cells") for part in (one, other)], how="vertical_relaxed")
            .to_series()
            .alias(one.name)
        )
    return pl.concat([as_text(one), as_text(other)])


def _same_name(one: Census, other: Census) -> float:
    return len({re.sub(r"[\W_]", "", side.column.name.casefold()) for side in (one, other)}) == 1


def _some_values(one: Census) -> set[str]:
    """Numbers give none, since unrelated columns share many."""
    if one.cells.dtype.is_numeric():
        return set()
    return set(standardise(as_text(one.cells.head(20_000)).drop_nulls().unique(), Role.OTHER))


def _with_full_name(columns: Sequence[Census], others: Sequence[Census]) -> list[Census]:
    """The columns, with given name and surname joined if the other file has them in one."""
    roles = assign_roles(columns)
    parts = [
        one for role in (Role.GIVEN, Role.SURNAME) for one in columns if roles.get(one.column.name) == role
    ]
    name = next((name for name, role in assign_roles(others).items() if role == Role.NAME), None)
    if len(parts) < 2 or name is None:
        return list(columns)
    joined = pl.concat_str([as_text(one.cells) for one in parts], separator=" ", ignore_nulls=True)
    cells = pl.select(joined.alias(name)).to_series()
    whole = Census.of(replace(parts[0].column, name=cells.name), cells)
    return [whole, *(one for one in columns if all(one is not part for part in parts))]
