"""The words of a table's texts, as columns that the search for drivers can combine with any other."""

import numpy as np
import polars as pl

from assay._runtime.arrays import Bytes, Floats, Ints, Mask
from assay.data import Column, Kind, Matrix
from assay.data.corpus import Corpus
from assay.data.kinds import ASKED
from assay.data.naming import is_prose
from assay.data.prose import Prose, Word, corpus_of
from assay.data.words import words_of_text
from assay.splits.bins import Binning, Bins

_MOST_WORDS, _STRONGEST, _COMMONEST = 5000, 60, 20
# The fewest labels, and the fewest words that they have on average.
_WORDY_LABELS = ((6, 4), (50, 2))


def with_words(
    bins: Bins, matrix: Matrix, rows: Ints | None, outcomes: list[Mask], *, labels: bool = False
) -> tuple[Bins, int]:
    """`bins` with a column for each promising word, and the number of words that were passed over.

    The outcomes help to choose among the words, so those passed over still count as tested. With
    `labels`, a column of wordy labels gives its words too, and keeps its levels.
    """
    binnings, codes, passed = list(bins.binnings), [bins.codes], 0
    columns = (one.column for one in bins.binnings)
    for column in (one for one in columns if isinstance(one, Prose) or (labels and _is_wordy(one))):
        texts = matrix[column.name] if rows is None else matrix[column.name][rows]
        corpus, words = corpus_of(column), _vocabulary(column, texts)[:_MOST_WORDS]
        chosen = _promising(corpus, texts, words, outcomes)
        flags: Bytes = np.ascontiguousarray(corpus.containing(texts, chosen).T.toarray()).view(np.uint8)
        binnings += [_binning(column, word, own) for word, own in zip(chosen, flags, strict=True)]
        codes.append(flags)
        passed += len(words) - len(chosen)
    return (bins if len(codes) == 1 else Bins(tuple(binnings), np.concatenate(codes))), passed


def _is_wordy(column: Column) -> bool:
    """Whether a column holds labels that are sentences, or very many phrases, as from templates."""
    if column.kind != Kind.NOMINAL or column.parsing.storage != "string" or column.reason == ASKED:
        return False
    labels = pl.Series(column.name, column.levels, pl.String)
    words = labels.str.count_matches(r"\S+").sum() / max(1, len(labels))
    return any(len(labels) >= many and words >= long for many, long in _WORDY_LABELS) and is_prose(labels)


def _vocabulary(column: Column, texts: Floats) -> list[str]:
    """Of labels, the words that two share. A variant counts as its label, so they must agree on a word."""
    if isinstance(column, Prose):
        return column.corpus.vocabulary(texts)
    disputed = {word for one, other in column.spellings for word in words_of_text(one) ^ words_of_text(other)}
    return [word for word in corpus_of(column).vocabulary(texts, 2) if word not in disputed]


def _promising(corpus: Corpus, texts: Floats, words: list[str], outcomes: list[Mask]) -> list[str]:
    """The words most linked with an outcome; and the commonest, which may be half of an interaction."""
    strongest = corpus.telling(texts, words, np.column_stack(outcomes))[:_STRONGEST]
    return [words[at] for at in sorted({*strongest.tolist(), *range(min(_COMMONEST, len(words)))})]


def _binning(column: Column, word: str, flags: Bytes) -> Binning:
    return Binning(
        Word.of(Prose.of(column), word), np.empty(0), np.arange(2.0), np.bincount(flags, minlength=2)
    )
