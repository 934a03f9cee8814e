"""The pairs worth comparing: neighbours in several sort orders (Hernández and Stolfo, 1995)."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from assay._runtime.arrays import Floats, Int32s, Ints, Words
from assay._runtime.blocks import run_blocks
from assay.prepare.duplicates.fields import Field, distinct_ranks
from assay.prepare.duplicates.headings import KEYS, NAMES, Role

_ALL_PAIRS = 100
_MOST_FIELDS = 8
_FEW_HOLDERS = 6
_BITS = 512
_LETTERS = 96
_BLOCK = 16_384


def candidate_pairs(fields: Sequence[Field], split: int, n_jobs: int | None) -> tuple[Ints, Ints]:
    """Distinct pairs of rows, the lesser first, in O(n log n). With a `split`, only pairs that cross it."""
    rows = len(fields[0].codes)
    if rows <= _ALL_PAIRS:
        left, right = np.triu_indices(rows, 1)
        wanted = (left < split) & (right >= split) if split else slice(None)
        return left[wanted], right[wanted]
    keyed = _sorting_fields(fields)
    screen = _Screen(keyed, n_jobs)
    window = 10 if split or rows <= 2_000 else 4

    def one_pass(keys: Sequence[Int32s]) -> Ints:
        order = sorted_rows(keys)
        blocks = (order[start : start + _BLOCK + window] for start in range(0, len(order), _BLOCK))
        found = [pairs for block in blocks for pairs in screen.neighbours(block, window)]
        left, right = np.sort(np.concatenate([np.empty((2, 0), np.int64), *found], axis=1), axis=0)
        return np.asarray((left * rows + right)[(left < split) & (right >= split) if split else slice(None)])

    passes = run_blocks(one_pass, list(sort_keys(keyed)), n_jobs=n_jobs, label="sorting rows")
    return np.divmod(pl.Series(np.concatenate(passes)).unique().sort().to_numpy(), rows)


def random_pairs(rows: int, count: int) -> tuple[Ints, Ints]:
    """Pairs of different rows, the same on every run; all of them if there are no more than `count`."""
    if rows * (rows - 1) // 2 <= count:
        left, right = np.triu_indices(rows, 1)
        return left, right
    random = np.random.default_rng(0)
    left = random.integers(rows, size=count)
    return left, (left + random.integers(1, rows, size=count)) % rows


def sort_keys(fields: Sequence[Field]) -> Iterator[list[Int32s]]:
    """The keys of each pass. Every field leads once, so an error in some leaves a pass that is unharmed."""
    codes = [field.codes for field in fields]
    for first, field in enumerate(fields):
        others = codes[first + 1 :] + codes[:first]
        yield [field.codes, *others[:2]]
        if len(others) > 1 and field.collision * len(field.codes) > 5:
            yield [field.codes, *others[:0:-1][:2]]
        if field.role in NAMES:
            for respelled in _respellings(field.values):
                yield [distinct_ranks(respelled)[1][field.codes], *others[:2]]


def sorted_rows(keys: Sequence[Int32s]) -> Ints:
    """The rows that have the first key, in the order of the keys, as far as 63 bits hold them and the row."""
    rows = len(keys[0])
    packed, room = np.zeros(rows, np.int64), 63 - rows.bit_length()
    for key in keys:
        width = int(key.max()).bit_length()
        kept = min(width, room)
        packed, room = packed << kept | key >> (width - kept), room - kept
    order = np.sort(packed << rows.bit_length() | np.arange(rows)) & (1 << rows.bit_length()) - 1
    return np.asarray(order[keys[0][order] > 0])


def _respellings(values: pl.Series) -> Iterator[pl.Series]:
    """Names backwards, for an error near the start, and by their sorted words, for a changed order."""
    yield values.str.reverse()
    if values.str.contains(" ", literal=True).sum() * 2 > len(values):
        # Polars is slow to sort many short lists of text.
        words = [sorted(text.split()) for text in values.to_list()]
        yield pl.Series(list(map(" ".join, words)))
        yield pl.Series([" ".join(reversed(one)) for one in words])


def _sorting_fields(fields: Sequence[Field]) -> list[Field]:
    usable = [field for field in fields if field.identifying]
    return sorted(usable, key=lambda field: (field.role not in NAMES, field.collision))[:_MOST_FIELDS]


def _counting_place_once(fields: Sequence[Field]) -> list[Field]:
    """The fields with one region at most. Town and postcode together would pass any two neighbours."""
    regions = sorted((one for one in fields if one.role == Role.REGION), key=lambda one: one.collision)
    return [field for field in fields if field not in regions[1:]]


class _Screen:
    """A cheap test that most neighbours fail: they must share rare values, or much of their spelling."""

    def __init__(self, fields: Sequence[Field], n_jobs: int | None) -> None:
        rows = len(fields[0].codes)
        fields = _counting_place_once(fields)
        self.codes = np.stack([field.codes for field in fields], axis=1)
        # Neighbours share about log2(rows) bits merely by having been sorted.
        self.least_rarity = math.log2(rows) + 5
        self.rarities = np.stack([self._rarities(field)[field.codes] for field in fields], axis=1)
        self.sketches = np.zeros((rows, _BITS // 64), np.uint64)

        def sketch(start: int) -> None:
            block = slice(start, start + _BLOCK)
            self.sketches[block] = trigram_sketches([one.values.gather(one.codes[block]) for one in fields])

        run_blocks(sketch, range(0, rows, _BLOCK), n_jobs=n_jobs)
        left, right = (self.sketches[side].T for side in random_pairs(rows, 2000))
        usual = _overlap(left, right, _sizes(left), _sizes(right))
        self.least_overlap = float(np.clip(np.quantile(usual, 0.95) + 0.15, 0.4, 0.7))

    def _rarities(self, field: Field) -> Floats:
        """The bits that sharing each value is worth. A key or telephone that few have is enough alone."""
        bits = -np.log2(field.chances).astype(np.float32)
        if field.role in (*KEYS, Role.PHONE):
            bits[field.counts <= _FEW_HOLDERS] = self.least_rarity + 1
        bits[0] = 0
        return np.asarray(bits)

    def neighbours(self, rows: Ints, window: int) -> Iterator[Ints]:
        """The pairs of these sorted rows that lie within a window and pass, as two rows of an array."""
        sketches = self.sketches.take(rows, axis=0).T.copy()
        codes, rarities = self.codes.take(rows, axis=0).T.copy(), self.rarities.take(rows, axis=0).T.copy()
        sizes = _sizes(sketches)
        for gap in range(1, min(window + 1, len(rows))):
            overlap = _overlap(sketches[:, :-gap], sketches[:, gap:], sizes[:-gap], sizes[gap:])
            rarity = ((codes[:, :-gap] == codes[:, gap:]) * rarities[:, gap:]).sum(axis=0)
            passed = np.flatnonzero((overlap >= self.least_overlap) | (rarity >= self.least_rarity))
            yield np.stack([rows[passed], rows[passed + gap]])


def trigram_sketches(columns: Sequence[pl.Series]) -> Words:
    """For each row, a set of bits: one for each run of three bytes in its cells."""
    texts = pl.select(pl.concat_str([cells.str.head(_LETTERS) for cells in columns], separator=" "))
    lines = " " + texts.to_series() + " "
    letters = np.frombuffer(lines.str.join("").item().encode(), np.uint8).astype(np.uint32)
    owners = np.repeat(np.arange(len(lines), dtype=np.uint32), lines.str.len_bytes().to_numpy())
    hashes = (
        (letters[:-2] << 16 | letters[1:-1] << 8 | letters[2:]) * np.uint32(2_654_435_761) >> 16
    ) % _BITS
    bits = np.zeros(len(lines) * _BITS, np.bool_)
    bits[(owners[:-2] * _BITS + hashes)[owners[:-2] == owners[2:]]] = True
    return np.packbits(bits).view(np.uint64).reshape(len(lines), -1)


def _sizes(sketches: Words) -> Floats:
    return np.asarray(np.bitwise_count(sketches).sum(axis=0, dtype=np.uint16), np.float32)


def _overlap(left: Words, right: Words, left_sizes: Floats, right_sizes: Floats) -> Floats:
    """The share of the smaller sketch that is in the larger, beyond what chance puts there."""
    chance = left_sizes * right_sizes / _BITS
    return (_sizes(left & right) - chance) / (np.minimum(left_sizes, right_sizes) - chance + 1e-3)
