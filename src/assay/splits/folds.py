"""Which rows a model learns from, and which it is scored on."""

from typing import NamedTuple

import numpy as np
import polars as pl

from assay._runtime.arrays import Floats, Ints
from assay._runtime.errors import AssayError
from assay._runtime.words import counted

_BANDS = 10


class Fold(NamedTuple):
    """The positions of the rows to learn from, and of those to score."""

    train: Ints
    test: Ints


def numbered_folds(numbers: Ints) -> list[Fold]:
    """The folds that a number for each row describes."""
    return [
        Fold(np.flatnonzero(numbers != one), np.flatnonzero(numbers == one)) for one in np.unique(numbers)
    ]


def shuffled_folds(strata: Floats, units: Ints, count: int, generator: np.random.Generator) -> list[Fold]:
    """`count` folds, each with its share of every stratum. The rows of one unit stay together."""
    turns = _turns(strata, units, generator, count)
    return numbered_folds((turns % count)[units])


def hold_out(strata: Floats, units: Ints, share: float, generator: np.random.Generator) -> list[Fold]:
    """One fold that tests on `share` of the units, from every stratum alike."""
    turns = _turns(strata, units, generator, 2)
    tested = (np.floor((turns + 1) * share + 0.5) > np.floor(turns * share + 0.5))[units]
    if tested.all() or not tested.any():
        raise AssayError(f"holding out {share:g} of {counted(len(units), 'row')} leaves one side empty.")
    return [Fold(np.flatnonzero(~tested), np.flatnonzero(tested))]


def time_folds(moments: Floats, shares: Floats) -> list[Fold]:
    """Folds that test on each period and learn from all before it. Periods start at `shares` of the rows.

    Rows of one moment stay together, so there may be fewer folds than shares.
    """
    ordered = np.sort(moments)
    later = ordered[ordered > ordered[0]]
    if not len(later):
        raise AssayError("every row has the same time, so none is later than another.")
    starts = np.unique(np.maximum(ordered[(shares * len(ordered)).astype(np.int64)], later[0]))
    periods = np.searchsorted(starts, moments, "right")
    return [
        Fold(np.flatnonzero(periods < period), np.flatnonzero(periods == period))
        for period in range(1, len(starts) + 1)
    ]


def units_of(groups: pl.Series) -> Ints:
    """A number from 0 for each row's group. A row without a group is one by itself."""
    ranks = groups.rank("dense").cast(pl.Int64).fill_null(0).to_numpy()
    return np.asarray(np.where(ranks > 0, ranks - 1, ranks.max() - 1 + np.cumsum(ranks == 0)))


def bands(amounts: Floats) -> Floats:
    """The tenth that each amount lies in: the strata of a numeric target."""
    edges = np.quantile(amounts, np.arange(1, _BANDS) / _BANDS, method="lower")
    return np.searchsorted(edges, amounts).astype(np.float64)


def _turns(strata: Floats, units: Ints, generator: np.random.Generator, fewest: int) -> Ints:
    """Each unit's place in a queue that is sorted by stratum, and shuffled within each."""
    sizes = np.bincount(units)
    if len(sizes) < fewest:
        noun = "row" if len(sizes) == len(units) else "group"
        raise AssayError(f"cannot make {fewest} parts of {counted(len(sizes), noun)}. Use fewer folds.")
    shuffled = generator.permutation(len(sizes))
    queue = shuffled[np.argsort((np.bincount(units, strata) / sizes)[shuffled], kind="stable")]
    turns = np.empty(len(sizes), np.int64)
    turns[queue] = np.arange(len(sizes))
    return turns
