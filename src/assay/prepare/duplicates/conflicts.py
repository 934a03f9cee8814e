"""Telling duplicates from relatives, namesakes and variants of a product.

Fellegi-Sunter weighs a duplicate against a random pair, and relatives are far from random: a shared
address outweighs any difference. So differences are judged apart from weights. Errors strike fields
independently, at rates that the proven duplicates show. A set of differences that is much commoner
than those rates predict is not error, but a sign of different entities.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from assay._runtime.arrays import Bytes, Ints, Mask
from assay.prepare.duplicates.fields import Field
from assay.prepare.duplicates.headings import NAMES, Role
from assay.prepare.duplicates.levels import UNLIKE, Level
from assay.prepare.duplicates.slips import first_words
from assay.prepare.duplicates.vocabulary import SHARED_MAILBOX

_FIXED = (*NAMES, Role.BIRTH, Role.CODE, Role.AGE, Role.TRAIT)
_CONTACT = (Role.EMAIL, Role.PHONE, Role.ADDRESS)
_CHANGEABLE = (*_CONTACT, Role.ID, Role.PRICE, Role.LABEL)
_ALIKE = (Level.EQUAL, Level.CLOSE, Level.EXTENDED)
# A key that more rows than this share is a placeholder, or an office's.
_MOST_HOLDERS = 20
# Each field has a bit in a set of differences. Above them lie those of the row as a whole: a name with
# more words, no name, a respelled name with nothing to support it, and an email with nothing to support it.
MOST_FIELDS = 40
_LONGER_NAME, _NAMELESS, _RESPELLED, _EMAIL_ONLY = (1 << MOST_FIELDS + offset for offset in range(4))
_UNSUPPORTED = _RESPELLED | _EMAIL_ONLY


class Conflicts(NamedTuple):
    """For each pair, the set of differences that need explaining, and what speaks for or against it.

    A pair is `keyed` if it shares a key, `vouched` for by that or by a birth date, and `certain` if by
    both. `namesakes` differ in something, and have nothing telling in common but a name. `settled`
    pairs share a telephone or address, and `moved` ones differ in nothing but such ways to reach them.
    """

    doubts: Ints
    keyed: Mask
    vouched: Mask
    certain: Mask
    namesakes: Mask
    settled: Mask
    moved: Mask

    @classmethod
    def of(cls, fields: Sequence[Field], left: Ints, right: Ints, levels: Bytes) -> "Conflicts":
        """The conflicts of pairs of rows that compare as `levels`."""
        pairs = _Compared(fields, left, right, levels)
        # Couples share an email, and twins a birth date too, so neither excuses a different given name.
        mailed = pairs.share([Role.EMAIL])
        keyed = pairs.share([Role.CODE, Role.ID]) | (mailed & ~pairs.are_housemates(mailed))
        born = pairs.share([Role.BIRTH])
        dated = born & ~pairs.show([Role.NAME, Role.GIVEN], UNLIKE)
        certain = (dated & keyed) | (born & pairs.share([Role.CODE]))
        unlike = pairs.show(_CONTACT, UNLIKE) | (pairs.show([Role.OTHER], UNLIKE) & pairs.have_common_name())
        namesakes = pairs.agree_only_in(NAMES) & unlike
        doubts = pairs.fields_at(_FIXED, UNLIKE) | _changes(pairs, keyed, born)
        settled, moved = pairs.share([Role.PHONE, Role.ADDRESS]), doubts & ~_bits(fields, _CONTACT) == 0
        return cls(doubts, keyed, keyed | dated, certain, namesakes, settled, moved)

    def innocent(self, fields: Sequence[Field]) -> Mask:
        """Which pairs are vouched for, or differ in nothing that stays fixed."""
        unfixed = self.doubts & ~(_bits(fields, _CHANGEABLE) | _LONGER_NAME | _UNSUPPORTED) == 0
        return np.asarray(self.vouched | (unfixed & ~self.namesakes))


@dataclass(frozen=True)
class Tolerance:
    """The sets of differences that error explains, among the pairs that share a key and among the rest."""

    keyed: tuple[int, ...]
    unkeyed: tuple[int, ...]

    @classmethod
    def learn(cls, fields: Sequence[Field], conflicts: Conflicts, likely: Mask) -> "Tolerance":
        """Learn from the pairs that their weights make `likely` duplicates."""

        def tally(chosen: Mask) -> Counter[int]:
            return Counter(conflicts.doubts[likely & chosen].tolist())

        keyed, unkeyed = tally(conflicts.keyed), tally(~conflicts.keyed)
        trusted = tally(conflicts.innocent(fields) & ~conflicts.keyed)
        clean, changeable = keyed[0] + unkeyed[0], _bits(fields, _CHANGEABLE) | _LONGER_NAME
        # A short list may show no change of address alone, though such changes are known to happen.
        assumed = dict.fromkeys(_members(_bits(fields, _CONTACT)), 1.5 / (unkeyed[0] + 3))
        keyed_rates = _rates(keyed, clean, changeable)
        unkeyed_rates = assumed | keyed_rates | _rates(trusted, clean, changeable)
        return cls(_explained(keyed, keyed_rates), _explained(unkeyed, unkeyed_rates))

    def forbids(self, conflicts: Conflicts) -> Mask:
        """Which pairs are of different entities, however much else they share."""
        doubts = conflicts.doubts
        explained = np.where(conflicts.keyed, np.isin(doubts, self.keyed), np.isin(doubts, self.unkeyed))
        return ~(explained | conflicts.certain)


class _Compared(NamedTuple):
    """Questions about compared pairs, each answered for all of them."""

    fields: Sequence[Field]
    left: Ints
    right: Ints
    levels: Bytes

    def fields_at(self, roles: Sequence[Role], wanted: Sequence[Level]) -> Ints:
        """The bits of the fields with these roles that are at one of these levels."""
        found, is_wanted = np.zeros(len(self.left), np.int64), np.isin(list(Level), wanted)
        for position, field in enumerate(self.fields):
            if field.role in roles:
                found |= (is_wanted * (1 << position))[self.levels[position]]
        return found

    def show(self, roles: Sequence[Role], wanted: Sequence[Level]) -> Mask:
        """Whether there is any such field."""
        return self.fields_at(roles, wanted) > 0

    def share(self, roles: Sequence[Role]) -> Mask:
        """Whether such a field is equal, in a value rare enough to be one entity's."""
        found = np.zeros(len(self.left), np.bool_)
        for field, level in zip(self.fields, self.levels, strict=True):
            if field.role in roles:
                most = _MOST_HOLDERS + (len(field.codes) / 1000 if field.role == Role.BIRTH else 0)
                found |= (level == Level.EQUAL) & (field.counts[field.codes[self.left]] <= most)
        return found

    def are_housemates(self, mailed: Mask) -> Mask:
        """Of pairs with one email, whether given names differ, or any name does and it is an office's."""
        found, renamed = self.show([Role.GIVEN], UNLIKE), mailed & self.show(NAMES, UNLIKE)
        for field, level in zip(self.fields, self.levels, strict=True):
            if field.role == Role.NAME:
                unlike = np.flatnonzero(mailed & np.isin(level, UNLIKE))
                one, other = (first_words(field.cells(side[unlike])) for side in (self.left, self.right))
                found[unlike] |= (one != other).to_numpy()
            elif field.role == Role.EMAIL:
                found[renamed] |= field.cells(self.left[renamed]).str.contains(SHARED_MAILBOX).to_numpy()
        return found

    def have_common_name(self) -> Mask:
        """Whether the table could well hold a stranger of the same name."""
        chances = [field.chances[field.codes[self.left]] for field in self.fields if field.role in NAMES]
        return np.asarray(np.prod(chances, axis=0) * len(self.fields[0].codes) > 0.02)

    def agree_only_in(self, roles: Sequence[Role]) -> Mask:
        """Whether nothing telling agrees outside these roles."""
        alone = np.ones(len(self.left), np.bool_)
        for field, level in zip(self.fields, self.levels, strict=True):
            if field.identifying and field.role not in (*roles, Role.REGION):
                # Any date is a digit away from dozens of others.
                alone &= level > (Level.EQUAL if field.role == Role.BIRTH else Level.EXTENDED)
        return alone


