"""The worth of a rule for one class, from the positive and negative rows that it covers."""

import math

from assay._runtime.kernel import kernel


@kernel
def foil_gain(positives: float, negatives: float, kept_positives: float, kept_negatives: float) -> float:
    """FOIL's gain in bits (Quinlan, 1990), when one more condition keeps only some of a rule's rows."""
    if kept_positives <= 0:
        return 0.0
    before = positives / (positives + negatives)
    return kept_positives * math.log2(kept_positives / (kept_positives + kept_negatives) / before)


@kernel
def pruning_value(positives: float, negatives: float) -> float:
    """RIPPER's (p - n) / (p + n), from -1 to 1; 0 for no rows."""
    covered = positives + negatives
    return (positives - negatives) / covered if covered > 0 else 0.0
