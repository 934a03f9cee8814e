"""Pruning from the leaves up: a subtree gives way to a leaf, or to its largest branch, if that costs less.

The rows of each node are a linked list, so trying a branch moves only the rows of the other branches.
"""

from typing import NamedTuple

import numpy as np

from assay._runtime.arrays import Floats, Ints, Mask
from assay._runtime.recall import is_heard, tell
from assay._runtime.steps import kernel_loop, kernel_step
from assay.predict.tree.costs import GROWN, Judge, leaf_cost, split_cost
from assay.predict.tree.nodes import NONE, Tree, branch_of
from assay.splits.scoring import COUNTS, SIZE, SQUARES, TOLERANCE, Labels, add_row

KEPT, STOPPED, REPLACED, RAISED = range(4)
_STEPS_PER_CALL = 1_000_000
_MOST_VERDICTS = 1_000


class Moves(NamedTuple):
    """What pruning may do: undo a split that does not pay at once, replace a subtree, raise a branch."""

    stop_early: bool
    replacement: bool
    raising: bool


class Verdicts(NamedTuple):
    """How often pruning came to each outcome, and the first decisions, if there is room for any.

    A decision has the node's `sums`; and as `facts` the node, its source, the outcome, its cost as a
    leaf, as a subtree, as a stump and with a branch raised, and the cost of its test alone.
    """

    outcomes: Ints
    facts: Floats
    sums: Floats


class _Rows(NamedTuple):
    """A node's rows run from its head to its tail along `following`."""

    values: Floats
    labels: Labels
    held: Mask
    following: Ints
    heads: Ints
    tails: Ints


class _State(NamedTuple):
    """By node: the node whose test it has, its sums, and its cost as pruned and as a leaf."""

    sources: Ints
    sums: Floats
    costs: Floats
    leaf_costs: Floats
    stack: Ints
    verdicts: Verdicts


class _Trial(NamedTuple):
    """The sums that the leaves listed in `touched` would have if a branch were raised.

    Without raising the kernels get None instead, and Numba then leaves that half of them uncompiled.
    """

    sums: Floats
    touched: Ints


def prune(
    tree: Tree,
    values: Floats,
    labels: Labels,
    width: int,
    leaves: Ints,
    held: Mask,
    judge: Judge,
    moves: Moves,
) -> Ints:
    """The sources, for `Tree.rebuilt`, of the pruned tree. `leaves` holds the leaf of each row."""
    rows = _Rows(values, labels, held, np.empty(len(leaves), np.int64), *np.full((2, tree.size), NONE))
    sources, sums = tree.sources(), np.zeros((tree.size, 1 + int(held.any()), width))
    touched, stack = np.zeros((2, tree.size + 1), np.int64)
    trial = _Trial(np.zeros(sums.shape), touched) if moves.raising else None
    room = _MOST_VERDICTS * is_heard("pruning")
    verdicts = Verdicts(np.zeros(4, np.int64), np.zeros((room, 8)), np.zeros((room, *sums.shape[1:])))
    state = _State(sources, sums, np.zeros(tree.size), np.zeros(tree.size), stack, verdicts)
    _seat_all(rows, sums, leaves)
    noise = 1 - sums[:, GROWN, COUNTS:].max(axis=1).sum() / sums[:, GROWN, SIZE].sum()
    judge = judge._replace(leaf_price=judge.leaf_price + judge.noise_price * noise)
    waiting = 1
    while waiting:
        waiting = _prune_some(tree, rows, state, trial, judge, moves, waiting)
    tell("pruning", verdicts, judge)
    return sources


@kernel_loop
def _seat_all(rows: _Rows, sums: Floats, leaves: Ints) -> None:
    for row in range(len(leaves) - 1, -1, -1):
        _seat(rows, sums, row, leaves[row])


@kernel_step
def _seat(rows: _Rows, sums: Floats, row: int, leaf: int) -> None:
    add_row(sums[leaf, np.int64(rows.held[row])], rows.labels, row)
    if rows.heads[leaf] == NONE:
        rows.tails[leaf] = row
    rows.following[row], rows.heads[leaf] = rows.heads[leaf], row


@kernel_loop
def _prune_some(
    tree: Tree, rows: _Rows, state: _State, trial: _Trial | None, judge: Judge, moves: Moves, waiting: int
) -> int:
    """Work off the stack for a while, and return its height. `~node` there means its children are done."""
    steps = 0
    while waiting and steps < _STEPS_PER_CALL:
        waiting -= 1
        node = state.stack[waiting]
        if node < 0:
            node = ~node
            steps += len(state.sums[node, GROWN]) + int(state.sums[node, GROWN, SIZE]) // 8
            if _settle(tree, rows, state, trial, judge, moves, node):
                state.stack[waiting] = node
                waiting += 1
        elif state.sources[node] == NONE:
            state.costs[node] = state.leaf_costs[node] = leaf_cost(state.sums[node], judge)
        else:
            state.stack[waiting], test = ~node, state.sources[node]
            for branch in range(tree.ways[test]):
                state.stack[waiting + 1 + branch] = tree.first_child[test] + branch
            waiting += 1 + tree.ways[test]
    return waiting


