"""How two values of a field compare, on a short scale from equal to different."""

from collections.abc import Sequence
from enum import IntEnum
from itertools import pairwise

import numpy as np
import polars as pl

from assay._runtime.arrays import Bytes, Int32s, Ints, Mask
from assay._runtime.blocks import run_blocks, spans
from assay.prepare.duplicates.fields import Field
from assay.prepare.duplicates.headings import NAMES, Role
from assay.prepare.duplicates.slips import (
    edits,
    family,
    lengths,
    look_alike,
    rhyme,
    unshared_words,
    unspaced,
    without_extra_initials,
)
from assay.prepare.duplicates.vocabulary import EDITIONS, JUNIOR, MARKS

_STEPS_PER_PAIR = 500


class Level(IntEnum):
    """A close value is a typo or a short form. An extended one has more words. Overlaps share some."""

    EQUAL = 0
    CLOSE = 1
    EXTENDED = 2
    OVERLAPPING = 3
    DIFFERENT = 4
    MISSING = 5


UNLIKE = (Level.OVERLAPPING, Level.DIFFERENT)


def compare_rows(fields: Sequence[Field], left: Ints, right: Ints, n_jobs: int | None = None) -> Bytes:
    """`levels[field, pair]` for pairs of rows."""
    levels = np.empty((len(fields), len(left)), np.uint8)

    def fill(block: tuple[int, slice]) -> None:
        field, pairs = fields[block[0]], block[1]
        levels[block] = compare_values(field, field.codes[left[pairs]], field.codes[right[pairs]])

    cuts = [slice(*span) for span in spans(len(left), _STEPS_PER_PAIR)]
    blocks = [(position, cut) for cut in cuts for position in range(len(fields))]
    run_blocks(fill, blocks, n_jobs=n_jobs, label="comparing rows")
    for (position, one), (_, other) in pairwise(enumerate(fields)):
        if one.wordy and other.wordy:
            both = levels[position : position + 2]
            apart = np.flatnonzero(np.isin(both, UNLIKE).all(axis=0))
            both[:, apart[_swapped(one, other, left[apart], right[apart])]] = Level.CLOSE
    return levels


def compare_values(field: Field, left: Int32s, right: Int32s) -> Bytes:
    """The level of each pair of codes. Each distinct pair of unequal values is examined once."""
    low, high = np.minimum(left, right).astype(np.int64), np.maximum(left, right)
    levels = np.where(low == 0, Level.MISSING, Level.EQUAL).astype(np.uint8)
    if (unequal := (low > 0) & (low != high)).any():
        pairs, back = np.unique(low[unequal] * len(field.values) + high[unequal], return_inverse=True)
        one, other = np.divmod(pairs, len(field.values))
        levels[unequal] = (_compare_words if field.wordy else _compare_codes)(field, one, other)[back]
    return levels


