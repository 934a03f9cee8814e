"""Counting the rows that rules select, on bitsets.

A rule is a row of indices into `bits`. Index 0 is the set of all rows, so it pads short rules.
"""

import numpy as np

from assay._runtime.arrays import Bytes, Ints, Words
from assay._runtime.bitsets import popcount, word_count
from assay._runtime.blocks import run_blocks, spans
from assay._runtime.kernel import kernel
from assay._runtime.steps import kernel_loop, kernel_step

# Words counted at a time: the candidates' tiles then stay in the cache from one rule to the next.
_TILE = 256
_WORDS_PER_STEP = _ABREAST = 4


def count_with(bits: Words, rules: Ints, candidates: Ints, n_jobs: int | None = None) -> Ints:
    """`counts[r, c]`: the rows that meet rule r and candidate c, in O(rules x candidates x words)."""
    rules, candidates = np.ascontiguousarray(rules, np.int64), np.ascontiguousarray(candidates, np.int64)
    counts = np.zeros((len(rules), len(candidates)), np.int64)

    def count(span: tuple[int, int]) -> None:
        _count_with(
            bits,
            rules[slice(*span)],
            candidates,
            np.zeros((_ABREAST, _TILE), np.uint64),
            counts[slice(*span)],
        )

    steps = (len(candidates) + 4 * rules.shape[1]) * (bits.shape[1] / _WORDS_PER_STEP + 10)
    run_blocks(count, spans(len(rules), steps), n_jobs=n_jobs, label="counting rules")
    return counts


def bin_bitsets(codes: Bytes) -> Words:
    """The rows of each of the 256 bins of one column."""
    bits = np.zeros((256, word_count(len(codes))), np.uint64)
    _scatter(codes, bits)
    return bits


@kernel
def _scatter(codes: Bytes, bits: Words) -> None:
    for row in range(len(codes)):
        bits[codes[row], row >> 6] |= np.uint64(1) << np.uint64(row & 63)


@kernel_loop
def _count_with(bits: Words, rules: Ints, candidates: Ints, met: Words, counts: Ints) -> None:
    """Four rules share each load of a candidate's words."""
    for start in range(0, bits.shape[1], _TILE):
        size = min(_TILE, bits.shape[1] - start)
        for first in range(0, len(rules), _ABREAST):
            for lane in range(min(_ABREAST, len(rules) - first)):
                _intersect(bits, rules[first + lane], start, met[lane][:size])
            for position in range(len(candidates)):
                words, one, two, three, four = bits[candidates[position]][start:], 0, 0, 0, 0
                for word in range(size):
                    one += popcount(met[0, word] & words[word])
                    two += popcount(met[1, word] & words[word])
                    three += popcount(met[2, word] & words[word])
                    four += popcount(met[3, word] & words[word])
                for lane, count in enumerate((one, two, three, four)):
                    if first + lane < len(rules):
                        counts[first + lane, position] += count


@kernel_step
def _intersect(bits: Words, rule: Ints, start: int, met: Words) -> None:
    first = bits[rule[0]][start:]
    for word in range(len(met)):
        met[word] = first[word]
    for member in rule[1:]:
        other = bits[member][start:]
        for word in range(len(met)):
            met[word] &= other[word]
