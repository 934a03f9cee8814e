"""The method, step by step: candidates, comparison, weights, conflicts and groups."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from assay._runtime.arrays import Bytes, Floats, Ints, Mask
from assay.prepare.duplicates import grouping
from assay.prepare.duplicates.candidates import candidate_pairs, random_pairs
from assay.prepare.duplicates.conflicts import Conflicts, Tolerance
from assay.prepare.duplicates.fields import Field
from assay.prepare.duplicates.grouping import Pairs
from assay.prepare.duplicates.headings import NAMES, Role
from assay.prepare.duplicates.levels import UNLIKE, compare_rows
from assay.prepare.duplicates.weights import Weights, chance_levels

_RANDOM_PAIRS = 1500
# The mean size of a row's group above which values are counted again.
_CROWDED = 5


@dataclass(frozen=True, eq=False)
class Matching:
    """`roots` has the least row of each row's group. `pairs` are all that were compared."""

    roots: Ints
    pairs: Pairs
    weights: Weights


class Candidates(NamedTuple):
    """Compared pairs of rows. `split` is the first row of the second table, or 0."""

    left: Ints
    right: Ints
    levels: Bytes
    split: int


def match(fields: Sequence[Field], split: int, n_jobs: int | None) -> Matching:
    """Group the rows. With a `split`, the rows before it are linked to the rows from it on."""
    fields = _discounting_copies(fields)
    candidates, u = _compare(fields, split, n_jobs)
    matching, tolerance = _link(fields, u, candidates)
    if np.bincount(matching.roots)[matching.roots].mean() > _CROWDED:
        # An entity with many rows makes its own values look common, and so weak. Count it once.
        fields = [field.counted_by(matching.roots) for field in fields]
        matching, tolerance = _link(fields, u, candidates)
    left, right = grouping.unexamined_pairs(matching.roots, matching.pairs)
    within = Candidates(left, right, compare_rows(fields, left, right, n_jobs), split)
    conflicts = Conflicts.of(fields, left, right, within.levels)
    weighed = _weigh(matching.weights, within, conflicts)
    pairs = matching.pairs.joined(_forbid(weighed, fields, conflicts, tolerance))
    return Matching(grouping.group_rows(matching.roots, pairs), pairs, matching.weights)


def match_copies(fields: Sequence[Field], roots: Ints, odds: float) -> Matching:
    """The matching in which each row is a copy of its root, at the same log `odds` for all."""
    rows = len(roots)
    right = np.flatnonzero(roots != np.arange(rows))
    levels = compare_rows(fields, roots[right], right)
    u = chance_levels(fields, compare_rows(fields, *random_pairs(rows, _RANDOM_PAIRS)))
    yes, no = np.ones(len(right), np.bool_), np.zeros(len(right), np.bool_)
    pairs = Pairs(roots[right], right, levels, np.full(len(right), odds), yes, no, yes, no, no)
    return Matching(roots, pairs, Weights.of_matches(fields, u, levels, rows * (rows - 1) // 2))


def _discounting_copies(fields: Sequence[Field]) -> Sequence[Field]:
    """Count identical rows once if one of them fills much of the table, or its values would seem common."""
    whole = pl.DataFrame({str(at): field.codes for at, field in enumerate(fields)}).hash_rows()
    if whole.unique_counts().to_numpy().max() <= max(20, len(whole) / 100):
        return fields
    copies = whole.rank("dense").to_numpy().astype(np.int64)
    return [field.counted_by(copies) for field in fields]


def _compare(fields: Sequence[Field], split: int, n_jobs: int | None) -> tuple[Candidates, Floats]:
    """The candidates, and how random pairs compare. One call compares both, as each call has a fixed cost."""
    left, right = candidate_pairs(fields, split, n_jobs)
    one, other = random_pairs(len(fields[0].codes), _RANDOM_PAIRS)
    levels = compare_rows(fields, np.append(left, one), np.append(right, other), n_jobs)
    return Candidates(left, right, levels[:, : len(left)], split), chance_levels(
        fields, levels[:, len(left) :]
    )


def _link(fields: Sequence[Field], u: Floats, candidates: Candidates) -> tuple[Matching, Tolerance]:
    """Learn from the candidates, rule on them, and follow the matches to their components."""
    (left, right, levels, split), rows = candidates, len(fields[0].codes)
    conflicts = Conflicts.of(fields, left, right, levels)
    # Relatives among the training pairs would teach that duplicates are common and differ in name.
    innocent = conflicts.innocent(fields)
    possible = split * (rows - split) if split else rows * (rows - 1) // 2
    weights = Weights.learn(fields, u, left[innocent], right[innocent], levels[:, innocent], possible)
    pairs = _weigh(weights, candidates, conflicts)
    tolerance = Tolerance.learn(fields, conflicts, pairs.matched)
    pairs = _forbid(pairs, fields, conflicts, tolerance)
    if split:
        pairs = pairs._replace(matched=grouping.best_partners(pairs, rows))
    roots = grouping.components(rows, left[pairs.matched], right[pairs.matched])
    return Matching(roots, pairs, weights), tolerance


def _weigh(weights: Weights, candidates: Candidates, conflicts: Conflicts) -> Pairs:
    """The pairs, matched where the odds favour it. Unless vouched for, more than a name must agree."""
    left, right, levels, _ = candidates
    odds, beyond_names = weights.odds(left, right, levels)
    matched = (odds > 0) & (conflicts.vouched | ((beyond_names >= 0) & ~conflicts.namesakes))
    return Pairs(
        left,
        right,
        levels,
        odds,
        matched,
        np.zeros_like(matched),
        conflicts.vouched,
        conflicts.settled,
        conflicts.moved,
    )


def _forbid(pairs: Pairs, fields: Sequence[Field], conflicts: Conflicts, tolerance: Tolerance) -> Pairs:
    forbidden = tolerance.forbids(conflicts) | _unlike_copies(fields, pairs.levels)
    return pairs._replace(matched=pairs.matched & ~forbidden, forbidden=forbidden)


def _unlike_copies(fields: Sequence[Field], levels: Bytes) -> Mask:
    """An id alone may be reused, or be of something measured twice, so all else must agree too."""
    only_ids = not any(field.role in (*NAMES, Role.EMAIL, Role.CODE) for field in fields)
    return np.asarray(np.isin(levels, UNLIKE).any(axis=0) & only_ids)