def _swapped(one: Field, other: Field, left: Ints, right: Ints) -> Mask:
    """Whether two neighbouring cells were entered in each other's place, with at most two typos."""
    sizes = [field.lengths[field.codes[side]] for field in (one, other) for side in (left, right)]
    allowed = np.minimum(2, sizes[0] // 3)
    swapped = np.abs(sizes[0] - sizes[3]) + np.abs(sizes[1] - sizes[2]) <= allowed
    left, right = left[swapped], right[swapped]
    crossed = edits(one.cells(left), other.cells(right)) + edits(one.cells(right), other.cells(left))
    swapped[swapped] = crossed <= allowed[swapped]
    return np.asarray(swapped)


def _compare_codes(field: Field, left: Ints, right: Ints) -> Bytes:
    close = _close_numbers(field, left, right) if field.numeric else _close_codes(field, left, right)
    return np.where(close, Level.CLOSE, Level.DIFFERENT).astype(np.uint8)


def _close_numbers(field: Field, left: Ints, right: Ints) -> Mask:
    one, other = (field.values[side].cast(pl.Float64).to_numpy() for side in (left, right))
    if field.role in (Role.REGION, Role.ADDRESS):
        return _close_codes(field, left, right)
    if field.role == Role.AGE:
        return np.asarray(np.abs(one - other) <= 1)
    return np.asarray(np.abs(one - other) <= (0.02 * np.abs(one) if field.role == Role.PRICE else 0))


def _close_codes(field: Field, left: Ints, right: Ints) -> Mask:
    """One slip of the hand. Ids are handed out in sequence, so a near one is no evidence."""
    close = np.zeros(len(left), np.bool_)
    if field.role in (Role.ID, Role.DATE):
        return close
    near = np.flatnonzero(np.abs(field.lengths[left] - field.lengths[right]) <= 1)
    one, other = field.values[left[near]], field.values[right[near]]
    slip = (edits(one, other) <= 1) & (lengths(one) > 2)
    if field.role == Role.EMAIL:
        slip &= (one.str.replace_all(r"\D", "") == other.str.replace_all(r"\D", "")).to_numpy()
    if field.role == Role.BIRTH:
        day_first = one.str.slice(0, 4) + one.str.slice(6, 2) + one.str.slice(4, 2)
        slip = (slip | (day_first == other).to_numpy()) & (lengths(one) > 4)
    close[near] = slip
    return close


def _compare_words(field: Field, left: Ints, right: Ints) -> Bytes:
    """Set the shared words aside, and ask whether what is left of one could be a slip for the other.

    Whole strings would mislead: "Anna Lindqvist-Berg" is nearer to her sister than to "A. Lindqvist-Berg".
    """
    one, other = field.values[left], field.values[right]
    letters = field.lengths[left] + field.lengths[right]
    respaced = (unspaced(one) == unspaced(other)).to_numpy()
    if field.phrases:
        one, other = unshared_words(one, other)
    if field.phrases and field.role in NAMES:
        one, other = without_extra_initials(one, other), without_extra_initials(other, one)
    shorter, longer = np.sort([lengths(one), lengths(other)], axis=0)
    levels = np.where(shorter + longer <= 0.7 * letters, Level.OVERLAPPING, Level.DIFFERENT).astype(np.uint8)
    alike = np.flatnonzero(look_alike(one, other))
    levels[alike[~_tell_apart(field, one[alike], other[alike])]] = Level.CLOSE
    levels[shorter == 0] = np.where(longer[shorter == 0] <= 1, Level.CLOSE, Level.EXTENDED)
    if field.role in NAMES:
        levels[(family(one) == family(other)).fill_null(False).to_numpy()] = Level.CLOSE
        junior = (one.str.contains(JUNIOR) != other.str.contains(JUNIOR)).to_numpy()
        levels[junior & (levels < Level.OVERLAPPING)] = Level.OVERLAPPING
        extended = np.flatnonzero(levels == Level.EXTENDED)
        edition = (one[extended] + other[extended]).str.contains(EDITIONS).to_numpy()
        levels[extended[edition]] = Level.OVERLAPPING
    levels[respaced] = Level.CLOSE
    return levels


def _tell_apart(field: Field, one: pl.Series, other: pl.Series) -> Mask:
    """Which look-alikes are not slips: their numbers differ, or both are words in their own right."""
    marks = [side.str.extract_all(MARKS).list.join("") for side in (one, other)]
    apart = ((marks[0] != marks[1]) & (marks[0] != "") & (marks[1] != "")).to_numpy()
    if field.role not in NAMES:
        return np.asarray(apart & (field.role != Role.REGION))
    counts = np.sort([field.rows_with(side) for side in (one, other)], axis=0)
    brief = np.all([(lengths(side) > 1) & (lengths(side) <= 8) for side in (one, other)], axis=0)
    established = brief & (counts[0] >= np.maximum(5, 0.1 * counts[1]))
    if field.role != Role.SURNAME:
        established |= brief & rhyme(one, other)
    return np.asarray(apart | established | (family(one) != family(other)).fill_null(False).to_numpy())
