"""Rules from frequent itemsets: pruning by confidence, and the measures of those that are left."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np
import polars as pl

from assay._runtime.words import counted
from assay.patterns.budget import attempt
from assay.patterns.frequent.scope import codes_of
from assay.report.working.apriori import inputs_of
from assay.report.working.ask import Ask
from assay.report.working.blocks import Blocks, Equation, Step, Title
from assay.report.working.numerals import braced, number

_FEW_RULES, _MOST_RULES, _LONGEST = 200, 20_000, 7
_Key = tuple[frozenset[Any], frozenset[Any]]


def rules(result: Any, ask: Ask) -> Blocks:
    """The working of `rules`: on all itemsets if they are few, and else on that of the first rule."""
    miner = inputs_of(result)
    yield Title("Association rules")
    yield f"Rules come from the itemsets that at least {result.min_count:,} of the {counted(result.size, 'basket')} hold."
    yield Equation("support", "count of both sides / baskets")
    yield Equation("confidence", "count of both sides / count of the left")
    yield Equation("lift", "confidence / support of the right")
    every = _table(replace(miner, min_confidence=Fraction(0)), result.min_count, _FEW_RULES)
    if every is None and len(result):
        best = result.ranked(1).row(0, named=True)
        miner = _narrowed(miner, [*best["antecedent"], *best["consequent"]][:_LONGEST])
        every = _table(replace(miner, min_confidence=Fraction(0)), result.min_count, _MOST_RULES)
    confident = None if every is None else _table(miner, result.min_count, _MOST_RULES)
    if every is not None and confident is not None and len(every):
        yield from _pruning(every, confident, miner.min_confidence, ask)
    shown = result.ranked(ask.rows(len(result))) if len(result) else confident
    if shown is not None and len(shown):
        yield from _measures(shown, len(result) or len(shown), result.size, ask)
    if result.significant:
        yield Step("Test them")
        yield f"Each rule is then tested against chance, allowing for the size of the search. {result.summary}"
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

    def lines() -> Iterator[tuple[Any, ...]]:
        for rule in ordered:
            left, right = _key(rule)
            failed = [
                item
                for item in rule["consequent"]
                if len(right) > 1 and (left | {item}, right - {item}) not in kept
            ]
            if failed:
                parent = _words(
                    [*rule["antecedent"], failed[0]], [one for one in rule["consequent"] if one != failed[0]]
                )
                yield _words(rule["antecedent"], rule["consequent"]), "", f"prune: {parent} fails"
            else:
                verdict = "keep" if (left, right) in kept else "too low"
                yield _words(rule["antecedent"], rule["consequent"]), _confidence(rule), verdict

    yield Step(f"Split each itemset, and keep the rules with a confidence of at least {number(floor)}")
    if any(len(rule["consequent"]) > 1 for rule in ordered):
        yield "Moving an item to the right never raises confidence, so a rule that fails prunes all made from it."
    yield ask.table(("rule", "confidence", "verdict"), lines(), len(ordered), "rule")


def _measures(table: pl.DataFrame, total: int, size: int, ask: Ask) -> Blocks:
    yield Step("Measure the rules")
    lines = (
        (
            _words(rule["antecedent"], rule["consequent"]),
            f"{rule['count']:,} / {size:,} = {number(rule['support'])}",
            _confidence(rule),
            f"{_short(rule['confidence'])} / ({rule['consequent_count']:,} / {size:,}) = {number(rule['lift'])}",
        )
        for rule in table.iter_rows(named=True)
    )
    yield ask.table(("rule", "support", "confidence", "lift"), lines, total, "rule")


def _key(rule: dict[str, Any]) -> _Key:
    return frozenset(rule["antecedent"]), frozenset(rule["consequent"])


def _by_itemset(rule: dict[str, Any]) -> tuple[int, list[str], int]:
    """The longest itemsets first, as those have most to prune."""
    union = sorted(map(str, [*rule["antecedent"], *rule["consequent"]]))
    return -len(union), union, len(rule["consequent"])


def _words(antecedent: list[Any], consequent: list[Any]) -> str:
    return f"{braced(antecedent)} → {braced(consequent)}"


def _confidence(rule: dict[str, Any]) -> str:
    return f"{rule['count']:,} / {rule['antecedent_count']:,} = {_short(rule['confidence'])}"


def _short(confidence: float) -> str:
    return number(round(confidence, 3) if confidence >= 0.1 else confidence)
