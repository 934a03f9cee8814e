"""Columns that say the same thing, wholly or in part. Each claim is checked on every row."""

import math
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import polars as pl

from assay._runtime.arrays import Floats, Ints
from assay._runtime.blocks import run_blocks
from assay._runtime.kernel import kernel
from assay._runtime.words import counted, listed, quoted
from assay.conditions.condition import Condition
from assay.data.matrix import Matrix
from assay.data.notes import Problem
from assay.quality.pairs import pearson, spread_rows
from assay.quality.summary import Summary
from assay.splits.bins import MISSING, Bins

_CHANCE = 1e-4
_SAME_ORDER = 0.9995
_FEWEST_ROWS = 10
_SCREENED_CELLS = 400_000


@dataclass(frozen=True)
class Restatement:
    """Columns whose agreement is no discovery. With `copies`, any one of them could stand for the rest."""

    columns: tuple[str, ...]
    problem: Problem
    copies: bool = False


def find_restatements(
    matrix: Matrix, summaries: list[Summary], bins: Bins, n_jobs: int | None
) -> list[Restatement]:
    """Copies, columns that determine others, and values that repeat across columns."""
    determined = _determined(matrix, summaries, bins, n_jobs)
    same_levels = [
        (left, right)
        for left, rights in determined.items()
        for right in rights
        if _levels(summaries[left]) == _levels(summaries[right])
    ]
    groups = _groups([*same_levels, *_same_order(matrix, summaries)])
    copies = {position: group[0] for group in groups for position in group}
    found = [_copies(matrix, group) for group in groups]
    for left, rights in determined.items():
        if copies.get(left, left) == left and (
            others := [right for right in rights if copies.get(right) != left]
        ):
            found += _determines(matrix, left, others)
    originals = [position for position in range(len(summaries)) if copies.get(position, position) == position]
    return found + _shared_values(bins, originals)


def rank_correlation(left: Floats, right: Floats) -> float:
    """Spearman's correlation over the rows that have both values; 0 where it is undefined."""
    both = ~(np.isnan(left) | np.isnan(right))
    return pearson(_ranks(left[both]), _ranks(right[both])) or 0.0


def _ranks(values: Floats) -> Floats:
    return pl.Series(values, nan_to_null=True).rank().to_numpy(writable=True)


def _levels(summary: Summary) -> int:
    return summary.distinct + (summary.missing > 0)


def _determined(
    matrix: Matrix, summaries: list[Summary], bins: Bins, n_jobs: int | None
) -> dict[int, list[int]]:
    """For each categorical column, the columns that take one value within each of its levels."""
    varied = np.array(
        [position for position, binning in enumerate(bins.binnings) if len(binning.sizes) > 1], np.int64
    )
    commonest = [max(summaries[position].missing, bins.binnings[position].sizes.max()) for position in varied]
    log_shares = np.log(np.array(commonest) / max(matrix.rows, 1))

    def of(left: int) -> list[int]:
        # A repeat of a level agrees by chance at most as often as the commonest value occurs.
        repeats = matrix.rows - _levels(summaries[left])
        surprising = varied[(repeats * log_shares < math.log(_CHANCE / len(varied) ** 2)) & (varied != left)]
        levels = len(matrix.columns[left].levels)
        return [
            int(right) for right in surprising[_is_determined(matrix.values, left, levels, surprising) > 0]
        ]

    lefts = [int(position) for position in varied if matrix.columns[position].categorical]
    return {
        left: rights
        for left, rights in zip(lefts, run_blocks(of, lefts, n_jobs=n_jobs), strict=True)
        if rights
    }


@kernel
def _is_determined(values: Floats, left: int, levels: int, rights: Ints) -> Ints:
    first_row = np.zeros(levels + 1, np.int64)
    for row in range(values.shape[1] - 1, -1, -1):
        first_row[levels if np.isnan(values[left, row]) else int(values[left, row])] = row
    holds = np.zeros(len(rights), np.int64)
    for position, right in enumerate(rights):
        holds[position] = 1
        for row in range(values.shape[1]):
            first = values[
                right, first_row[levels if np.isnan(values[left, row]) else int(values[left, row])]
            ]
            if first != values[right, row] and not (np.isnan(first) and np.isnan(values[right, row])):
                holds[position] = 0
                break
    return holds


