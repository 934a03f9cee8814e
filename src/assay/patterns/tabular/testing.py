"""The test that a rule must pass: Fisher's, against each of its generalisations.

Webb, "Layered critical values: a powerful direct-adjustment approach to discovering significant
patterns" (2008). Here every generalisation counts, not only the immediate ones and the empty rule.
"""

import math
from dataclasses import dataclass
from itertools import product
from statistics import NormalDist

import numpy as np

from assay._runtime.arrays import Floats, Ints
from assay._runtime.kernel import kernel
from assay.measures.significance import log_fisher, two_group_z
from assay.patterns.tabular.catalogue import Catalogue

SMALLEST_P = 1e-300


@dataclass(frozen=True)
class Layers:
    """`sizes[k]` is the number of tests that rules of k + 1 conditions could make. Each length gets an
    equal share of `alpha`, and `alpha` is this search's `share` of the whole run's."""

    sizes: tuple[int, ...]
    alpha: float
    share: float = 1.0

    def log_factor(self, length: int) -> float:
        """The log of what a p-value is multiplied by to adjust it."""
        return math.log(max(self.sizes[length - 1], 1) * len(self.sizes) / self.share)

    def adjusted(self, log_p: float, length: int) -> float:
        """The p-value to compare with the whole run's alpha."""
        return max(SMALLEST_P, math.exp(min(0.0, log_p + self.log_factor(length))))

    def critical_z(self, length: int) -> float:
        """About the z that a rule of this length needs. It guides the search, and decides nothing."""
        return -NormalDist().inv_cdf(max(SMALLEST_P, self.alpha * math.exp(-self.log_factor(length))))


def group_z(hits: Ints, rows: Ints, all_hits: Ints, all_rows: Ints, floor: float = 0.0) -> Floats:
    """`two_group_z` of arrays that broadcast together; 0 where it is plainly within `floor`."""
    arrays = np.broadcast_arrays(hits, rows, all_hits, all_rows)
    hits, rows, all_hits, all_rows = (np.array(array, np.int64).reshape(-1) for array in arrays)
    return _group_z(hits, rows, all_hits, all_rows, float(floor)).reshape(arrays[0].shape)


def weakest(*scores: Floats) -> Floats:
    """The z nearest to zero at each position, or zero where the signs disagree."""
    return np.asarray(np.minimum.reduce(scores).clip(min=0) + np.maximum.reduce(scores).clip(max=0))


def family_counts(catalogue: Catalogue, rules: Ints, outcome: int) -> tuple[Ints, Ints]:
    """Hits and rows, as `[rule, subset]`, of each subset of each rule: the empty one first, the rule last."""
    subsets = np.array(list(product((0, 1), repeat=rules.shape[1])))
    members = (rules[:, None, :] * subsets).reshape(-1, rules.shape[1])
    counts = catalogue.count(members, np.array([outcome, 0])).reshape(len(rules), len(subsets), 2)
    return counts[..., 0], counts[..., 1]


def worst_log_p(catalogue: Catalogue, rule: Ints, outcome: int, sign: int) -> float:
    """The largest log p-value of the rule against its generalisations, for a rise (1) or a fall (-1)."""
    hits, rows = (counts[0].tolist() for counts in family_counts(catalogue, rule[rule > 0][None], outcome))
    hits = hits if sign > 0 else [size - count for count, size in zip(hits, rows, strict=True)]
    return max(
        log_fisher(hits[-1], rows[-1], count, size) for count, size in zip(hits[:-1], rows[:-1], strict=True)
    )


def refine(
    catalogue: Catalogue, rule: Ints, outcome: int, sign: int, familiar: Ints | None = None
) -> tuple[Ints, float]:
    """The rule with each cut moved to its best place, and its weakest z.

    A `familiar` cut, one that the reader has already met, is preferred to a slightly better one.
    """
    members = rule[rule > 0]
    for position in [*range(len(members)), *range(len(members) - 1)]:
        kin = catalogue.kin(members[position])
        if len(kin) == 1 and position:
            continue
        variants = np.tile(members, (len(kin), 1))
        variants[:, position] = kin
        hits, rows = family_counts(catalogue, variants, outcome)
        scores = sign * group_z(hits[:, -1:], rows[:, -1:], hits[:, :-1], rows[:, :-1])
        quality = 2 * scores.min(axis=1) + scores[:, 0]
        best = int((quality + (0 if familiar is None else 0.1 * quality * np.isin(kin, familiar))).argmax())
        members, least = variants[best], float(scores[best].min())
    return np.pad(members, (0, len(rule) - len(members))), least


@kernel
def _group_z(hits: Ints, rows: Ints, all_hits: Ints, all_rows: Ints, floor: float) -> Floats:
    scores = np.zeros(len(hits))
    for index in range(len(hits)):
        rate, share = all_hits[index] / all_rows[index], rows[index] / all_rows[index]
        # The normal approximation needs no logarithm, and rules out most groups.
        if (hits[index] - rows[index] * rate) ** 2 > 0.5 * floor * floor * rows[index] * rate * (1 - rate) * (
            1 - share
        ):
            scores[index] = two_group_z(hits[index], rows[index], all_hits[index], all_rows[index])
    return scores
