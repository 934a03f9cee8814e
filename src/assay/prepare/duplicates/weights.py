"""Fellegi-Sunter weights (1969), learned by EM, with the frequency of each value (Winkler, 1988)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from assay._runtime.arrays import Bytes, Floats, Ints
from assay.prepare.duplicates.fields import Field
from assay.prepare.duplicates.headings import NAMES, Role
from assay.prepare.duplicates.levels import Level

_BLOCK = 50_000
_TRAINING_PAIRS = 30_000
_ROUNDS = 30
# How duplicates compare before any is seen, by level, and the number of pairs that this belief is worth.
_EXPECTED = np.array([0.68, 0.17, 0.05, 0.03, 0.07])
_BELIEF = 4
# Unbounded, EM would take any rows that share one field for the duplicates.
_MOST_DIFFERENT = 0.3
# A value has several likely misspellings, so a near one turns up by chance more often than itself.
_NEAR_WORDS, _NEAR_CODES = 4, 20


@dataclass(frozen=True, eq=False)
class Weights:
    """The chance of each level, by field: `m` among duplicates and `u` among random pairs.

    `prior` is the log odds, in bits, that a random pair is a duplicate.
    """

    fields: Sequence[Field]
    m: Floats
    u: Floats
    prior: float

    @classmethod
    def learn(
        cls, fields: Sequence[Field], u: Floats, left: Ints, right: Ints, levels: Bytes, pairs: int
    ) -> "Weights":
        """Fit to the candidates among `pairs` possible pairs. All the others count as non-matches."""
        rows, step = len(fields[0].codes), len(left) // _TRAINING_PAIRS + 1
        left, right, levels = left[::step], right[::step], levels[:, ::step]
        # Balances and dates of entry may differ in every duplicate, so they start with no say.
        start = np.where([[field.identifying] for field in fields], _EXPECTED, 0.95 * u + 0.05 * _EXPECTED)
        weights = cls(fields, start, u, -np.log2(rows))
        surprise = weights.surprise(left, right, levels)
        for _ in range(_ROUNDS):
            matching = probability(weights.prior + weights.weigh(surprise, levels).sum(axis=0))
            prior = _prior(matching.sum() * step, pairs)
            before, weights = weights, cls(fields, _match_levels(fields, levels, matching), u, prior)
            if abs(prior - before.prior) < 0.01 and np.abs(weights.m - before.m).max() < 0.002:
                break
        return weights

    @classmethod
    def of_matches(cls, fields: Sequence[Field], u: Floats, levels: Bytes, pairs: int) -> "Weights":
        """The weights if the matches among `pairs` possible pairs are known, and compare as `levels`."""
        matches = levels.shape[1]
        return cls(fields, _match_levels(fields, levels, np.ones(matches)), u, _prior(matches, pairs))

    def odds(self, left: Ints, right: Ints, levels: Bytes) -> Floats:
        """The log odds, in bits, that each pair is a duplicate, and the part of them that is not names."""
        unnamed = [field.role not in NAMES for field in self.fields]
        odds = np.empty((2, len(left)))
        for start in range(0, len(left), _BLOCK):
            block = slice(start, start + _BLOCK)
            bits = self.weigh(self.surprise(left[block], right[block], levels[:, block]), levels[:, block])
            odds[:, block] = self.prior + bits.sum(axis=0), bits[unnamed].sum(axis=0)
        return odds

    def surprise(self, left: Ints, right: Ints, levels: Bytes) -> Floats:
        """-log2 of the chance that unrelated rows compare as each pair does, by field."""
        bits = np.empty(levels.shape)
        for field, level, u, out in zip(self.fields, levels, self.u, bits, strict=True):
            commoner = np.maximum(field.chances[field.codes[left]], field.chances[field.codes[right]])
            usual = np.append(u, 1)[level]
            near = np.maximum(
                usual,
                np.minimum((_NEAR_WORDS if field.wordy or field.numeric else _NEAR_CODES) * commoner, 0.5),
            )
            out[:] = -np.log2(
                np.select([level == Level.EQUAL, level < Level.DIFFERENT], [commoner, near], usual)
            )
        return bits

    def weigh(self, surprise: Floats, levels: Bytes) -> Floats:
        """Each field's evidence for each pair, in bits. A gap is no evidence either way."""
        likely = np.log2(np.column_stack([self.m, np.ones(len(self.m))]))
        bits = surprise + np.stack([row[level] for row, level in zip(likely, levels, strict=True)])
        for sign, pool in _pools(self.fields):
            parts = (sign * bits[pool]).clip(0)
            bits[pool] -= sign * parts * (1 - parts.max(axis=0) / (parts.sum(axis=0) + 1e-9))
        return np.asarray(bits)


def probability(odds: Floats) -> Floats:
    """The probability that log odds in bits amount to."""
    return np.asarray(1 / (1 + np.exp2(-odds.clip(-100, 100))))


def _prior(matches: float, pairs: int) -> float:
    return float(np.log2((matches + 0.5) / (max(pairs - matches, 0) + 0.5)))


def _pools(fields: Sequence[Field]) -> list[tuple[int, list[int]]]:
    """Fields that agree (1) or differ (-1) together, so that only the strongest of them counts.

    A postcode implies its town, and one move changes the street, the town and the telephone.
    """
    home = [at for at, field in enumerate(fields) if field.role in (Role.ADDRESS, Role.REGION, Role.PHONE)]
    regions = [at for at, field in enumerate(fields) if field.role == Role.REGION]
    coarse = [at for at, field in enumerate(fields) if field.role == Role.OTHER and field.collision > 0.03]
    return [(sign, pool) for sign, pool in ((1, regions), (1, coarse), (-1, home)) if len(pool) > 1]


def chance_levels(fields: Sequence[Field], levels: Bytes) -> Floats:
    """`u`, from the `levels` of random pairs."""
    counts = np.stack([np.bincount(level, minlength=len(Level))[: Level.MISSING] for level in levels])
    # One sighting of a level may be a true duplicate, in a small table above all.
    counts = np.maximum(counts - 1, 0)
    counts[:, Level.DIFFERENT] += [field.strangers + 1 for field in fields]
    return np.asarray(counts / counts.sum(axis=1, keepdims=True))


def _match_levels(fields: Sequence[Field], levels: Bytes, matching: Floats) -> Floats:
    counts = np.stack([np.bincount(level, matching, len(Level))[: Level.MISSING] for level in levels])
    shares = counts + _BELIEF * _EXPECTED
    for field, row in zip(fields, shares, strict=True):
        if field.identifying and field.role != Role.ID:
            most = row[: Level.DIFFERENT].sum() * _MOST_DIFFERENT / (1 - _MOST_DIFFERENT)
            row[Level.DIFFERENT] = min(row[Level.DIFFERENT], most)
    return np.asarray(shares / shares.sum(axis=1, keepdims=True))