def _same_order(matrix: Matrix, summaries: list[Summary]) -> list[tuple[int, int]]:
    """Pairs of numeric columns that rank the rows alike, as one quantity in two units does."""
    numeric = [
        position
        for position, summary in enumerate(summaries)
        if summary.column.continuous
        and summary.distinct > 1
        and matrix.rows - summary.missing >= _FEWEST_ROWS
    ][:5000]
    if len(numeric) < 2:
        return []
    rows = spread_rows(matrix.rows, max(2000, _SCREENED_CELLS // len(numeric)))
    ranks = np.stack([_ranks(matrix.values[position, rows]) for position in numeric])
    ranks = np.nan_to_num(ranks - (np.isfinite(ranks).sum(axis=1, keepdims=True) + 1) / 2)
    ranks /= np.linalg.norm(ranks, axis=1, keepdims=True).clip(1e-9)
    found: dict[int, int] = {}
    for one, other in np.argwhere(np.triu(np.abs(ranks @ ranks.T) > 0.99, 1)):
        left, right = numeric[one], numeric[other]
        if (
            right not in found
            and left not in found
            and _are_copies(matrix.values[left], matrix.values[right])
        ):
            found[right] = left
    return [(left, right) for right, left in found.items()]


def _are_copies(left: Floats, right: Floats) -> bool:
    return (
        np.array_equal(np.isnan(left), np.isnan(right)) and abs(rank_correlation(left, right)) >= _SAME_ORDER
    )


def _groups(pairs: list[tuple[int, int]]) -> list[list[int]]:
    group_of: dict[int, frozenset[int]] = {}
    for pair in pairs:
        if pair[1] not in group_of.get(pair[0], ()):
            joined = frozenset(pair).union(*(group_of.get(position, ()) for position in pair))
            group_of |= dict.fromkeys(joined, joined)
    return sorted(sorted(group) for group in set(group_of.values()))


def _copies(matrix: Matrix, group: list[int]) -> Restatement:
    names = tuple(matrix.columns[position].name for position in group)
    text = f"{listed(map(quoted, names))} determine each other: they say the same thing in different ways."
    return Restatement(names, Problem("redundant", names, text, "Keep one of them."), copies=True)


def _determines(matrix: Matrix, left: int, rights: list[int]) -> list[Restatement]:
    name, others = matrix.columns[left].name, [matrix.columns[right].name for right in rights]
    text = (
        f"{quoted(name)} determines {listed(map(quoted, others))}: "
        "each of its values goes with just one value there."
    )
    return [
        Restatement(
            (name, *others),
            Problem("dependency", (name, *others), text, "Use the finer or the coarser column, not both."),
        )
    ]


def _shared_values(bins: Bins, positions: list[int]) -> list[Restatement]:
    """Levels, or gaps, of different columns that occur in exactly the same rows."""
    rows = bins.codes.shape[1]
    by_size = defaultdict(list)
    for position in positions:
        binning = bins.binnings[position]
        valued = binning.column.categorical or binning.column.continuous
        single = np.flatnonzero(~np.isnan(binning.sole) & valued)
        levels = [(int(code), int(binning.sizes[code])) for code in single]
        for code, size in (*levels, (MISSING, rows - int(binning.sizes.sum()))):
            if _FEWEST_ROWS <= size <= rows - _FEWEST_ROWS:
                by_size[size].append((position, code))
    by_rows = defaultdict(list)
    for size, members in by_size.items():
        for position, code in members if len(members) > 1 else ():
            by_rows[size, hash(np.packbits(bins.codes[position] == code).tobytes())].append((position, code))
    return [_shared(bins, size, members) for (size, _), members in by_rows.items() if len(members) > 1]


def _shared(bins: Bins, size: int, members: list[tuple[int, int]]) -> Restatement:
    columns_by_words = defaultdict(list)
    for position, code in members:
        binning = bins.binnings[position]
        level = () if code == MISSING else (binning.column.to_value(binning.sole[code]),)
        words = Condition(binning.column, "in" if level else "missing", level).predicate
        columns_by_words[quoted(words) if level else words].append(binning.column.name)
    clauses = [
        f"{listed(map(quoted, names), most=8)} {'is' if len(names) == 1 else 'are'} {words}"
        for words, names in columns_by_words.items()
    ]
    names = tuple(bins.binnings[position].column.name for position, _ in members)
    text = (
        f"One fact repeats across columns. In exactly the same {counted(size, 'row')}, "
        f"{listed(clauses, most=4, joint='while')}."
    )
    return Restatement(
        names, Problem("repeated_value", names, text, "Count it once, not as separate evidence.", count=size)
    )
