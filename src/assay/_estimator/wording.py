"""Text as the columns that a model learns from: its words, or the axes of its vectors."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from assay._runtime.arrays import Floats
from assay.data import Column, Matrix
from assay.data.prose import Axis, Prose, Word, derive

_FEWEST_WORDS, _USUAL_WORDS, _MOST_WORDS, _WORD_CELLS = 100, 400, 1000, 8_000_000
# Rare words prove nothing one by one, but together they are worth some points of accuracy.
_FEWEST_TEXTS = 2


def holds_prose(matrix: Matrix) -> bool:
    """Whether any column is text to be read."""
    return any(isinstance(column, Prose) for column in matrix.columns)


def width_of(columns: Iterable[Column]) -> int:
    """About how many columns a model learns from, for a budget."""
    return sum(_USUAL_WORDS if isinstance(column, Prose) else 1 for column in columns)


def spelled_out(matrix: Matrix, targets: Floats, most: int | None = None) -> Matrix:
    """Training rows, with each text replaced by columns that these rows alone choose.

    `targets[row, output]` is an amount or a flag for each class. Where there are more words than the budget
    allows, those that go most with it are kept.
    """
    if not holds_prose(matrix):
        return matrix
    texts = sum(isinstance(column, Prose) for column in matrix.columns)
    most = min(most or _MOST_WORDS, max(_FEWEST_WORDS, _WORD_CELLS // (matrix.rows * texts)))
    parts = (
        _columns(column, codes, targets, most) if isinstance(column, Prose) else [column]
        for column, codes in zip(matrix.columns, matrix.values, strict=True)
    )
    return derive(matrix, [column for part in parts for column in part])


def _columns(column: Prose, codes: Floats, targets: Floats, most: int) -> list[Column]:
    source = replace(column)
    if column.embedder is not None:
        found: list[Column] = [Axis.of(source, axis) for axis in range(column.vectors(codes[:1]).shape[1])]
    else:
        words = column.corpus.vocabulary(codes, _FEWEST_TEXTS)
        if len(words) > most:
            words = [words[at] for at in column.corpus.telling(codes, words, targets)[:most]]
        found = [Word.of(source, word) for word in words]
    return found + [Word.of(source, "")] * bool(np.isnan(codes).any() or not found)
