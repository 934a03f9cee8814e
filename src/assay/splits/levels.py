"""The level of an outcome in a group of rows: a rate, a mean or a median, with its 95% interval."""

import math
from typing import Literal, NamedTuple

import numpy as np

from assay._runtime.arrays import Floats, Ints
from assay.measures.significance import Z_95, wilson_interval
from assay.splits.digest import Digest
from assay.splits.tally import Tally

Statistic = Literal["rate", "mean", "median"]


class Level(NamedTuple):
    """The `value` of a statistic in `rows` rows. A rate also has its `hits`."""

    rows: int
    hits: int | None
    value: float
    interval: tuple[float, float]

    @classmethod
    def of(cls, values: Floats, statistic: Statistic) -> "Level | None":
        """The level of the values that are not missing, if there are any. Those of a rate are 0 or 1."""
        if statistic != "rate":
            tally = Tally.of(values)
            return cls.of_amounts(tally, statistic) if len(tally) else None
        rows, hits = int(np.count_nonzero(~np.isnan(values))), int(np.count_nonzero(values == 1))
        return cls.of_hits(hits, rows) if rows else None

    @classmethod
    def of_hits(cls, hits: int, rows: int) -> "Level":
        """A rate, with Wilson's interval."""
        return cls(rows, hits, hits / rows, wilson_interval(hits, rows))

    @classmethod
    def of_digest(cls, digest: Digest, sample: Tally, statistic: Statistic) -> "Level":
        """The level of a digest's values. If they are too many, their median is estimated from a `sample`."""
        if digest.exact:
            return cls.of_amounts(digest.ends, statistic)
        if statistic == "median":
            return cls.of_amounts(sample if len(sample) else digest.tally(sample), statistic)._replace(
                rows=digest.rows
            )
        sums = digest.moments
        reach = Z_95 * math.sqrt(sums.second / (sums.rows - 1) / sums.rows)
        interval = (sums.mean - reach) * sums.scale, (sums.mean + reach) * sums.scale
        return cls(sums.rows, None, sums.mean * sums.scale, interval)

    @classmethod
    def of_amounts(cls, tally: Tally, statistic: Statistic) -> "Level":
        """The mean with Student's interval, or the median with that of the order statistics."""
        from scipy.special import stdtrit

        if statistic == "median":
            reach = min(0.5, Z_95 / 2 / math.sqrt(tally.rows))
            interval = tally.quantile(0.5 - reach), tally.quantile(0.5 + reach)
            return cls(tally.rows, None, tally.quantile(0.5), interval)
        scale = tally.scale
        mean, error = mean_and_error(tally.values / scale, tally.counts)
        reach = float(stdtrit(max(1, tally.rows - 1), 0.975)) * error
        return cls(tally.rows, None, mean * scale, ((mean - reach) * scale, (mean + reach) * scale))


def mean_and_error(values: Floats, counts: Ints) -> tuple[float, float]:
    """The mean of values that occur `counts` times, and its standard error."""
    rows = int(counts.sum())
    mean = float((values * counts).sum()) / rows
    return mean, math.sqrt(float(((values - mean) ** 2 * counts).sum()) / max(rows - 1, 1) / rows)
