"""The distinct texts of a column, and the words in each."""

import threading
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from assay._runtime.arrays import Floats, Ints
from assay._runtime.blocks import run_blocks
from assay.data.lexicon import FILLERS, GIVEN_NAMES, ORDINARY
from assay.data.naming import without_names
from assay.data.prose import rows_of
from assay.data.words import TOKEN, folded, words_in

_FEWEST_TEXTS = 5
_ACRONYM = 3
_BLOCK_TEXTS, _JUDGED_TEXTS = 20_000, 20_000
# Folds run side by side, and would each work out the same thing.
_ONCE = threading.RLock()


class _Index(NamedTuple):
    """`holds[text, word]` as sparse rows, the words, and each one's position."""

    words: list[str]
    positions: dict[str, int]
    holds: Any


class _Usage(NamedTuple):
    """For some `texts`, where a word is not part of a name, and where it is also not capitalised."""

    texts: Ints
    plain: Any
    lower: Any


class Corpus:
    """Distinct `texts`. Rows refer to them by `codes`: positions as floats, and NaN for no text.

    Texts are split once, on first use, in time linear in their length.
    """

    def __init__(self, texts: pl.Series) -> None:
        self.texts = texts
        self._known: dict[str, Any] = {}

    @classmethod
    def of(cls, cells: pl.Series) -> "Corpus":
        """The corpus of a column."""
        return cls(cells.drop_nulls().cast(pl.String).unique().sort())

    def codes(self, cells: pl.Series) -> Floats:
        """The code of each of the column's cells."""
        positions = cells.cast(pl.String).cast(pl.Enum(self.texts), strict=False).to_physical()
        return positions.cast(pl.Float64).to_numpy()

    def vocabulary(self, codes: Floats, fewest: int = _FEWEST_TEXTS) -> list[str]:
        """The words that may be used for some rows, commonest first. No target has a say in them.

        Such a word is in `fewest` different texts but not all, says something, and is not written as a name.
        """
        index, usage = self.once("index", self._index), self.once("usage", self._usage)
        chosen = np.flatnonzero(np.isin(usage.texts, codes))
        every, plain, lower = (
            part.sum(axis=0)
            for part in (index.holds[usage.texts[chosen]], usage.plain[chosen], usage.lower[chosen])
        )
        ordinary = (plain >= fewest) & (2 * plain >= every) & (10 * lower >= every)
        ranked = sorted(
            np.flatnonzero((every >= fewest) & (every < len(chosen))).tolist(),
            key=lambda at: (-every[at], index.words[at]),
        )
        known = (index.words[at] for at in ranked if ordinary[at] or index.words[at] in ORDINARY)
        return list(filter(_says_something, known))

    def containing(self, codes: Floats, words: Sequence[str]) -> Any:
        """`[row, word]` as sparse rows: whether the row's text contains the word."""
        index = self.once("index", self._index)
        # The last text is empty, and the last word is in no text.
        places = [index.positions.get(word, len(index.words)) for word in words]
        return index.holds[rows_of(codes)][:, places]

    def telling(self, codes: Floats, words: Sequence[str], targets: Floats) -> Ints:
        """The positions of `words`, from the most correlated with any of `targets[row, output]`."""
        holds = self.containing(codes, words)
        sizes, centred = holds.sum(axis=0), targets - targets.mean(axis=0)
        sums = np.abs(holds.T @ (centred / centred.std(axis=0).clip(1e-300))).max(axis=1)
        # Rounding keeps the order of the rows from deciding ties.
        strengths = (sums / np.sqrt((sizes * (1 - sizes / len(codes))).clip(1))).round(6)
        return np.argsort(-strengths, kind="stable")

    def once(self, name: str, compute: Callable[[], Any]) -> Any:
        """What `compute` gives, worked out for the first caller alone."""
        with _ONCE:
            if name not in self._known:
                self._known[name] = compute()
            return self._known[name]

    def _index(self) -> _Index:
        tokens, uses = _tokens(pl.concat([self.texts, pl.Series([""])]))
        positions: dict[str, int] = {}
        meanings = [
            [positions.setdefault(word, len(positions)) for word in words_in(token)] for token in tokens
        ]
        return _Index(list(positions), positions, uses @ _sparse(meanings, len(positions) + 1))

    def _usage(self) -> _Usage:
        known = self.once("index", self._index).positions
        texts = np.arange(0, len(self.texts), len(self.texts) // _JUDGED_TEXTS + 1)
        tokens, uses = _tokens(without_names(self.texts.gather(texts)))
        plain = [[known[word]] if (word := folded(token)) in known else [] for token in tokens]
        lower = [[] if _is_capitalised(token) else own for token, own in zip(tokens, plain, strict=True)]
        return _Usage(texts, *(uses @ _sparse(part, len(known) + 1) for part in (plain, lower)))


def _is_capitalised(token: str) -> bool:
    """Short acronyms, such as VPN, are not."""
    return token[0].isupper() and not (token.isupper() and len(token) <= _ACRONYM)


def _says_something(word: str) -> bool:
    return (
        len(word) > 1 and word not in FILLERS and word not in GIVEN_NAMES and not any(map(str.isdigit, word))
    )


def _tokens(texts: pl.Series) -> tuple[list[str], Any]:
    """The distinct tokens, and `[text, token]` as sparse rows."""

    def split(start: int) -> tuple[list[str], Any, Any]:
        found = texts.slice(start, _BLOCK_TEXTS).str.extract_all(TOKEN)
        tokens = found.explode().drop_nulls()
        distinct = tokens.unique().sort()
        return (
            distinct.to_list(),
            tokens.cast(pl.Enum(distinct)).to_physical().to_numpy(),
            found.list.len().to_numpy(),
        )

    positions: dict[str, int] = {}
    blocks = run_blocks(split, range(0, len(texts), _BLOCK_TEXTS), label="reading words")
    tokens = [
        np.array([positions.setdefault(token, len(positions)) for token in distinct], np.int32)[own]
        for distinct, own, _ in blocks
    ]
    return list(positions), _rows(
        np.concatenate(tokens), np.concatenate([block[2] for block in blocks]), len(positions)
    )


def _sparse(rows: list[list[int]], width: int) -> Any:
    return _rows(np.array([one for row in rows for one in row], np.int32), [len(row) for row in rows], width)


def _rows(members: Any, lengths: Any, width: int) -> Any:
    from scipy.sparse import csr_array

    starts = np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])
    return csr_array((np.ones(len(members), np.bool_), members, starts), (len(lengths), width))
