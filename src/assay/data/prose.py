"""A column of text that is read for its meaning, and the columns that are derived from it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import groupby
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
import polars as pl

from assay._runtime.arrays import Floats, Ints, Mask
from assay._runtime.memory import require_memory
from assay.data.column import Column, Kind, Level
from assay.data.matrix import Matrix
from assay.data.parsing import Parsing

if TYPE_CHECKING:
    from assay.data.corpus import Corpus

AnyColumn = TypeVar("AnyColumn", bound=Column)


@dataclass(frozen=True)
class Prose(Column):
    """Text that stands for its words or, with an `embedder`, for its vector.

    In a matrix it is `holding` a corpus, and its values are codes in that. A stored one holds no text.
    """

    embedder: Any = field(default=None, compare=False, repr=False)
    corpus: "Corpus" = field(init=False, compare=False, repr=False)

    @classmethod
    def of(cls, column: Column, embedder: Any = None) -> "Prose":
        """A column of text, to be read so."""
        return cls(column.name, Kind.TEXT, column.reason, (), column.parsing, embedder=embedder)

    def holding(self, cells: pl.Series) -> "Prose":
        """This column with the corpus of some cells."""
        from assay.data.corpus import Corpus

        held = replace(self)
        object.__setattr__(held, "corpus", Corpus.of(cells))
        return held

    def encode(self, values: pl.Series) -> Floats:
        return self.corpus.codes(values)

    def vectors(self, codes: Floats) -> Floats:
        """`[row, axis]`, and zeros for no text. Each distinct text is embedded once."""

        def embed() -> Floats:
            return np.pad(self.embedder.embed(self.corpus.texts.to_list()), ((0, 1), (0, 0)))

        return np.asarray(self.corpus.once("vectors", embed)[rows_of(codes)])


@dataclass(frozen=True, kw_only=True)
class Derived(Column):
    """A column that is worked out from `source`. It is never missing."""

    source: Prose


@dataclass(frozen=True, kw_only=True)
class Word(Derived):
    """Whether the text contains `word`. Any text contains the empty word, and a missing one none."""

    word: str

    @classmethod
    def of(cls, source: Prose, word: str) -> "Word":
        """The column of one word."""
        name = f'{source.name} contains "{word}"' if word else f"{source.name} is filled in"
        return cls(name, Kind.BINARY, "", (False, True), Parsing("boolean"), source=source, word=word)

    def mask(self, matrix: Matrix) -> Mask:
        """Which rows contain the word, in a matrix that has this column or its source."""
        return np.asarray(derive(matrix, (self,)).values[0] == 1)


@dataclass(frozen=True, kw_only=True)
class Axis(Derived):
    """One coordinate of the text's vector, which has length 1."""

    position: int

    @classmethod
    def of(cls, source: Prose, position: int) -> "Axis":
        """The column of one coordinate."""
        name = f"{source.name} axis {position + 1}"
        return cls(name, Kind.NUMERIC, "", (), Parsing("float"), source=source, position=position)


def as_prose(column: Column, cells: pl.Series) -> Column:
    """A column of sentences as `Prose`. Names, addresses and all other kinds stay as they are."""
    if column.kind != Kind.TEXT or column.parsing.storage != "string" or isinstance(column, Prose):
        return column
    from assay.data.kinds import ASKED
    from assay.data.naming import is_prose

    return Prose.of(column).holding(cells) if column.reason == ASKED or is_prose(cells) else column


def corpus_of(column: Column) -> "Corpus":
    """The texts that a column's codes stand for: those of `Prose`, or the levels of labels."""
    return column.corpus if isinstance(column, Prose) else _corpus_of_labels(column.levels)


@lru_cache(maxsize=8)
def _corpus_of_labels(levels: tuple[Level, ...]) -> "Corpus":
    from assay.data.corpus import Corpus

    return Corpus(pl.Series(levels, dtype=pl.String))


def rows_of(codes: Floats) -> Ints:
    """Codes as positions in a table with a row for each text, and a last one for no text."""
    return np.nan_to_num(codes, nan=-1).astype(np.int64)


def bare(column: AnyColumn) -> AnyColumn:
    """The column without any corpus, as a model or a finding keeps it."""
    return replace(column) if isinstance(column, Prose) else column


def sources(columns: Iterable[Column]) -> tuple[Column, ...]:
    """The columns of the table that these come from, each once."""
    own = (column.source if isinstance(column, Derived) else column for column in columns)
    return tuple({column.name: column for column in own}.values())


def derive(matrix: Matrix, columns: Sequence[Column]) -> Matrix:
    """The matrix of `columns`, from one that has them or their sources."""
    if not any(isinstance(column, Derived) for column in columns):
        return matrix
    work = f"encoding {matrix.rows:,} rows as {len(columns):,} numbers"
    require_memory(8.0 * matrix.rows * len(columns), work, "Pass fewer rows at a time.")
    values, start = np.zeros((len(columns), matrix.rows)), 0

    def origin(column: Column) -> tuple[str, type]:
        absent = isinstance(column, Derived) and column.name not in matrix.positions
        return (sources([column])[0].name, type(column)) if absent else (column.name, Column)

    for (name, kind), group in groupby(columns, origin):
        own: list[Any] = list(group)
        out, start = values[start : start + len(own)], start + len(own)
        source: Any = matrix.columns[matrix.positions[name]]
        if kind is Word:
            _mark(corpus_of(source), matrix[name], [one.word for one in own], out)
        else:
            out[:] = (
                source.vectors(matrix[name]).T[[one.position for one in own]]
                if kind is Axis
                else matrix[name]
            )
    return Matrix(tuple(columns), values)


def _mark(corpus: "Corpus", codes: Floats, words: list[str], out: Floats) -> None:
    if any(words):
        rows, places = corpus.containing(codes, words).nonzero()
        out[places, rows] = 1
    if "" in words:
        out[words.index("")] = ~np.isnan(codes)
