"""What a run measures in a group of rows: the rate of a class, or the mean of an amount."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from assay._runtime.arrays import Floats, Ints, Mask
from assay._runtime.words import percent, rounded
from assay.conditions import Condition
from assay.quality.profile import Profile
from assay.quality.target import Target
from assay.splits.levels import Level, Statistic


@dataclass(frozen=True, eq=False)
class Outcome:
    """`values` are 0 or 1 for a rate, and amounts for a mean. `scores` rank them, which suits a test."""

    condition: Condition
    statistic: Statistic
    values: Floats
    scores: Floats

    @classmethod
    def of_class(cls, target: Target, code: float) -> "Outcome":
        """The rate of one class."""
        flags = np.where(np.isnan(target.values), np.nan, target.values == code)
        return cls(target.outcome(code), "rate", flags, flags)

    @classmethod
    def of_amount(cls, profile: Profile, name: str) -> "Outcome":
        """The mean of a column. Its score is the middle rank of each bin."""
        position = profile.matrix.positions[name]
        sizes, ranks = profile.bins.binnings[position].sizes, np.full(256, np.nan)
        ranks[: len(sizes)] = (np.cumsum(sizes) - sizes / 2) / max(1, sizes.sum())
        present = Condition(profile.matrix.columns[position], "present")
        return cls(present, "mean", profile.matrix.values[position], ranks[profile.bins.codes[position]])

    @classmethod
    def of_target(cls, profile: Profile, target: Target, code: float | None = None) -> "Outcome":
        """The outcome that a target's findings speak of; of several classes, the one given."""
        if not target.classes:
            return cls.of_amount(profile, target.column.name)
        return cls.of_class(target, target.classes[0] if code is None else code)

    @property
    def subject(self) -> str:
        """What is measured, as the subject of a sentence."""
        name = self.condition.column.name
        return f"the share of rows where {self.condition}" if self.statistic == "rate" else f"average {name}"

    @cached_property
    def overall(self) -> float:
        """The level in all rows."""
        return level.value if (level := self.level(slice(None))) else float("nan")

    def level(self, rows: Mask | Ints | slice) -> Level | None:
        """The level in some rows, if any of them has a value."""
        return Level.of(self.values[rows], self.statistic)

    def spell(self, value: float) -> str:
        """A level in words."""
        return percent(value) if self.statistic == "rate" else rounded(value)
