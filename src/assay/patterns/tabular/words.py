"""The words of a table's texts, as columns that the search for drivers can combine with any other."""

import numpy as np

from assay._runtime.arrays import Bytes, Floats, Ints, Mask
from assay.data import Matrix
from assay.data.prose import Prose, Word
from assay.splits.bins import Binning, Bins

_MOST_WORDS, _STRONGEST, _COMMONEST = 5000, 60, 20


def with_words(bins: Bins, matrix: Matrix, rows: Ints | None, outcomes: list[Mask]) -> tuple[Bins, int]:
    """`bins` with a column for each promising word, and the number of words that were passed over.

    The outcomes help to choose among the words, so those passed over still count as tested.
    """
    binnings, codes, passed = list(bins.binnings), [bins.codes], 0
    for column in (one.column for one in bins.binnings if isinstance(one.column, Prose)):
        texts = matrix[column.name] if rows is None else matrix[column.name][rows]
        words = column.corpus.vocabulary(texts)[:_MOST_WORDS]
        chosen = _promising(column, texts, words, outcomes)
        flags: Bytes = np.ascontiguousarray(column.corpus.containing(texts, chosen).T.toarray()).view(
            np.uint8
        )
        binnings += [_binning(column, word, own) for word, own in zip(chosen, flags, strict=True)]
        codes.append(flags)
        passed += len(words) - len(chosen)
    return (bins if len(codes) == 1 else Bins(tuple(binnings), np.concatenate(codes))), passed


def _promising(column: Prose, texts: Floats, words: list[str], outcomes: list[Mask]) -> list[str]:
    """The words most linked with an outcome; and the commonest, which may be half of an interaction."""
    strongest = column.corpus.telling(texts, words, np.column_stack(outcomes))[:_STRONGEST]
    return [words[at] for at in sorted({*strongest.tolist(), *range(min(_COMMONEST, len(words)))})]


def _binning(column: Prose, word: str, flags: Bytes) -> Binning:
    return Binning(
        Word.of(Prose.of(column), word), np.empty(0), np.arange(2.0), np.bincount(flags, minlength=2)
    )
