"""`rules`: a short list of tested rules, or every rule over the thresholds."""

import math
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np
import polars as pl

from assay._runtime.arrays import Ints
from assay._runtime.errors import AssayError
from assay._runtime.recall import remember
from assay.data.baskets import Baskets, Item
from assay.patterns.association.classical import Candidates
from assay.patterns.association.miner import Miner
from assay.patterns.association.result import Rules
from assay.patterns.association.significant import Space
from assay.patterns.budget import DEFAULT_LIMIT, Refusal, attempt, lowest_count, within_limit
from assay.patterns.frequent.scope import Items, codes_of, scope_of
from assay.patterns.frequent.search import search
from assay.patterns.reading import as_baskets
from assay.patterns.selection import Answer, Request
from assay.patterns.thresholds import UNLIMITED, Lengths, least_count, share, whole

_ADVICE = "lower the maximum length, raise the minimum confidence"
_TESTED_LENGTH = 4
_AUTOMATIC_ITEMSETS = 200_000


def rules(
    baskets: Any,
    min_support: float | None = None,
    min_count: float | None = None,
    min_confidence: float | None = None,
    significant: bool = True,
    *,
    then: Item | None = None,
    negative: bool = False,
    by_size: bool = True,
    max_length: int | None = None,
    max_consequent: int = 1,
    exclude: Items = (),
    alpha: float = 0.05,
    limit: int = DEFAULT_LIMIT,
    memory: str | float | None = None,
    scheduler: Any = None,
    n_jobs: int | None = None,
) -> Rules:
    """Rules "baskets with these items tend to hold that one".

    `baskets` is a `Baskets`, or anything that `read_baskets` takes. By default the answer is a ranked list
    of rules that basket size does not explain, with a chance of at most `alpha` that any is false; a rule
    has at most four items unless `max_length` says otherwise. `negative` adds pairs that avoid each other.
    `by_size=False` compares all baskets alike, so that size may explain a rule.
    With `significant=False` it is every rule over the thresholds, with up to `max_consequent` items on the
    right. `then` fixes the consequent. Without a support or count one is picked; confidence has no floor.

    A search that meets more than `limit` itemsets or rules raises `TooManyPatternsError`. `memory` and
    `scheduler` are those of `read_baskets`.

    >>> found = rules([["a", "b"], ["a", "b"], ["b"]], min_count=2, min_confidence=1, significant=False)
    >>> found.to_polars().select("antecedent", "consequent", "count").rows()
    [(['a'], ['b'], 2)]
    """
    data = as_baskets(baskets, memory, scheduler, n_jobs)
    _check_options(significant, negative, whole("maximum consequent", max_consequent), max_length, alpha)
    if negative and not by_size:
        raise AssayError("negative rules are always tested by basket size: drop --ignore-size or --negative.")
    miner = Miner(
        baskets=data,
        scope=scope_of(data, () if then is None else [then], exclude),
        min_confidence=share("minimum confidence", min_confidence or 0),
        max_length=min(int(max_length or (_TESTED_LENGTH if significant else UNLIMITED)), UNLIMITED),
        max_consequent=int(max_consequent),
        n_jobs=n_jobs,
        by_size=by_size and data.columns is None,
    )
    limit = whole("limit", limit)
    count, told = least_count(len(data), min_support, min_count), tuple[str, ...]()
    if count is None:
        miner, count, told = _automatic(miner, limit, may_shorten=significant and max_length is None)
    candidates = within_limit(
        miner.candidates, count, limit, Refusal(len(data), "itemsets or rules", _ADVICE)
    )
    notes = () if len(candidates) else (_what_would_work(miner, count, limit),)
    if significant:
        items = np.setdiff1d(np.flatnonzero(data.counts >= count), codes_of(exclude, data.vocabulary))
        found = _tested(miner, candidates, items, count, negative, alpha)
    else:
        table = miner.table(candidates.lattice, candidates.groups)
        found = Rules(table=table, significant=False, size=len(data), min_count=count)
    found = replace(found, notes=(notes or found.notes) + told)
    if isinstance(data, Baskets):
        remember(found, replace(miner))
    return found


