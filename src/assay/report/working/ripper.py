"""RIPPER: growing each rule by FOIL's gain, pruning it, and optimising the list."""

from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

from assay._runtime.arrays import Int32s
from assay._runtime.recall import listening
from assay._runtime.words import counted, short
from assay.measures.covering import foil_gain, pruning_value
from assay.predict.ripper.cover import Cover, Draft, Tests
from assay.predict.ripper.learning import SURPLUS_BITS, precision
from assay.predict.ripper.wording import rule_of
from assay.report.working.ask import NEEDS_BOTH, Ask, rest
from assay.report.working.blocks import Block, Blocks, Equation, Step, Title
from assay.report.working.examples import fitted_again, title_for, unless_same
from assay.report.working.numerals import named, number

_FIRST_RULES, _FIRST_CLASSES = 3, 3
_RIVALS = (
    "the rule",
    "replacement, pruned",
    "replacement, shortest",
    "revision, pruned",
    "revision, shortest",
)


class _Class(NamedTuple):
    label: int
    blocks: list[Block]


@dataclass
class _Notes:
    """Listens to the learner. Each of its `lists` has the working of the first rules of the first classes."""

    ask: Ask
    lists: list[list[_Class]] = field(default_factory=lambda: [[]])
    blocks: list[Block] = field(default_factory=list)
    grown: int = 0
    rivalries: int = 0
    chosen: int = 0

    def rule(self, cover: Cover, growing: Int32s, pruning: Int32s, grown: Tests, kept: Tests) -> None:
        self.grown += 1
        if grown and not self.rivalries and self._is_early(self.grown):
            self.blocks += [
                Step(f"Grow rule {self.grown} on two thirds of the rows left"),
                *_growing(cover, growing, grown, self.ask),
            ]
            self.blocks += [
                Step(f"Prune rule {self.grown} on the other third"),
                *_pruning(cover, pruning, grown, kept, self.ask),
            ]

    def dropped(self, cover: Cover, draft: Draft) -> None:
        if not self.rivalries and self._is_early(self.grown):
            self.blocks.append(
                f"Beside the others, this rule no longer pays, and goes: {_words(cover, draft.tests)}."
            )

    def rivals(self, cover: Cover, rivals: list[Draft], best: Draft) -> None:
        self.rivalries += 1
        if self.rivalries == 1 and self._is_early(1):
            self.blocks += [
                rest(self.grown - self.ask.first(self.grown, _FIRST_RULES), "attempt"),
                *_optimising(cover, rivals, best),
            ]

    def covered(self, cover: Cover, label: int) -> None:
        ending = f"This class ends with {counted(len(cover.drafts), 'rule')}, in {number(cover.bits)} bits."
        self.lists[-1].append(_Class(label, [*self.blocks, ending]))
        self.blocks, self.grown, self.rivalries = [], 0, 0

    def listed(self) -> None:
        self.lists.append([])

    def choose(self, position: int) -> None:
        self.chosen = position

    def _is_early(self, rule: int) -> bool:
        classes = len(self.lists[-1]) + 1
        return rule == self.ask.first(rule, _FIRST_RULES) and classes == self.ask.first(
            classes, _FIRST_CLASSES
        )


def ripper(model: Any, ask: Ask) -> Blocks:
    """The working of a fitted RIPPER. Its steps are heard as it is fitted again."""
    notes = _Notes(ask)
    with listening(
        rule=notes.rule,
        dropped=notes.dropped,
        rivals=notes.rivals,
        covered=notes.covered,
        listed=notes.listed,
        chosen=notes.choose,
    ):
        again = fitted_again(model, ask)
    yield title_for("RIPPER", model, ask)
    if again is None:
        yield NEEDS_BOTH
    else:
        yield unless_same(model, again)
        model, classes = again, notes.lists[notes.chosen]
        yield from _method(len(notes.lists) - 1)
        for label, blocks in classes[: ask.first(len(classes), _FIRST_CLASSES)]:
            yield Title(f"Rules for {named(model.classes_.tolist()[label])}")
            yield from blocks
        yield rest(len(classes) - ask.first(len(classes), _FIRST_CLASSES), "class", "classes")
    yield Title("The rules, of which the first that applies decides")
    yield "Each threshold has become a round number inside its gap."
    lines = (
        (str(one.rule) if len(one.rule) else "otherwise", named(one.prediction), one.record)
        for one in model.rules_.decisions
    )
    yield ask.table(("if", "then", "training rows"), lines, len(model.rules_), "rule")


