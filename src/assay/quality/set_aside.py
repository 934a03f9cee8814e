"""The columns that a search leaves out, each with its reason."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from assay._runtime.arrays import Floats
from assay._runtime.blocks import run_blocks
from assay._runtime.errors import AssayError
from assay._runtime.words import quoted
from assay.data.column import Column, Kind
from assay.data.names import as_names
from assay.data.notes import option
from assay.data.prose import Prose, Word
from assay.quality.leaks import LeakTest
from assay.quality.profile import Profile
from assay.quality.summary import Summary
from assay.quality.target import Target
from assay.splits.bins import Binning
from assay.splits.tally import Tally

Reason = Literal["identifier", "leak", "redundant", "constant", "text", "ignored"]


@dataclass(frozen=True)
class SetAside:
    """A column left out of the search."""

    column: str
    reason: Reason
    text: str


def set_aside(
    profile: Profile,
    target: Target | None,
    ignore: str | Iterable[str] = (),
    keep: str | Iterable[str] = (),
    *,
    words: bool = True,
) -> list[SetAside]:
    """The columns to leave out, in the table's order. `ignore` and `keep` overrule the tests.

    Sentences stay in if they are embedded, or if their `words` may explain a target.
    """
    ignored, kept = ({profile.table.name_of(name) for name in as_names(names)} for names in (ignore, keep))
    goal = {target.column.name} if target else set()
    for clash, both in (
        (ignored & kept, "both kept and ignored"),
        (ignored & goal, "both the target and ignored"),
    ):
        if clash:
            raise AssayError(f"{quoted(min(clash))} cannot be {both}.")
    leaks = LeakTest(target) if target else None

    def judge(position: int) -> SetAside | None:
        summary = profile.columns[position]
        name = summary.column.name
        if name in ignored:
            return SetAside(name, "ignored", f"{quoted(name)} is ignored, as asked.")
        column, values = summary.column, profile.matrix.values[position]
        if isinstance(column, Prose) and column.embedder is None and not (target and words):
            return SetAside(name, "text", f"{quoted(name)} is free text.")
        if name in kept | goal:
            return None
        if leaks and (
            why := leaks.reason(profile.bins.binnings[position], profile.bins.codes[position], values)
            or _leaking_word(leaks, column, values)
        ):
            return SetAside(
                name,
                "leak",
                f"{quoted(name)} is a leak: {why}. If it is known beforehand, give {option('--keep', name)}.",
            )
        return _unusable(summary, values)

    aside = {
        found.column: found
        for found in run_blocks(judge, range(len(profile.columns)), n_jobs=profile.n_jobs)
        if found
    }
    for group in (found.columns for found in profile.restatements if found.copies):
        # The user's choice stands for the group; otherwise its first column does.
        first, *others = sorted(
            (name for name in group if name not in aside and name not in goal),
            key=lambda name: name not in kept,
        ) or [""]
        aside |= {
            name: SetAside(name, "redundant", f"{quoted(name)} is redundant: it restates {quoted(first)}.")
            for name in others
            if name not in kept
        }
    return [aside[name] for name in profile.table.schema.names if name in aside]


def _leaking_word(leaks: LeakTest, column: Column, codes: Floats) -> str | None:
    """How a text restates the target, if the word that goes most with it does."""
    if not isinstance(column, Prose) or leaks.numeric:
        return None
    rows = leaks.target.rows
    words, classes = (
        column.corpus.vocabulary(codes[rows]),
        leaks.target.values[rows, None] == leaks.target.tally.values,
    )
    for at in column.corpus.telling(codes[rows], words, classes)[:1]:
        flags = column.corpus.containing(codes, [words[at]]).toarray()[:, 0].astype(np.float64)
        binning = Binning.of(Word.of(column, words[at]), Tally.of_codes(flags))
        if leaks.reason(binning, binning.codes(flags), flags) == f"it restates {leaks.name}":
            return f"the word {quoted(words[at])} restates {leaks.name}"
    return None


def _unusable(summary: Summary, values: Floats) -> SetAside | None:
    column, name = summary.column, quoted(summary.column.name)
    if summary.distinct + (summary.missing > 0) < 2:
        return SetAside(
            column.name,
            "constant",
            f"{name} {'has the same value in every row' if summary.distinct else 'is empty'}.",
        )
    if column.kind == Kind.IDENTIFIER:
        return SetAside(column.name, "identifier", f"{name} is an identifier: {column.reason}.")
    if isinstance(column, Prose):
        if column.embedder is not None or column.corpus.vocabulary(values):
            return None
        return SetAside(
            column.name, "text", f"{name} is free text with no common word that tells its rows apart."
        )
    if column.kind == Kind.TEXT:
        return SetAside(column.name, "text", f"{name} is text that reads as names, titles or addresses.")
    return None
