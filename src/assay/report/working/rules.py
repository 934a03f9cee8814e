"""Rules from frequent itemsets: pruning by confidence, and the measures of those that are left."""

from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np
import polars as pl

from assay._runtime.recall import recalled
from assay.patterns.budget import attempt
from assay.patterns.frequent.scope import codes_of
from assay.report.working.apriori import NO_BASKETS
from assay.report.working.ask import Ask
from assay.report.working.blocks import Blocks, Equation, Step, Title
from assay.report.working.numerals import braced, number

_FEW_RULES, _MOST_RULES, _LONGEST = 200, 20_000, 7
_Rule = dict[str, Any]
_Key = tuple[frozenset[Any], frozenset[Any]]


def rules(result: Any, ask: Ask) -> Blocks:
    """The working of `rules`: on all itemsets if they are few, and else on that of the first rule."""
    if (miner := recalled(result)) is None:
        yield NO_BASKETS
        return
    yield Title("Association rules")
    yield f"Rules come from the itemsets in at least {result.min_count:,} of {result.size:,} baskets."
    yield Equation("support", "count of both sides / baskets")
    yield Equation("confidence", "count of both sides / count of the left")
    yield Equation("lift", "confidence / support of the right")
    every = _table(replace(miner, min_confidence=Fraction(0)), result.min_count, _FEW_RULES)
    if every is None and len(result):
        best = result.ranked(1).row(0, named=True)
        miner = _narrowed(miner, [*best["antecedent"], *best["consequent"]][:_LONGEST])
        every = _table(replace(miner, min_confidence=Fraction(0)), result.min_count, _MOST_RULES)
        yield "There are many itemsets, so the splitting is shown for the items of the first rule alone."
    confident = None if every is None else _table(miner, result.min_count, _MOST_RULES)
    if every is not None and confident is not None and len(every):
        yield from _pruning(every, confident, miner.min_confidence, ask)
    shown = result.ranked(ask.rows(len(result))) if len(result) else confident
    if shown is not None and len(shown):
        yield from _measures(shown, len(result) or len(shown), result.size, ask)
    if result.significant:
        yield Step("Test them")
        yield f"Each rule is tested against chance, allowing for the size of the search. {result.summary}"
    elif not len(result):
        yield "No rule reaches the thresholds."


def _table(miner: Any, min_count: int, limit: int) -> pl.DataFrame | None:
    found = attempt(miner.candidates, min_count, limit)
    return None if found is None else replace(miner, by_size=False).table(found.lattice, found.groups)


def _narrowed(miner: Any, items: list[Any]) -> Any:
    """The same search among a few items."""
    counts, codes = np.zeros_like(miner.scope.counts), codes_of(items, miner.baskets.vocabulary)
    counts[codes] = miner.scope.counts[codes]
    return replace(miner, scope=miner.scope._replace(counts=counts))


def _pruning(every: pl.DataFrame, confident: pl.DataFrame, floor: Fraction, ask: Ask) -> Blocks:
    kept = set(map(_key, confident.iter_rows(named=True)))
    ordered = sorted(every.iter_rows(named=True), key=_by_itemset)
    keeping = f", and keep the rules with a confidence of at least {number(floor)}" * bool(floor)
    yield Step(f"Split each itemset into two sides{keeping}")
    if any(len(rule["consequent"]) > 1 for rule in ordered):
        yield "Moving an item to the right never raises confidence, so a failed rule prunes all made from it."
    lines = ((_words(*_key(rule)), *_verdict(rule, kept)) for rule in ordered)
    yield ask.table(("rule", "confidence", "verdict"), lines, len(ordered), "rule")


def _verdict(rule: _Rule, kept: set[_Key]) -> tuple[str, str]:
    left, right = _key(rule)
    for item in rule["consequent"] if len(right) > 1 else ():
        if (parent := (left | {item}, right - {item})) not in kept:
            return "", f"prune: {_words(*parent)} fails"
    return _confidence(rule), "keep" if (left, right) in kept else "too low"


def _measures(table: pl.DataFrame, total: int, size: int, ask: Ask) -> Blocks:
    def line(rule: _Rule) -> tuple[str, ...]:
        support = f"{rule['count']:,} / {size:,} = {number(rule['support'])}"
        lift = f"{_short(rule['confidence'])} / ({rule['consequent_count']:,} / {size:,})"
        return _words(*_key(rule)), support, _confidence(rule), f"{lift} = {number(rule['lift'])}"

    yield Step("Measure the rules")
    lines = map(line, table.iter_rows(named=True))
    yield ask.table(("rule", "support", "confidence", "lift"), lines, total, "rule")


def _key(rule: _Rule) -> _Key:
    return frozenset(rule["antecedent"]), frozenset(rule["consequent"])


def _by_itemset(rule: _Rule) -> tuple[int, list[str], int]:
    """The longest itemsets first, as those have most to prune."""
    union = sorted(map(str, [*rule["antecedent"], *rule["consequent"]]))
    return -len(union), union, len(rule["consequent"])


def _words(antecedent: frozenset[Any], consequent: frozenset[Any]) -> str:
    return f"{braced(sorted(antecedent))} → {braced(sorted(consequent))}"


def _confidence(rule: _Rule) -> str:
    return f"{rule['count']:,} / {rule['antecedent_count']:,} = {_short(rule['confidence'])}"


def _short(confidence: float) -> str:
    return number(round(confidence, 3) if confidence >= 0.1 else confidence)
