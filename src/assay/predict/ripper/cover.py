"""The rules for one class, with the rows that they cover and their description length."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from assay._runtime.arrays import Floats, Int32s
from assay.measures.coding import THEORY_WEIGHT, exception_bits, rule_bits
from assay.predict.ripper import scan
from assay.predict.ripper.grid import Grid, Test

Tests = tuple[Test, ...]


class Draft(NamedTuple):
    """A rule, with the rows that it covers and the bits that it costs."""

    tests: Tests
    rows: Int32s
    bits: float


@dataclass(eq=False)
class Cover:
    """`rows` are those that no rarer class's rule took, and `hits[row]` counts the rules that cover one.

    `balance` is the share of the mistakes that are expected to be false positives.
    """

    grid: Grid
    rows: Int32s
    signed: Floats
    balance: float
    drafts: list[Draft] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.hits = np.zeros(len(self.signed), np.int32)
        self.positives, self.negatives = scan.weigh(self.rows, self.signed, self.hits, 0)
        self.found = self.mistaken = self.theory = 0.0

    @property
    def bits(self) -> float:
        """The description length of the rules and of their mistakes."""
        return self._bits(self.theory, self.found, self.mistaken)

    @property
    def uncovered(self) -> Int32s:
        """The rows that no rule covers."""
        return self.rows.compress(self.hits.take(self.rows) == 0)

    def draft(self, tests: Tests, rows: Int32s | None = None) -> Draft:
        """A rule that may be added, without the bounds that later ones tighten. `rows` saves finding them."""
        tests = tuple({test[:2] if test.operator <= scan.OVER else test: test for test in tests}.values())
        bits = THEORY_WEIGHT * rule_bits(float(len(tests)), self.grid.possible)
        return Draft(tests, self.grid.meeting(tests, self.rows) if rows is None else rows, bits)

    def mostly_right(self, draft: Draft) -> bool:
        """Whether a rule tests something, and would add more positives than negatives."""
        positives, negatives = self.fresh(draft.rows)
        return bool(draft.tests) and positives > negatives

    def gains_by(self, draft: Draft) -> bool:
        """Whether a rule is mostly right and would shorten the description."""
        return self.mostly_right(draft) and self.bits_with(draft) < self.bits

    def fresh(self, rows: Int32s) -> tuple[float, float]:
        """The positive and negative weight of those of `rows` that no rule covers."""
        return scan.weigh(rows, self.signed, self.hits, 0)

    def bits_with(self, draft: Draft) -> float:
        """What `bits` would be after adding a rule."""
        positives, negatives = self.fresh(draft.rows)
        return self._bits(self.theory + draft.bits, self.found + positives, self.mistaken + negatives)

    def add(self, draft: Draft, position: int | None = None) -> None:
        """Add a rule, by default as the last."""
        self._account(draft, 1)
        self.hits[draft.rows] += 1
        self.drafts.insert(len(self.drafts) if position is None else position, draft)

    def remove(self, position: int) -> Draft:
        """Take a rule out."""
        draft = self.drafts.pop(position)
        self.hits[draft.rows] -= 1
        self._account(draft, -1)
        return draft

    def _account(self, draft: Draft, sign: int) -> None:
        positives, negatives = self.fresh(draft.rows)
        self.found += sign * positives
        self.mistaken += sign * negatives
        self.theory += sign * draft.bits

    def _bits(self, theory: float, found: float, mistaken: float) -> float:
        covered = found + mistaken
        uncovered = self.positives + self.negatives - covered
        return theory + exception_bits(covered, uncovered, mistaken, self.positives - found, self.balance)