def _method(lists: int) -> Blocks:
    yield (
        "Classes get rules from the rarest on, and the commonest takes what is left. A rule covers p rows of "
        "its class and n others. It grows by the test with the highest gain, until none gains."
    )
    yield Equation("FOIL gain", "p₁ × (log₂(p₁ / (p₁ + n₁)) − log₂(p₀ / (p₀ + n₀)))")
    yield Equation("pruning value", "(p − n) / (p + n)")
    yield (
        "Pruning keeps the start of the rule with the highest value, smoothed by one more row of each kind. "
        f"Rules are added until the description is {SURPLUS_BITS} bits past its shortest, and then those "
        "that do not shorten it are dropped."
    )
    if lists > 1:
        yield f"Of {lists} lists from different random splits, this is the most typical."


def _growing(cover: Cover, rows: Int32s, tests: Tests, ask: Ask) -> Blocks:
    counts = [cover.fresh(kept) for kept in (rows, *cover.grid.narrowing(tests, rows))]
    gains = [foil_gain(*before, *after) for before, after in pairwise(counts)]
    lines = (
        (_words(cover, (test,)), *after, gain)
        for test, after, gain in zip(tests, counts[1:], gains, strict=True)
    )
    yield ask.table(
        ("add the test", "p", "n", "FOIL gain"), [("(none yet)", *counts[0], ""), *lines], noun="test"
    )
    (p0, all0), (p1, all1) = ((number(p), number(p + n)) for p, n in counts[:2])
    yield Equation("first gain", f"{p1} × (log₂({p1}/{all1}) − log₂({p0}/{all0}))", number(gains[0]))


def _pruning(cover: Cover, rows: Int32s, tests: Tests, kept: Tests, ask: Ask) -> Blocks:
    counts = [cover.fresh(left) for left in cover.grid.narrowing(tests, rows)]
    lines = (
        (
            _words(cover, (test,)),
            *pair,
            pruning_value(*pair),
            precision(*pair),
            "keep" if at < len(kept) else "prune",
        )
        for at, (test, pair) in enumerate(zip(tests, counts, strict=True))
    )
    yield ask.table(
        ("the rule as far as", "p", "n", "value", "smoothed", "this test"), lines, len(tests), "test"
    )
    p, n = counts[len(kept) - 1]
    working = f"({number(p)} − {number(n)}) / ({number(p)} + {number(n)})"
    value = Equation("pruning value", working, number(pruning_value(p, n)))
    yield value if p + n else "What is kept covers none of these rows, which counts as the value 0."
    draft = cover.draft(kept)
    right, wrong = map(number, cover.fresh(draft.rows))
    bits = f"The description goes from {number(cover.bits)} to {number(cover.bits_with(draft))} bits."
    verdict = bits if cover.mostly_right(draft) else "That is not mostly right, so it is not added."
    rule = _words(cover, draft.tests)
    yield f"The rule is: {rule}. On all the rows left, p = {right} and n = {wrong}. {verdict}"


def _optimising(cover: Cover, rivals: list[Draft], best: Draft) -> Blocks:
    yield Step("Optimise: set each rule against rivals, and keep the shortest description")
    lines = [
        (name, _words(cover, one.tests), cover.bits_with(one), "keep" * (one is best))
        for name, one in zip(_RIVALS, rivals, strict=True)
        if one.tests
    ]
    yield Ask().table(("for the first rule", "tests", "bits", ""), lines)


def _words(cover: Cover, tests: Tests) -> str:
    return short(str(rule_of(cover.grid.columns, tests)), 120)
