"""The columns that a search leaves out, each with its reason."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from assay._runtime.blocks import run_blocks
from assay._runtime.errors import AssayError
from assay._runtime.words import quoted
from assay.data.column import Kind
from assay.data.names import as_names
from assay.data.notes import option
from assay.quality.leaks import LeakTest
from assay.quality.profile import Profile
from assay.quality.summary import Summary
from assay.quality.target import Target

Reason = Literal["identifier", "leak", "redundant", "constant", "text", "ignored"]


@dataclass(frozen=True)
class SetAside:
    """A column left out of the search."""

    column: str
    reason: Reason
    text: str


def set_aside(
    profile: Profile, target: Target | None, ignore: str | Iterable[str] = (), keep: str | Iterable[str] = ()
) -> list[SetAside]:
    """The columns to leave out, in the table's order. `ignore` and `keep` overrule the tests."""
    ignored, kept = ({profile.table.name_of(name) for name in as_names(names)} for names in (ignore, keep))
    goal = {target.column.name} if target else set()
    for clash, words in (
        (ignored & kept, "both kept and ignored"),
        (ignored & goal, "both the target and ignored"),
    ):
        if clash:
            raise AssayError(f"{quoted(min(clash))} cannot be {words}.")
    leaks = LeakTest(target) if target else None

    def judge(position: int) -> SetAside | None:
        summary = profile.columns[position]
        name = summary.column.name
        if name in ignored:
            return SetAside(name, "ignored", f"{quoted(name)} is ignored, as asked.")
        if name in kept | goal:
            return None
        if leaks and (
            why := leaks.reason(
                profile.bins.binnings[position], profile.bins.codes[position], profile.matrix.values[position]
            )
        ):
            return SetAside(
                name,
                "leak",
                f"{quoted(name)} is a leak: {why}. If it is known beforehand, give {option('--keep', name)}.",
            )
        return _unusable(summary)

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


def _unusable(summary: Summary) -> SetAside | None:
    column, name = summary.column, quoted(summary.column.name)
    if summary.distinct + (summary.missing > 0) < 2:
        return SetAside(
            column.name,
            "constant",
            f"{name} {'has the same value in every row' if summary.distinct else 'is empty'}.",
        )
    if column.kind == Kind.IDENTIFIER:
        return SetAside(column.name, "identifier", f"{name} is an identifier: {column.reason}.")
    if column.kind == Kind.TEXT:
        return SetAside(column.name, "text", f"{name} is free text.")
    return None
