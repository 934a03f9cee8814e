"""Embedded text in a search by distance: as coordinates, and told of in words."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import hadamard

from assay._runtime.arrays import Floats, Mask
from assay._runtime.words import listed, percent, quoted, short
from assay.data import Column, Matrix
from assay.data.prose import Axis, Prose, bare, derive, rows_of
from assay.outliers.fences import far_fence
from assay.outliers.reasons import Reason

_AXES, _FITTED_TEXTS = 16, 20_000
_WORDS, _EXAMPLES, _LEAST_Z = 6, 3, 3.0
_NEIGHBOURS, _PEER_ROWS, _BLOCK_TEXTS, _LEAST_LIKENESS = 10, 10_000, 1000, 0.01


class Theme(NamedTuple):
    """What the texts of a cluster are about: its telling `words`, and the `examples` nearest its middle."""

    column: str
    words: tuple[str, ...]
    trait: str
    examples: tuple[str, ...]


class OddText(Reason):
    """A row that is unusual for what its text says."""

    @classmethod
    def of(cls, column: Prose, position: int, code: float) -> "OddText":
        """The reason of the row at `position`."""
        text = "" if np.isnan(code) else column.corpus.texts[int(code)]
        return cls(position, column.name, text, "a text like the others", implied=False)

    @property
    def text(self) -> str:
        why = f"unlike the other texts: {quoted(self.value, 160)}" if self.value else "missing."
        return f"{short(self.column, 60)} is {why}"


def texts_of(matrix: Matrix) -> list[Prose]:
    """The columns of text."""
    return [column for column in matrix.columns if isinstance(column, Prose)]


def with_main_axes(matrix: Matrix) -> Matrix:
    """The matrix with each text as 16 coordinates, along which its vectors vary most."""
    if not texts_of(matrix):
        return matrix
    parts = [
        (_axes(column, _AXES), _main_axes(column, values))
        if isinstance(column, Prose)
        else ([column], values[None])
        for column, values in zip(matrix.columns, matrix.values, strict=True)
    ]
    return Matrix(
        tuple(one for columns, _ in parts for one in columns), np.concatenate([values for _, values in parts])
    )


def with_all_axes(matrix: Matrix) -> Matrix:
    """The matrix with each text as its whole vector. What is odd about a text lies off the main axes."""
    parts = (
        _axes(column, column.vectors(np.zeros(1)).shape[1]) if isinstance(column, Prose) else [column]
        for column in matrix.columns
    )
    return derive(matrix, [one for part in parts for one in part])


def theme(column: Prose, codes: Floats, inside: Mask, vocabulary: list[str]) -> Theme:
    """The words that are clearly commoner in some rows than in the rest, and their most typical texts."""
    holds, share = column.corpus.containing(codes, vocabulary), inside.mean()
    own, every = holds.T @ inside.astype(np.float64), holds.sum(axis=0)
    spread = np.sqrt(every * (1 - every / len(codes)) * share * (1 - share)).clip(1e-9)
    z = (own - every * share) / spread
    best = [at for at in np.argsort(-z, kind="stable")[:_WORDS] if z[at] >= _LEAST_Z]
    shown = listed(f'"{vocabulary[at]}" ({percent(own[at] / inside.sum())})' for at in best)
    trait = f"{short(column.name, 60)} stands out for {shown}" * bool(best)
    return Theme(column.name, tuple(vocabulary[at] for at in best), trait, _examples(column, codes[inside]))


def oddness(column: Prose, codes: Floats, generator: np.random.Generator) -> Floats:
    """One over each text's mean cosine with its ten nearest rows, where 1 is the cut-off; 0 for no text.

    Distances between unit vectors crowd under a ceiling, so that an odd text would hardly stand out by them.
    """
    texts, filled = np.arange(float(len(column.corpus.texts))), np.sort(codes[~np.isnan(codes)])
    if len(texts) < 2:
        return np.zeros(len(codes))
    peers = generator.permutation(filled)[:_PEER_ROWS]
    count, others = min(_NEIGHBOURS, len(peers) // 2), column.vectors(peers).T

    def likeness(some: Floats) -> Floats:
        nearest = np.sort(np.partition(column.vectors(some) @ others, -count - 1)[:, -count - 1 :])
        # A text that is among the peers is its own nearest.
        return np.asarray(
            np.where(np.isin(some, peers)[:, None], nearest[:, :-1], nearest[:, 1:]).mean(axis=1)
        )

    blocks = np.array_split(texts, len(texts) // _BLOCK_TEXTS + 1)
    ratios = 1 / np.concatenate(list(map(likeness, blocks))).clip(_LEAST_LIKENESS).astype(np.float64)
    return np.asarray(np.append(ratios / far_fence(ratios), 0)[rows_of(codes)])


def _axes(column: Prose, count: int) -> list[Column]:
    source = bare(column)
    return [Axis.of(source, position) for position in range(count)]


def _main_axes(column: Prose, codes: Floats) -> Floats:
    """Principal components, turned so that all vary alike. Standardising them then keeps their distances."""
    vectors = column.vectors(np.arange(float(len(column.corpus.texts))))
    some = vectors[:: len(vectors) // _FITTED_TEXTS + 1].astype(np.float64)
    some -= some.mean(axis=0)
    axes = np.linalg.eigh(some.T @ some)[1][:, ::-1][:, :_AXES]
    places = vectors @ (axes @ hadamard(_AXES)[: axes.shape[1]] / np.sqrt(_AXES))
    return np.asarray(np.vstack([places, np.full(_AXES, np.nan)])[rows_of(codes)].T)


def _examples(column: Prose, codes: Floats) -> tuple[str, ...]:
    texts, counts = np.unique(codes[~np.isnan(codes)], return_counts=True)
    vectors = column.vectors(texts)
    nearest = texts[np.argsort(-(vectors @ (counts @ vectors)), kind="stable")[:_EXAMPLES]]
    return tuple(column.corpus.texts.gather(nearest.astype(np.int64)))
