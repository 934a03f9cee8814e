"""Whether one text could be a typo or a short form of another. Each function takes many pairs at once."""

from collections.abc import Callable

import numpy as np
import polars as pl
from rapidfuzz import process
from rapidfuzz.distance import OSA, LCSseq

from assay._runtime.arrays import Int32s, Ints, Mask
from assay.prepare.duplicates.vocabulary import FAMILY_OF

_CONTRACTION = r"^(..?[^aeiou]{2}|.[^aeiou]{1,4})$"


def lengths(texts: pl.Series) -> Ints:
    """The characters in each text."""
    return texts.str.len_chars().to_numpy().astype(np.int64)


def unspaced(texts: pl.Series) -> pl.Series:
    """Texts with their words run together."""
    return texts.str.replace_all(" ", "", literal=True)


def first_words(texts: pl.Series) -> pl.Series:
    """Each text's first word, with any form of address before it."""
    return texts.str.extract(r"^((?:(?:mr|mrs|ms|miss) )?\S*)")


def rhyme(one: pl.Series, other: pl.Series) -> Mask:
    """Whether texts differ in the first letter alone, as Tina and Gina do. C and K are one sound."""
    heads = [side.str.head(1).str.replace("k", "c", literal=True) for side in (one, other)]
    return ((heads[0] != heads[1]) & (one.str.slice(1) == other.str.slice(1))).to_numpy()


def family(words: pl.Series) -> pl.Series:
    """A number that a given name shares with its nicknames, or a gap for any other word."""
    return words.replace_strict(FAMILY_OF, default=None, return_dtype=pl.Int32)


def edits(one: pl.Series, other: pl.Series) -> Int32s:
    """The fewest insertions, deletions, substitutions and swaps of neighbours between each pair."""
    return _scores(OSA.distance, one, other)


def unshared_words(one: pl.Series, other: pl.Series) -> tuple[pl.Series, pl.Series]:
    """The words of each text that the other lacks, in their order."""
    # Polars' own set difference shuffles the words.
    these, those = _keyed_words(one), _keyed_words(other)
    return _without(these, those), _without(those, these)


def without_extra_initials(one: pl.Series, other: pl.Series) -> pl.Series:
    """`one` without its initials, where it has more words than `other`, as with a middle initial."""
    longer = one.str.count_matches(" ", literal=True) > other.str.count_matches(" ", literal=True)
    return one.str.replace_all(r" \p{L}\b", "").zip_with(longer, one)


def look_alike(one: pl.Series, other: pl.Series) -> Mask:
    """Whether texts differ only by slips: word for word if they have as many words, or else as wholes."""
    alike = _is_slip(unspaced(one), unspaced(other))
    spaces = one.str.count_matches(" ", literal=True)
    parallel = ((spaces > 0) & (spaces == other.str.count_matches(" ", literal=True))).arg_true().to_numpy()
    if len(parallel):
        one, other, counts = (
            one[parallel],
            other[parallel],
            spaces[parallel].to_numpy() + 1,
        )
        words = one.str.split(" ").explode(), other.str.split(" ").explode()
        each = _is_slip(*words) | (family(words[0]) == family(words[1])).fill_null(False).to_numpy()
        starts = np.cumsum(counts, dtype=np.int64) - counts
        alike[parallel] = np.logical_and.reduceat(each, starts) | (edits(unspaced(one), unspaced(other)) <= 1)
    return alike


def _is_slip(one: pl.Series, other: pl.Series) -> Mask:
    shorter, longer = np.sort([lengths(one), lengths(other)], axis=0)
    initial = (one.str.head(1) == other.str.head(1)).to_numpy()
    # First letters are seldom mistyped, so a different one needs a longer word to pass.
    letters = longer - ~initial
    allowed = letters // 14 + (letters >= 3) + (letters >= 7)
    sides = pl.lit(one), pl.lit(other)
    prefix = pl.select(sides[0].str.starts_with(sides[1]) | sides[1].str.starts_with(sides[0]))
    slip = prefix.to_series().to_numpy(writable=True)
    near = np.flatnonzero(~slip & (longer - shorter <= allowed))
    slip[near] = edits(one[near], other[near]) <= allowed[near]
    # A contraction, as "blvd" is, keeps the first letter and some of the others in order.
    contracted = (one.str.contains(_CONTRACTION) | other.str.contains(_CONTRACTION)).to_numpy()
    brief = np.flatnonzero(~slip & initial & contracted & (shorter <= 5))
    slip[brief] = _scores(LCSseq.similarity, one[brief], other[brief]) == shorter[brief]
    return slip


def _scores(scorer: Callable[..., int], one: pl.Series, other: pl.Series) -> Int32s:
    return np.asarray(process.cpdist(one.to_list(), other.to_list(), scorer=scorer, dtype=np.int32))


def _keyed_words(texts: pl.Series) -> pl.DataFrame:
    words = texts.str.split(" ").to_frame("word").with_row_index("pair").explode("word")
    return words.with_columns(key=pl.col("word").hash() ^ pl.col("pair").hash())


def _without(words: pl.DataFrame, others: pl.DataFrame) -> pl.Series:
    kept = words.select("pair", pl.when(~pl.col("key").is_in(others["key"].implode())).then("word"))
    return kept.group_by("pair", maintain_order=True).agg("word")["word"].list.join(" ")