def _check_options(
    significant: bool, negative: bool, max_consequent: int, max_length: int | None, alpha: float
) -> None:
    if max_length is not None and whole("maximum length", max_length) < 2:
        raise AssayError("a rule has two items or more, so the maximum length cannot be 1.")
    if negative and not significant:
        raise AssayError(
            "negative rules are always tested: drop --all (significant=False), or drop --negative."
        )
    if max_consequent > 1 and significant:
        raise AssayError(
            "tested rules have one item on the right. For longer ones, add --all (significant=False)."
        )
    if share("alpha", alpha) in (0, 1):
        raise AssayError("alpha must lie between 0 and 1, such as 0.05.")


def _automatic(miner: Miner, limit: int, *, may_shorten: bool) -> tuple[Miner, int, tuple[str, ...]]:
    """A count of one basket in 1,000, but from 5 to 50, and a note if the search had to be made smaller.

    Shorter rules go first: a few large, equal baskets must not raise the count past every rare rule.
    """
    size, limit = len(miner.baskets), min(limit, _AUTOMATIC_ITEMSETS)
    count = min(max(5, math.ceil(size / 1000)), 50, math.ceil(size / 3))
    if attempt(miner.itemsets, count, limit) is not None:
        return miner, count, ()
    for length in _shorter_lengths(miner) if may_shorten else ():
        shorter = replace(miner, max_length=length)
        if attempt(shorter.itemsets, count, limit) is not None:
            note = (
                f"Longer rules were too many to test, so these have at most {length} items; see --max-length."
            )
            return shorter, count, (note,)
    count = lowest_count(miner.itemsets, count + 1, size, limit)[0]
    return miner, count, (f"Rarer itemsets were too many, so the minimum count was raised to {count:,}.",)


def _shorter_lengths(miner: Miner) -> tuple[int, ...]:
    """Pairs alone are a last resort, for when even three items are too many at every count."""
    everywhere = attempt(
        replace(miner, max_length=3).itemsets, max(1, int(miner.scope.counts.max()) // 2), _AUTOMATIC_ITEMSETS
    )
    return (3,) if everywhere is not None else (3, 2)


def _tested(
    miner: Miner, candidates: Candidates, items: Ints, count: int, negative: bool, alpha: float
) -> Rules:
    space = Space(len(items), miner.max_length, miner.then is not None, kinds=1 + negative)
    table, hidden = miner.shortlist(candidates, space, alpha)
    notes = []
    if negative:
        table = pl.concat([table, miner.avoiding(items, space, alpha)])
        if miner.baskets.columns is None and 1 not in np.diff(miner.strata.basket_sizes):
            notes.append("No two basket sizes are one apart, so avoidance cannot be told from lack of room.")
    if not len(table):
        notes.append(
            "Chance and basket size can explain them all. A bundle that fills its baskets cannot be "
            "told from their size: --ignore-size tests without that adjustment, "
            "and --all lists rules untested."
            if miner.by_size
            else "Chance can explain them all. --all (significant=False) lists them untested."
        )
    size, tested = len(miner.baskets), len(candidates)
    return Rules(
        table=table,
        significant=True,
        size=size,
        min_count=count,
        tested=tested,
        hidden=hidden,
        notes=tuple(notes),
    )


def _what_would_work(miner: Miner, min_count: int, limit: int) -> str:
    """Why no rule reaches the thresholds."""
    unfloored = replace(miner, min_confidence=Fraction(0), max_consequent=1)
    if (any_confidence := attempt(unfloored.candidates, min_count, limit)) is None:
        return "No rule reaches the minimum confidence; lower it."
    if len(any_confidence):
        lattice = any_confidence.lattice
        best = max(
            (group.counts(lattice) / group.sides(lattice)[0].counts).max() for group in any_confidence.groups
        )
        return f"No rule reaches the minimum confidence; {math.floor(best * 1000) / 1000:g} gives something."

    def pairs_at(count: int, limit: int) -> Answer:
        return search(miner.scope, "all", Lengths(2, 2), count, limit, miner.n_jobs)

    pairs = Request(pairs_at, min_count, limit, Refusal(len(miner.baskets), "pairs", _ADVICE), miner.n_jobs)
    return f"No two items are together in {min_count:,} or more baskets. {pairs.what_would_work(min_count)}"
