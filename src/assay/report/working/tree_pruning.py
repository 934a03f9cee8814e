"""Each decision of a tree's pruning."""

from typing import Any, NamedTuple

import numpy as np

from assay._runtime.arrays import Floats
from assay._runtime.words import counted, short
from assay.predict.tree.costs import GROWN, Judge, leaf_cost
from assay.predict.tree.pruning import KEPT, RAISED, REPLACED, STOPPED, Verdicts
from assay.report.working.ask import Ask
from assay.report.working.blocks import Blocks, Equation, Step
from assay.report.working.numerals import number
from assay.report.working.stepping import in_python
from assay.report.working.tree_growth import Growth
from assay.splits.scoring import SIZE

_OUTCOMES = {KEPT: "keep", STOPPED: "stop early", REPLACED: "prune", RAISED: "raise its largest branch"}


class _Decision(NamedTuple):
    """The facts of one of the `Verdicts`."""

    node: float
    source: float
    outcome: float
    as_leaf: float
    as_tree: float
    as_stump: float
    as_raised: float
    as_test: float


def pruning(growth: Growth, verdicts: Verdicts, judge: Judge, ask: Ask) -> Blocks:
    """The costs that each inner node was judged by."""
    if not (total := int(verdicts.outcomes.sum())):
        return
    decisions = list(map(_Decision._make, verdicts.facts[: ask.rows(total)].tolist()))
    yield Step("Prune, from the leaves up")
    yield from _prices(judge, any(one.as_test < 0 for one in decisions), verdicts.sums.shape[1] > 1)
    yield _first_leaf(decisions[0], verdicts.sums[0], judge)
    records = [_record(*pair, growth, judge) for pair in zip(decisions, verdicts.sums, strict=False)]
    names = [name for name in records[0] if any(record[name] != "" for record in records)]
    yield ask.table(names, ([record[name] for name in names] for record in records), total, "decision")
    kept, stopped, replaced, raised = verdicts.outcomes.tolist()
    yield f"In all: {counted(kept, 'subtree')} kept, {stopped + replaced:,} pruned and {raised:,} raised."


def _record(one: _Decision, sums: Floats, growth: Growth, judge: Judge) -> dict[str, Any]:
    # Pricing a raised branch stops as soon as it costs too much.
    raised = one.as_raised if one.outcome == RAISED else "more" * (one.outcome == KEPT)
    return {
        "node": int(one.node),
        "branch": short(growth.test(int(one.node)), 44),
        "rows": sums[GROWN, SIZE],
        "errors": _errors(sums, judge),
        "as a leaf": one.as_leaf,
        "as a subtree": one.as_stump if one.outcome == STOPPED else one.as_tree,
        "its test": one.as_test or "",
        "raised": raised if np.isfinite(one.as_raised) else "",
        "decision": _OUTCOMES[int(one.outcome)],
    }


def _prices(judge: Judge, has_credit: bool, is_held_out: bool) -> Blocks:
    errors = ("squared error" if judge.numeric else "errors") + " on the held-out rows" * is_held_out
    leaf = f"U({errors}, rows)" if judge.confidence else errors
    tests = " + those of its tests" * bool(judge.test_price or has_credit)
    yield Equation("cost of a leaf", leaf + _leaf_price(judge))
    yield Equation("cost of a subtree", f"the costs of its leaves, as already pruned{tests}")
    if judge.test_price:
        yield Equation("cost of a test", number(judge.test_price) + " × the node's variance" * judge.numeric)
    bound = f"U is C4.5's upper limit on the errors, at the confidence {judge.confidence:g}. "
    credit = "A test that surely ranks the rows better has a cost below 0: the squared error that it saves. "
    margin = f"over {judge.slack:g} " * bool(judge.slack)
    opening = bound * bool(judge.confidence) + credit * has_credit
    yield f"{opening}A leaf, or the largest branch raised in its place, wins unless it costs {margin}more."


def _first_leaf(one: _Decision, sums: Floats, judge: Judge) -> Equation:
    errors = number(_errors(sums, judge))
    bound = [f"U({errors}, {number(sums[GROWN, SIZE])})", number(one.as_leaf - judge.leaf_price)]
    sides = (side + _leaf_price(judge) for side in (bound if judge.confidence else [errors]))
    return Equation(f"node {int(one.node)} as a leaf", *sides, number(one.as_leaf))


def _leaf_price(judge: Judge) -> str:
    return f" + {number(judge.leaf_price)}" if judge.leaf_price else ""


def _errors(sums: Floats, judge: Judge) -> float:
    return float(in_python(leaf_cost)(sums, Judge(numeric=judge.numeric)))
