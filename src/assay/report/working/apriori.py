"""Apriori's candidates, level by level."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from assay._runtime.errors import AssayError
from assay._runtime.ragged import Codes
from assay._runtime.recall import recalled
from assay._runtime.words import counted
from assay.patterns.frequent.joining import joined, partners, pruned
from assay.patterns.levels import Level, RowFinder
from assay.report.working.ask import Ask
from assay.report.working.blocks import Blocks, Equation, Step, Title
from assay.report.working.numerals import number, series

# A level with more candidates than this ends the working.
_MOST_CANDIDATES, _FIRST_LEVELS = 200_000, 6


def inputs_of(result: Any) -> Any:
    """What a search for patterns was run on."""
    if (inputs := recalled(result)) is None:
        raise AssayError("these patterns come without their baskets. Find them again from baskets in memory.")
    return inputs


def levels(result: Any, ask: Ask) -> Blocks:
    """The working of `itemsets`. Whichever algorithm found them, Apriori finds the same."""
    scope, lengths = inputs_of(result)
    vocabulary, least, tally = result.vocabulary, result.min_count, scope.tally(result.n_jobs)
    yield Title("Apriori")
    yield f"An itemset is frequent if at least {least:,} of the {counted(result.size, 'basket')} hold it."
    yield Equation("support", "count / baskets")
    if len(scope.required):
        yield f"Only the baskets with {items(scope.required, vocabulary)} are counted, so every itemset has that too."
    present = np.flatnonzero(scope.counts)
    level, longest = (
        Level(present.astype(np.uint32)[:, None], scope.counts[present]),
        lengths.most - len(scope.required),
    )
    yield Step("Count each item")
    while True:
        yield from _counted(level, result, ask)
        frequent = level.where(level.counts >= least).table
        if (
            not len(frequent)
            or level.length >= longest
            or not (size := int((later := partners(frequent)).sum()))
        ):
            yield (
                "That is the longest that was asked for."
                if level.length >= longest
                else "No two itemsets are left to join, so the search ends."
            )
            return
        if size > _MOST_CANDIDATES or level.length >= ask.first(level.length + 1, _FIRST_LEVELS):
            yield f"The search goes on in this way, with {counted(size, 'join')} for level {level.length + 1}."
            return
        yield Step(f"Join, prune and count the itemsets of {level.length + 1}")
        table = yield from _candidates(joined(frequent, later), frequent, vocabulary, ask)
        if not len(table):
            yield "No candidate is left, so the search ends."
            return
        level = Level(table, tally.in_all(table))


def items(codes: Any, vocabulary: pl.Series) -> str:
    """Some items, by their codes."""
    return series(vocabulary.gather(np.asarray(codes, np.int64)).to_list())


def _counted(level: Level, result: Any, ask: Ask) -> Blocks:
    frequent = level.counts >= result.min_count
    yield f"Level {level.length}: {counted(len(frequent), 'candidate')}, {int(frequent.sum()):,} frequent."
    is_whole = ask.rows(len(frequent)) == len(frequent)
    order = range(len(frequent)) if is_whole else np.argsort(-level.counts, kind="stable")
    lines = (
        (
            items(level.table[at], result.vocabulary),
            level.counts[at],
            "yes" if frequent[at] else "no",
            f"{level.counts[at]:,} / {result.size:,} = {number(level.counts[at] / result.size)}",
        )
        for at in order
    )
    yield ask.table(("items", "count", "frequent", "support"), lines, len(frequent), "candidate")


def _candidates(merged: Codes, frequent: Codes, vocabulary: pl.Series, ask: Ask) -> Any:
    """Yields the join and its pruning, and returns the candidates that are left."""
    finder = RowFinder(frequent)
    kept = pruned(merged, finder)
    if merged.shape[1] == 2:
        yield "Every pair of frequent items is a candidate."
        return kept

    def lines() -> Iterator[tuple[str, ...]]:
        for row in merged:
            subsets = np.array([np.delete(row, place) for place in range(len(row))])
            rare = subsets[finder.find(subsets) < 0]
            verdict = f"prune: {{{items(rare[0], vocabulary)}}} is not frequent" if len(rare) else "keep"
            yield (
                " + ".join(f"{{{items(one, vocabulary)}}}" for one in subsets[:-3:-1]),
                items(row, vocabulary),
                verdict,
            )

    yield (
        f"Two frequent itemsets that differ only in their last item are joined, which gives {len(merged):,}. "
        f"Those with a subset that is not frequent are pruned, which leaves {len(kept):,}."
    )
    yield ask.table(("joined", "candidate", "verdict"), lines(), len(merged), "join")
    return kept
