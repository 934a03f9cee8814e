"""What is kept of a column's values from partition to partition: their tally, as far as there is room."""

from dataclasses import dataclass, field

import numpy as np

from assay._runtime.arrays import Floats, Words
from assay.distributed.sampling import scrambled
from assay.splits.tally import Moments, Tally

MOST_VALUES = 100_000
_END, _HASHES = 2000, 2**14


@dataclass(frozen=True, eq=False)
class Distinct:
    """The least hashes of some values. They tell their number to about 1% (Bar-Yossef et al. 2002)."""

    least: Words = field(default_factory=lambda: np.zeros(0, np.uint64))

    @classmethod
    def of(cls, hashes: Words) -> "Distinct":
        """The sketch of values with these hashes."""
        ordered = np.sort(hashes)
        return cls(ordered[np.append(True, ordered[1:] != ordered[:-1])[: len(ordered)]][:_HASHES].copy())

    def __add__(self, other: "Distinct") -> "Distinct":
        return self.of(np.concatenate([self.least, other.least]))

    @property
    def exact(self) -> bool:
        """Whether the values are few enough to have been counted."""
        return len(self.least) < _HASHES

    @property
    def size(self) -> int:
        """The number of different values, or its estimate."""
        return len(self.least) if self.exact else round((_HASHES - 1) * 2.0**64 / float(self.least[-1]))


@dataclass(frozen=True, eq=False)
class Digest:
    """The exact tally of all values, or of those at both `ends` and only a summary of the `inner` ones.

    Either way the ends, where placeholders and extremes lie, do not depend on how rows were divided.
    """

    ends: Tally
    inner: Moments = field(default_factory=Moments)
    variety: Distinct = field(default_factory=Distinct)

    @classmethod
    def of(cls, values: Floats) -> "Digest":
        """The digest of one partition's values."""
        return cls(Tally.of(values)).bounded()

    def __add__(self, other: "Digest") -> "Digest":
        return Digest(
            self.ends + other.ends, self.inner + other.inner, self.variety + other.variety
        ).bounded()

    def bounded(self) -> "Digest":
        """This digest, with only the ends of its tally if that has too many values."""
        if len(self.ends) <= (MOST_VALUES if self.exact else 2 * _END):
            return self
        middle = self.ends.only(slice(_END, -_END))
        outer = np.ones(len(self.ends), np.bool_)
        outer[_END:-_END] = False
        variety = Distinct.of(scrambled(middle.values.view(np.uint64)))
        return Digest(self.ends.only(outer), self.inner + Moments.of(middle), self.variety + variety)

    @property
    def exact(self) -> bool:
        """Whether `ends` holds every value."""
        return not self.inner.rows

    @property
    def rows(self) -> int:
        """The number of rows with a value."""
        return self.ends.rows + self.inner.rows

    @property
    def distinct(self) -> int:
        """The number of different values; an estimate unless the digest is `exact`."""
        return len(self.ends) + min(self.variety.size, self.inner.rows)

    @property
    def moments(self) -> Moments:
        """The moments of all the values."""
        return Moments.of(self.ends) + self.inner

    def without(self, values: list[float]) -> "Digest":
        """The digest without some values of its ends."""
        return Digest(self.ends.only(~np.isin(self.ends.values, values)), self.inner, self.variety)

    def tally(self, sample: Tally) -> Tally:
        """The tally of all rows. Where it is not known, that of a uniform `sample` is scaled to fit."""
        if self.exact:
            return self.ends
        # The inner values lie in the one gap between ends that holds their mean.
        gap = int(np.searchsorted(self.ends.values, self.inner.mean * self.inner.scale))
        inner = sample.only(
            (sample.values > self.ends.values[gap - 1]) & (sample.values < self.ends.values[gap])
        )
        if not len(inner):
            inner = Tally(np.array([self.inner.mean * self.inner.scale]), np.ones(1, np.int64))
        counts = np.diff(inner.running * self.inner.rows // inner.rows, prepend=0)
        return self.ends + Tally(inner.values, counts)
