"""Columns that would undo a generalisation, as a birth date does an age's and a town does a region's."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from assay._runtime.arrays import Ints
from assay.data import Schema
from assay.privacy.counting import codes_of, settles

_SAMPLE, _FEWEST_ROWS, _ALIKE, _FEWEST_RANKS = 50_000, 12, 0.99, 8


class Relative(NamedTuple):
    """A `column` that gives away some of the quasi-identifier `of`. A `broader` one follows from it."""

    column: str
    of: str
    broader: bool


def relatives(frame: pl.DataFrame, schema: Schema, quasi: list[str], others: list[str]) -> Iterator[Relative]:
    """Each of `others` that settles a quasi-identifier, follows from one, or ranks the rows as one does."""
    # A sample that ignores the order of the rows, without odd copies, which agree in everything.
    hashes = frame[list(dict.fromkeys(quasi + others))].hash_rows()
    sampled = hashes % (frame.height // _SAMPLE + 1) == 0
    frame = frame.filter(
        sampled & hashes.is_first_distinct() if hashes.is_unique().sum() * 2 > len(hashes) else sampled
    )
    codes = {
        name: np.where(frame[name].is_null().to_numpy(), -1, codes_of(frame[name]))
        for name in {*quasi, *others}
    }
    amounts = {column.name for column in schema if column.continuous}
    for other in others:
        for name in quasi:
            both = (codes[name] >= 0) & (codes[other] >= 0)
            if other == name or both.sum() < _FEWEST_ROWS:
                continue
            own, theirs = codes[name][both], codes[other][both]
            follows, leads = settles(own, theirs), settles(theirs, own)
            if follows or leads or ({name, other} <= amounts and _rank_alike(own, theirs)):
                yield Relative(other, name, follows and not leads)


def _rank_alike(first: Ints, second: Ints) -> bool:
    if min(first.max() - first.min(), second.max() - second.min()) < _FEWEST_RANKS:
        return False
    ranks = [pl.Series(codes).rank().to_numpy() for codes in (first, second)]
    return bool(abs(np.corrcoef(ranks)[0, 1]) >= _ALIKE)
