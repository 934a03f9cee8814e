"""The method, step by step: candidates, comparison, weights, conflicts and groups."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from assay._runtime.arrays import Bytes, Floats, Ints, Mask
from assay.prepare.duplicates import grouping
from assay.prepare.duplicates.candidates import candidate_pairs
from assay.prepare.duplicates.conflicts import Conflicts, Tolerance
from assay.prepare.duplicates.fields import Field
from assay.prepare.duplicates.grouping import Pairs
from assay.prepare.duplicates.levels import UNLIKE, compare_rows
from assay.prepare.duplicates.roles import NAMES, Role
from assay.prepare.duplicates.weights import Weights

# The mean size of a row's group above which values are counted again.
_CROWDED = 5


@dataclass(frozen=True, eq=False)
class Matching:
    """`roots` has the least row of each row's group. `pairs` are all that were compared."""

    roots: Ints
    pairs: Pairs
    weights: Weights


@dataclass(frozen=True, eq=False)
class Judge:
    """What was learned: the weight of each comparison, and the differences that error explains."""

    weights: Weights
    tolerance: Tolerance

    def rule(self, left: Ints, right: Ints, levels: Bytes, conflicts: Conflicts) -> Pairs:
        """The verdict on each pair."""
        odds, likely = _weigh(self.weights, left, right, levels, conflicts)
        forbidden = self.tolerance.forbids(conflicts) | _unlike_copies(self.weights.fields, levels)
        return Pairs(left, right, levels, odds, likely & ~forbidden, forbidden, conflicts.vouched)


def match(fields: Sequence[Field], split: int, n_jobs: int | None) -> Matching:
    """Group the rows. With a `split`, the rows before it are linked to the rows from it on."""
    left, right = candidate_pairs(fields, split, n_jobs)
    levels = compare_rows(fields, left, right, n_jobs)
    judge, pairs, roots = _link(fields, left, right, levels, split)
    if np.bincount(roots)[roots].mean() > _CROWDED:
        # An entity with many rows makes its own values look common, and so weak. Count it once.
        judge, pairs, roots = _link([field.counted_by(roots) for field in fields], left, right, levels, split)
    left, right = grouping.unexamined_pairs(roots, pairs)
    levels = compare_rows(fields, left, right, n_jobs)
    pairs = pairs.joined(judge.rule(left, right, levels, Conflicts.of(judge.weights.fields, left, levels)))
    return Matching(grouping.group_rows(roots, pairs), pairs, judge.weights)


def _link(
    fields: Sequence[Field], left: Ints, right: Ints, levels: Bytes, split: int
) -> tuple[Judge, Pairs, Ints]:
    """Learn from the candidates, rule on them, and follow the matches to their components."""
    rows = len(fields[0].codes)
    conflicts = Conflicts.of(fields, left, levels)
    # Relatives among the training pairs would teach that duplicates are common and differ in name.
    innocent = conflicts.innocent(fields)
    possible = split * (rows - split) if split else rows * (rows - 1) // 2
    weights = Weights.learn(fields, left[innocent], right[innocent], levels[:, innocent], possible)
    _, likely = _weigh(weights, left, right, levels, conflicts)
    judge = Judge(weights, Tolerance.learn(fields, conflicts, likely))
    pairs = judge.rule(left, right, levels, conflicts)
    if split:
        pairs = pairs._replace(matched=grouping.best_partners(pairs, rows))
    return judge, pairs, grouping.components(rows, pairs.left[pairs.matched], pairs.right[pairs.matched])


def _weigh(
    weights: Weights, left: Ints, right: Ints, levels: Bytes, conflicts: Conflicts
) -> tuple[Floats, Mask]:
    """Each pair's log odds, and whether it is likely: unless vouched for, more than a name must agree."""
    odds, beyond_names = weights.odds(left, right, levels)
    return odds, (odds > 0) & (conflicts.vouched | ((beyond_names >= 0) & ~conflicts.namesakes))


def _unlike_copies(fields: Sequence[Field], levels: Bytes) -> Mask:
    """An id alone may be reused, or be of something measured twice, so all else must agree too."""
    only_ids = not any(field.role in (*NAMES, Role.EMAIL, Role.CODE) for field in fields)
    return np.asarray(np.isin(levels, UNLIKE).any(axis=0) & only_ids)
