"""Each decision of a tree's pruning."""

from typing import Any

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


def pruning(growth: Growth, verdicts: Verdicts, judge: Judge, ask: Ask) -> Blocks:
    """The costs that each inner node was judged by."""
    if not (total := int(verdicts.outcomes.sum())):
        return
    yield Step("Prune, from the leaves up")
    yield from _prices(judge, held_out=verdicts.sums.shape[1] > 1)
    facts, sums = verdicts.facts[:total], verdicts.sums[:total]
    raising = bool(np.isfinite(facts[: ask.rows(total), 6]).any())

    def line(fact: Floats, own: Floats) -> tuple[Any, ...]:
        node, _, outcome, as_leaf, as_tree, as_stump, as_raised = fact
        # Pricing a raised branch stops as soon as it costs too much.
        raised = "" if np.isinf(as_raised) else f"{'≥ ' * int(outcome != RAISED)}{number(as_raised)}"
        costs = (as_leaf, as_stump if outcome == STOPPED else as_tree, *[raised] * raising)
        test = short(growth.test(int(node)), 44)
        return int(node), test, own[GROWN, SIZE], _errors(own, judge), *costs, _OUTCOMES[outcome]

    yield _first_leaf(facts[0], sums[0], judge)
    names = (
        "node",
        "branch",
        "rows",
        "errors",
        "as a leaf",
        "as a subtree",
        *["raised"] * raising,
        "decision",
    )
    yield ask.table(names, map(line, facts, sums), total, "decision")
    kept, stopped, replaced, raised = verdicts.outcomes.tolist()
    yield f"In all: {counted(kept, 'subtree')} kept, {stopped + replaced:,} pruned and {raised:,} raised."


def _prices(judge: Judge, *, held_out: bool) -> Blocks:
    errors = "squared error" if judge.numeric else "errors"
    bound = f"U({errors}, rows)" if judge.confidence else f"{errors}{' on the held-out rows' * held_out}"
    yield Equation("cost of a leaf", bound + f" + {number(judge.leaf_price)}" * bool(judge.leaf_price))
    test = f" + {number(judge.test_price)}{' × the variance at the node' * judge.numeric} for each test"
    yield Equation(
        "cost of a subtree", "the sum for its leaves, as already pruned" + test * bool(judge.test_price)
    )
    sentences = [
        f"U is C4.5's upper limit on the errors, at the confidence {judge.confidence:g}."
        * bool(judge.confidence),
        "A test that surely ranks the rows better earns back that gain."
        * bool(np.isfinite(judge.telling_gain)),
        f"The simpler tree wins unless it costs {f'over {judge.slack:g} ' * bool(judge.slack)}more.",
    ]
    yield " ".join(filter(None, sentences))


def _first_leaf(fact: Floats, sums: Floats, judge: Judge) -> Equation:
    errors, price = number(_errors(sums, judge)), f" + {number(judge.leaf_price)}" * bool(judge.leaf_price)
    bound = [f"U({errors}, {number(sums[GROWN, SIZE])})", number(fact[3] - judge.leaf_price)]
    sides = (side + price for side in (bound if judge.confidence else [errors]))
    return Equation(f"node {int(fact[0])} as a leaf", *sides, number(fact[3]))


def _errors(sums: Floats, judge: Judge) -> float:
    return round(in_python(leaf_cost)(sums, Judge(numeric=judge.numeric)), 9)
