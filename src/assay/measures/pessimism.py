"""Estimates of a model's error on new rows, made from its errors on the training rows."""

import math
from statistics import NormalDist

from assay._runtime.steps import kernel_loop


def deviate(confidence: float) -> float:
    """The normal deviate that is exceeded with the chance `confidence`."""
    return NormalDist().inv_cdf(1 - confidence)


@kernel_loop
def error_bound(errors: float, rows: float, confidence: float, z: float) -> float:
    """C4.5's upper confidence limit on the errors among `rows`, given `z = deviate(confidence)`.

    It is exact for no error, Wilson's limit with a continuity correction from one error on, and a
    straight line in between (Quinlan, 1993).
    """
    if rows <= 0:
        return 0.0
    share = ((errors if errors > 1 else 1.0) + 0.5) / rows
    bound = rows
    if share < 1:
        spread = z * math.sqrt(share * (1 - share) / rows + z * z / (4 * rows * rows))
        bound = rows * (share + z * z / (2 * rows) + spread) / (1 + z * z / rows)
    if errors >= 1:
        return bound
    flawless = rows * (1 - math.exp(math.log(confidence) / rows))
    return flawless + errors * (bound - flawless)


def pessimistic_error(errors: float, leaves: int, rows: float, penalty: float) -> float:
    """The training error once each leaf counts as `penalty` more errors."""
    return (errors + penalty * leaves) / rows
