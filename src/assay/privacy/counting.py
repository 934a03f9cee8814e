"""Groups of rows that look alike. A missing value is one more value: it can be seen, and single out."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from assay._runtime.arrays import Ints

_FEWEST_AGREEMENTS, _SLIPS = 12, 0.01


def codes_of(values: pl.Series) -> Ints:
    """A number from 0 for each row, in the order of the values; those with none come last."""
    plain = values.cast(pl.String) if values.dtype == pl.Enum else values
    different = plain.drop_nulls().unique().sort()
    if plain.dtype == pl.String:
        ranks = plain.cast(pl.Enum(different)).to_physical()
    else:
        ranks = plain.rank("dense") - 1
    return np.asarray(ranks.cast(pl.Int64).fill_null(len(different)).to_numpy())


def folded_codes(values: pl.Series) -> Ints:
    """Codes in which variants in case or spacing are one value, and -1 where there is none."""
    if values.dtype in (pl.String, pl.Enum):
        values = values.cast(pl.String).str.to_lowercase().str.replace_all(r"\s+", " ").str.strip_chars()
        values = values.replace("", None)
    return np.where(values.is_null().to_numpy(), -1, codes_of(values))


def tallied(keys: Ints, bound: int) -> tuple[Ints, Ints, Ints]:
    """The different keys under `bound` in order, each row's position among them, and their counts."""
    if bound > 8 * len(keys):
        return np.unique(keys, return_inverse=True, return_counts=True)
    counts = np.bincount(keys, minlength=bound)
    present, places = np.flatnonzero(counts), np.empty(bound, np.int64)
    places[present] = np.arange(len(present))
    return present, places[keys], counts[present]


def crossed(groups: Ints, codes: Ints) -> tuple[Ints, Ints]:
    """The groups that one more column makes, and their sizes."""
    width = int(codes.max()) + 1
    return tallied(groups * width + codes, (int(groups.max()) + 1) * width)[1:]


def settles(leader: Ints, follower: Ints) -> bool:
    """Whether rows that share a leader all but share a follower, where chance would have many differ.

    Rows with -1 in either do not count.
    """
    both = (leader >= 0) & (follower >= 0)
    if both.sum() < _FEWEST_AGREEMENTS:
        return False
    leader, follower = leader[both], follower[both]
    width = int(follower.max()) + 1
    pairs, _, counts = tallied(leader * width + follower, (int(leader.max()) + 1) * width)
    starts = np.flatnonzero(np.diff(pairs // width, prepend=-1))
    slips = len(leader) - int(np.maximum.reduceat(counts, starts).sum())
    by_chance = (len(leader) - len(starts)) * (1 - np.bincount(follower).max() / len(leader))
    return bool(by_chance >= _FEWEST_AGREEMENTS and slips <= _SLIPS * by_chance)


def groups_of(columns: Iterable[pl.Series], rows: int) -> tuple[Ints, Ints]:
    """Each row's group of rows that agree in all the columns, and the groups' sizes."""
    groups, sizes = np.zeros(rows, np.int64), np.array([rows])
    for values in columns:
        groups, sizes = crossed(groups, codes_of(values))
    return groups, sizes


def diversity(groups: Ints, codes: Ints) -> Ints:
    """How many different codes, other than -1, each group has."""
    width, size, known = int(codes.max()) + 2, int(groups.max()) + 1, codes >= 0
    pairs = tallied(groups[known] * width + codes[known], size * width)[0]
    return np.bincount(pairs // width, minlength=size)
