"""Apriori's candidates, level by level."""

from typing import Any

import numpy as np

from assay._runtime.ragged import Codes
from assay._runtime.recall import recalled
from assay._runtime.words import counted
from assay.patterns.frequent.joining import joined, partners, pruned
from assay.patterns.levels import Level, RowFinder
from assay.report.working.ask import Ask
from assay.report.working.blocks import Blocks, Equation, Step, Title
from assay.report.working.numerals import braced, number, series

# A level with more candidates than this ends the working.
_MOST_CANDIDATES, _FIRST_LEVELS = 500_000, 6


NO_BASKETS = "There is no working to show for patterns that were loaded, or were found part by part."


def levels(result: Any, ask: Ask) -> Blocks:
    """The working of `itemsets`. Whichever algorithm found them, Apriori finds the same."""
    if (inputs := recalled(result)) is None:
        yield NO_BASKETS
        return
    (scope, lengths), least = inputs, result.min_count
    yield Title("Apriori")
    yield f"An itemset is frequent if at least {least:,} of the {counted(result.size, 'basket')} hold it."
    yield Equation("support", "count / baskets")
    if len(scope.required):
        required = series(_items(scope.required, result))
        yield f"Only the baskets with {required} are counted, so every itemset below has that too."
    yield from _passes(scope, lengths.most - len(scope.required), result, ask)


def _passes(scope: Any, longest: int, result: Any, ask: Ask) -> Blocks:
    present, tally = np.flatnonzero(scope.counts), scope.tally(result.n_jobs)
    level = Level(present.astype(np.uint32)[:, None], scope.counts[present])
    yield Step("Count each item")
    while len(level.counts):
        yield from _counted(level, result, ask)
        frequent = level.where(level.counts >= result.min_count).table
        if ending := _ending(frequent, longest, ask):
            yield ending
            return
        merged, finder = joined(frequent, partners(frequent)), RowFinder(frequent)
        table = pruned(merged, finder)
        yield Step(f"Join, prune and count the itemsets of {level.length + 1}")
        yield from _joins(merged, len(table), finder, result, ask)
        level = Level(table, tally.in_all(table))
    yield "No candidate is left, so the search ends."


def _ending(frequent: Codes, longest: int, ask: Ask) -> str:
    """Why the working ends at a level, if it does."""
    length, joins = frequent.shape[1], int(partners(frequent).sum()) if len(frequent) else 0
    if not joins:
        return "No two frequent itemsets can be joined, so the search ends."
    if length >= longest:
        return "No longer itemsets were asked for."
    if joins > _MOST_CANDIDATES or length >= ask.first(length + 1, _FIRST_LEVELS):
        return f"The search goes on in this way, with {counted(joins, 'join')} for level {length + 1}."
    return ""


def _counted(level: Level, result: Any, ask: Ask) -> Blocks:
    frequent = level.counts >= result.min_count

    def line(at: int) -> tuple[Any, ...]:
        count = level.counts[at]
        support = f"{count:,} / {result.size:,} = {number(count / result.size)}"
        return series(_items(level.table[at], result)), count, "yes" if frequent[at] else "no", support

    yield f"Level {level.length}: {counted(len(frequent), 'candidate')}, {int(frequent.sum()):,} frequent."
    lines = map(line, ask.telling(level.counts).tolist())
    yield ask.table(("items", "count", "frequent", "support"), lines, len(frequent), "candidate")


def _joins(merged: Codes, kept: int, frequent: RowFinder, result: Any, ask: Ask) -> Blocks:
    if merged.shape[1] == 2:
        yield "Every pair of frequent items is a candidate."
        return

    def line(row: Codes) -> tuple[str, ...]:
        subsets = np.array([np.delete(row, place) for place in range(len(row))])
        words, rare = [braced(_items(one, result)) for one in subsets], frequent.find(subsets) < 0
        verdict = f"prune: {words[rare.argmax()]} is not frequent" if rare.any() else "keep"
        return f"{words[-1]} + {words[-2]}", series(_items(row, result)), verdict

    yield (
        f"Two frequent itemsets that differ only in their last item are joined, which gives {len(merged):,}. "
        f"Those with a subset that is not frequent are pruned, which leaves {kept:,}."
    )
    yield ask.table(("joined", "candidate", "verdict"), map(line, merged), len(merged), "join")


def _items(codes: Any, result: Any) -> list[Any]:
    return list(result.vocabulary.gather(np.asarray(codes, np.int64)))
