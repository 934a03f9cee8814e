"""Sets of rows as arrays of 64-bit words. Bits past the last row are always zero."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from assay._runtime.arrays import Mask, Words
from assay._runtime.kernel import kernel


def word_count(rows: int) -> int:
    """Words that hold one bit for each of `rows` rows."""
    return (rows + 63) // 64


def pack(mask: Mask) -> Words:
    """The bitset of the true positions of `mask`."""
    words = np.zeros(word_count(len(mask)), np.uint64)
    words.view(np.uint8)[: (len(mask) + 7) // 8] = np.packbits(mask, bitorder="little")
    return words


def unpack(words: Words, rows: int) -> Mask:
    """The mask that `pack` made `words` from."""
    return np.unpackbits(words.view(np.uint8), count=rows, bitorder="little").view(np.bool_)


@intrinsic  # type: ignore[untyped-decorator]
def _ones(typing_context: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.uint64), generate


@kernel
def popcount(word: np.uint64) -> int:
    """The number of set bits in one word."""
    return _ones(word)  # type: ignore[no-any-return]


@kernel
def count_common(left: Words, right: Words) -> int:
    """The size of the intersection of two bitsets."""
    total = 0
    for word in range(len(left)):
        total += popcount(left[word] & right[word])
    return total
