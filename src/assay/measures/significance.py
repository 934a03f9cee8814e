"""Tests and intervals for a group of `rows` rows with `hits` hits, inside a whole that holds it."""

import math

from assay._runtime.kernel import kernel

Z_95 = 1.959963984540054


@kernel
def log_choose(size: int, chosen: int) -> float:
    """The natural logarithm of the binomial coefficient."""
    return math.lgamma(size + 1.0) - math.lgamma(chosen + 1.0) - math.lgamma(size - chosen + 1.0)


@kernel
def log_hypergeometric(hits: int, rows: int, all_hits: int, all_rows: int) -> float:
    """The log of the chance of exactly `hits` hits among `rows` rows drawn from the whole."""
    ways = log_choose(all_hits, hits) + log_choose(all_rows - all_hits, rows - hits)
    return ways - log_choose(all_rows, rows)


@kernel
def _log_tail(hits: int, rows: int, all_hits: int, all_rows: int) -> float:
    # From above the mean the terms only shrink, so they can be summed relative to the first.
    term = tail = 1.0
    count = hits
    while count < rows and count < all_hits and term > 1e-17 * tail:
        term *= (rows - count) / (count + 1.0)
        term *= (all_hits - count) / (all_rows - all_hits - rows + count + 1.0)
        tail += term
        count += 1
    return log_hypergeometric(hits, rows, all_hits, all_rows) + math.log(tail)


@kernel
def log_fisher(hits: int, rows: int, all_hits: int, all_rows: int) -> float:
    """The log of Fisher's one-sided p-value: the chance of `hits` or more. It never underflows."""
    if hits <= 0 or hits <= rows + all_hits - all_rows:
        return 0.0
    if float(hits) * all_rows > float(rows) * all_hits:
        return _log_tail(hits, rows, all_hits, all_rows)
    return math.log1p(-math.exp(_log_tail(rows - hits + 1, rows, all_rows - all_hits, all_rows)))


@kernel
def two_group_z(hits: int, rows: int, all_hits: int, all_rows: int) -> float:
    """The signed root of the likelihood-ratio statistic of the group against the rest of the whole.

    It ranks groups nearly as Fisher's test does, rare outcomes included, at a fraction of the cost.
    """
    if rows == 0 or rows == all_rows or all_hits == 0 or all_hits == all_rows:
        return 0.0
    rate = all_hits / all_rows
    deviance = _deviance(hits, rows, rate) + _deviance(all_hits - hits, all_rows - rows, rate)
    return math.copysign(math.sqrt(abs(deviance)), hits - rows * rate)


@kernel
def _deviance(hits: int, rows: int, rate: float) -> float:
    from_hits = hits * math.log(hits / (rows * rate)) if hits > 0 else 0.0
    from_misses = (rows - hits) * math.log((rows - hits) / (rows * (1 - rate))) if hits < rows else 0.0
    return 2 * (from_hits + from_misses)


@kernel
def wilson_interval(hits: int, rows: int) -> tuple[float, float]:
    """Wilson's 95% interval for a rate."""
    centre = (hits + Z_95 * Z_95 / 2) / (rows + Z_95 * Z_95)
    reach = Z_95 * math.sqrt(hits * (rows - hits) / rows + Z_95 * Z_95 / 4) / (rows + Z_95 * Z_95)
    return 0.0 if hits == 0 else centre - reach, 1.0 if hits == rows else centre + reach