@kernel_step
def _settle(
    tree: Tree, rows: _Rows, state: _State, trial: _Trial | None, judge: Judge, moves: Moves, node: int
) -> bool:
    """Keep, replace or raise. Returns whether a branch was raised, which must then be pruned anew."""
    first = tree.first_child[state.sources[node]]
    last = first + tree.ways[state.sources[node]]
    largest, sums = _gather(rows, state.sums, node, first, last), state.sums[node]
    as_leaf = state.leaf_costs[node] = leaf_cost(sums, judge)
    as_tree = as_stump = as_test = split_cost(state.sums, node, first, last, judge)
    for child in range(first, last):
        as_tree, as_stump = as_tree + state.costs[child], as_stump + state.leaf_costs[child]
    as_raised, slack = np.inf, judge.slack + TOLERANCE * sums[GROWN, SQUARES]
    if trial is not None and state.sources[largest] != NONE:
        # More rows never lower a cost, unless they change a prediction that is judged on other rows.
        limit = as_tree + slack if len(sums) == 1 else np.inf
        as_raised = _try_raising(tree, rows, state, trial, judge, node, largest, limit)
    state.costs[node], outcome = as_tree, KEPT
    if moves.stop_early and as_leaf <= as_stump + slack:
        outcome = STOPPED
    elif moves.replacement and as_leaf <= as_tree + slack and as_leaf <= as_raised + slack:
        outcome = REPLACED
    elif as_raised <= as_tree + slack:
        outcome = RAISED
    _note(state, node, outcome, (as_leaf, as_tree, as_stump, as_raised, as_test))
    if trial is not None and outcome == RAISED:
        _raise(tree, rows, state, node, largest)
    elif outcome != KEPT:
        state.sources[node], state.costs[node] = NONE, as_leaf
    return outcome == RAISED


@kernel_step
def _note(state: _State, node: int, outcome: int, costs: tuple[float, ...]) -> None:
    outcomes, facts, sums = state.verdicts
    at = outcomes[KEPT] + outcomes[STOPPED] + outcomes[REPLACED] + outcomes[RAISED]
    outcomes[outcome] += 1
    if at < len(facts):
        facts[at, 0], facts[at, 1], facts[at, 2] = node, state.sources[node], outcome
        for place in range(len(costs)):
            facts[at, 3 + place] = costs[place]
        _copy(state.sums, node, sums, at)


@kernel_step
def _gather(rows: _Rows, sums: Floats, node: int, first: int, last: int) -> int:
    """Give a node the rows and sums of its children, and return the heaviest of them."""
    largest = first
    rows.heads[node], rows.tails[node] = rows.heads[first], rows.tails[last - 1]
    _copy(sums, first, sums, node)
    for child in range(first + 1, last):
        rows.following[rows.tails[child - 1]] = rows.heads[child]
        largest = child if sums[child, GROWN, SIZE] > sums[largest, GROWN, SIZE] else largest
        for part in range(sums.shape[1]):
            for slot in range(sums.shape[2]):
                sums[node, part, slot] += sums[child, part, slot]
    return largest


@kernel_step
def _copy(source: Floats, node: int, target: Floats, other: int) -> None:
    for part in range(source.shape[1]):
        for slot in range(source.shape[2]):
            target[other, part, slot] = source[node, part, slot]


@kernel_step
def _try_raising(
    tree: Tree, rows: _Rows, state: _State, trial: _Trial, judge: Judge, node: int, largest: int, limit: float
) -> float:
    """The cost of the `largest` child with all the node's rows, or the first over `limit` on the way."""
    row, cost, touched, moved = _next_outside(rows, node, largest, rows.heads[node]), 0.0, 0, 0
    while row != NONE and cost <= limit:
        leaf = _leaf_under(tree, state.sources, largest, rows.values, row)
        if not trial.sums[leaf, GROWN, SIZE]:
            _copy(state.sums, leaf, trial.sums, leaf)
            trial.touched[touched] = leaf
            touched += 1
        add_row(trial.sums[leaf, np.int64(rows.held[row])], rows.labels, row)
        row, moved = _next_outside(rows, node, largest, _after(rows, node, row)), moved + 1
        if row == NONE or moved & (moved - 1) == 0:
            cost = state.costs[largest]
            for at in range(touched):
                cost += leaf_cost(trial.sums[trial.touched[at]], judge) - state.costs[trial.touched[at]]
    for at in range(touched):
        trial.sums[trial.touched[at], GROWN, SIZE] = 0.0
    return cost


@kernel_step
def _raise(tree: Tree, rows: _Rows, state: _State, node: int, largest: int) -> None:
    row = _next_outside(rows, node, largest, rows.heads[node])
    while row != NONE:
        after = _next_outside(rows, node, largest, _after(rows, node, row))
        _seat(rows, state.sums, row, _leaf_under(tree, state.sources, largest, rows.values, row))
        row = after
    state.sources[node] = state.sources[largest]


@kernel_step
def _after(rows: _Rows, node: int, row: int) -> int:
    return NONE if row == rows.tails[node] else rows.following[row]


@kernel_step
def _next_outside(rows: _Rows, node: int, child: int, row: int) -> int:
    """`row`; or, if it is the first of `child`, the node's row after that child's last."""
    return _after(rows, node, rows.tails[child]) if row == rows.heads[child] else row


@kernel_step
def _leaf_under(tree: Tree, sources: Ints, node: int, values: Floats, row: int) -> int:
    while sources[node] != NONE:
        test = sources[node]
        node = tree.first_child[test] + branch_of(tree, test, values[tree.column[test], row])
    return node
