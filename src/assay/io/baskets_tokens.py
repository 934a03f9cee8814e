"""Lines of separated words, turned into codes in one pass over the bytes.

Splitting with a dataframe library took longer than the whole search on most files.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from assay._runtime.arrays import Bytes, Int32s, Ints, Mask, Words
from assay._runtime.blocks import thread_count
from assay._runtime.effort import run_sized
from assay._runtime.ragged import Ragged, offsets_of, stacked
from assay._runtime.steps import kernel_loop, kernel_step

_NEWLINE = 10
_BLOCK_BYTES = (1 << 19, 1 << 24)
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


class _Dictionary(NamedTuple):
    """An open-addressing table of the distinct words, each kept as its place in the text."""

    slots: Int32s  # A word's code plus one, or 0.
    keys: Words
    starts: Ints
    lengths: Ints


def split_lines(text: bytes, separators: bytes, n_jobs: int | None = None) -> tuple[Ragged, pl.Series]:
    """Each line of UTF-8 `text` as codes, and the word for each code; several codes may share one.

    Lines end in LF. Empty words are left out.
    """
    text = text if text.endswith(b"\n") else text + b"\n"
    ends = np.zeros(256, np.bool_)
    ends[[_NEWLINE, *separators]] = True
    parts = run_sized(
        lambda block: _split_block(text, *block, ends), _blocks(text, n_jobs), len(text) // 2, n_jobs
    )
    for (rows, _), shift in zip(
        parts, offsets_of(np.array([len(words) for _, words in parts])), strict=False
    ):
        rows.cells[:] += np.uint32(shift)
    return stacked([rows for rows, _ in parts]), pl.concat([words for _, words in parts])


def _blocks(text: bytes, n_jobs: int | None) -> list[tuple[int, int]]:
    size = int(np.clip(len(text) // thread_count(n_jobs) + 1, *_BLOCK_BYTES))
    cuts = {text.index(b"\n", start) + 1 for start in range(size, len(text), size)}
    return list(pairwise(sorted({0, *cuts, len(text)})))


def _split_block(text: bytes, start: int, stop: int, ends: Mask) -> tuple[Ragged, pl.Series]:
    block = np.frombuffer(text, np.uint8, stop - start, start)
    lines = np.count_nonzero(block == _NEWLINE)
    rows = Ragged(np.zeros(lines + 1, np.int64), np.empty(len(block) // 2 + 1, np.uint32))
    room, found = 1 << 14, -1
    while found < 0:
        slots, keys = np.zeros(4 * room, np.int32), np.empty(room, np.uint64)
        words = _Dictionary(slots, keys, np.empty(room, np.int64), np.empty(room, np.int64))
        found, room = _split(block, ends, words, rows), room * 8
    return Ragged(rows.offsets, rows.cells[: rows.offsets[-1]]), _spelled(block, words, found)


def _spelled(block: Bytes, words: _Dictionary, found: int) -> pl.Series:
    offsets = offsets_of(words.lengths[:found] + 1)
    letters = block[np.repeat(words.starts[:found] - offsets[:-1], np.diff(offsets)) + np.arange(offsets[-1])]
    letters[offsets[1:] - 1] = _NEWLINE
    return pl.Series(letters.tobytes().decode().split("\n")[:-1], dtype=pl.String)


@kernel_loop
def _split(text: Bytes, ends: Mask, words: _Dictionary, out: Ragged) -> int:
    """Fill `out` and return the number of distinct words, or -1 if the dictionary is too small."""
    found = used = line = start = 0
    key = np.uint64(0)
    for place in range(len(text)):
        if not ends[text[place]]:
            key = (
                (key << np.uint64(8) | key >> np.uint64(56)) + text[place] + (key >> np.uint64(56)) * _GOLDEN
            )
            continue
        if place > start:
            out.cells[used] = code = _code(text, start, place - start, key, words, found)
            found, used = found + (code == found), used + 1
            if found == len(words.keys):
                return -1
        if text[place] == _NEWLINE:
            line += 1
            out.offsets[line] = used
        start, key = place + 1, np.uint64(0)
    return found


@kernel_step
def _code(text: Bytes, start: int, length: int, key: np.uint64, words: _Dictionary, fresh: int) -> int:
    """The word's code; a new word gets `fresh`. Up to eight bytes, the key is the word itself."""
    slot, last = key * _GOLDEN >> np.uint64(32), np.uint64(len(words.slots) - 1)
    while words.slots[slot & last]:
        code = np.uint32(words.slots[slot & last] - 1)
        alike = words.keys[code] == key and words.lengths[code] == length
        if alike and (length <= 8 or _same(text, start, words.starts[code], length)):
            return int(code)
        slot += np.uint64(1)
    words.slots[slot & last] = fresh + 1
    words.keys[fresh], words.starts[fresh], words.lengths[fresh] = key, start, length
    return fresh


@kernel_step
def _same(text: Bytes, first: int, second: int, length: int) -> bool:
    differences = 0
    for place in range(length):
        differences += text[first + place] != text[second + place]
    return differences == 0
