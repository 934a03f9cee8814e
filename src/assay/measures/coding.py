"""Description lengths of rules and of their mistakes, in bits (Quinlan, 1995; Cohen, 1995).

Counts are floats, so that they may be weights.
"""

import math

from assay._runtime.kernel import kernel

# Many lists of conditions mean the same rule, so a theory is charged only this share of its bits.
THEORY_WEIGHT = 0.5


@kernel
def subset_bits(size: float, chosen: float, expected: float) -> float:
    """The bits that pick `chosen` of `size` things, for a reader who expects the share `expected`."""
    share = min(max(expected, 1e-12), 1 - 1e-12)
    return -max(chosen, 0.0) * math.log2(share) - max(size - chosen, 0.0) * math.log2(1 - share)


@kernel
def rule_bits(conditions: float, possible: float) -> float:
    """The bits that say how many conditions a rule has, and which of the `possible` ones they are."""
    if conditions <= 0:
        return 0.0
    count = math.log2(conditions)
    if count > 1:
        count += 2 * math.log2(count)
    possible = max(possible, conditions)
    return count + subset_bits(possible, conditions, conditions / possible)


@kernel
def exception_bits(
    covered: float, uncovered: float, false_positives: float, false_negatives: float, balance: float
) -> float:
    """The bits that point out the rows which a set of rules for one class gets wrong.

    The larger side is coded as if the share `balance` of the errors were false positives, so a set that
    predicts its class much too often or too seldom pays more. Quinlan's `balance` is 0.5.
    """
    errors, bits = false_positives + false_negatives, math.log2(covered + uncovered + 1)
    if covered > uncovered:
        bits += subset_bits(covered, false_positives, balance * errors / covered)
        return bits + _exact_subset_bits(uncovered, false_negatives)
    if uncovered > 0:
        bits += subset_bits(uncovered, false_negatives, (1 - balance) * errors / uncovered)
    return bits + _exact_subset_bits(covered, false_positives)


@kernel
def _exact_subset_bits(size: float, chosen: float) -> float:
    return subset_bits(size, chosen, chosen / size) if size > 0 else 0.0