def _changes(pairs: _Compared, keyed: Mask, born: Mask) -> Ints:
    """Differences in what can change. People move, so the more that is shared, the fewer of them count."""
    changes = pairs.fields_at(_CHANGEABLE, UNLIKE) | ~pairs.show(NAMES, (*_ALIKE, *UNLIKE)) * _NAMELESS
    changes |= np.where(
        pairs.agree_only_in(NAMES),
        pairs.show(NAMES, [Level.CLOSE, Level.EXTENDED]) * _RESPELLED,
        pairs.show([Role.NAME], [Level.EXTENDED]) * _LONGER_NAME,
    )
    moved = pairs.show([Role.ADDRESS], UNLIKE) & pairs.agree_only_in((*NAMES, Role.EMAIL))
    return np.select([keyed, born], [moved * _EMAIL_ONLY, pairs.fields_at([Role.EMAIL], UNLIKE)], changes)


def _bits(fields: Sequence[Field], roles: Sequence[Role]) -> int:
    return sum(1 << position for position, field in enumerate(fields) if field.role in roles)


def _members(bits: int) -> list[int]:
    return [1 << position for position in range(bits.bit_length()) if bits >> position & 1]


def _rates(seen: Counter[int], clean: int, changeable: int) -> dict[int, float]:
    """The odds of each difference, from the pairs that have it alone.

    One that is common beside the `clean` duplicates is no slip: the key is a household's, or the list
    is full of similar names.
    """

    def most(bit: int) -> float:
        return math.inf if bit & changeable else 2 * clean + 3 if bit & _UNSUPPORTED else clean / 2 + 1

    alone = (bit for bit in seen if bit.bit_count() == 1 and seen[bit] <= most(bit))
    return {bit: seen[bit] / (seen[0] + 1) for bit in alone}


def _explained(seen: Counter[int], rates: dict[int, float]) -> tuple[int, ...]:
    """The sets of differences seen at most twice as often as independent errors predict, give or take."""

    def allowed(doubts: int) -> float:
        expected = (seen[0] + 1) * math.prod(rates.get(bit, 0) for bit in _members(doubts))
        return 2 * expected + math.sqrt(2 * expected)

    return (0, *(doubts for doubts, count in seen.items() if count <= allowed(doubts)))
