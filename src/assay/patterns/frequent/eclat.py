"""Depth-first search for itemsets: Eclat (Zaki, 2000) on bitsets.

An item that is in every basket of an itemset is a perfect extension (Borgelt, 2012): it is noted,
never branched on. Each node also knows the frequent items that earlier branches took. If one of those
is perfect, no itemset below is closed (as in LCM and DCI-Closed); if one is frequent, the itemset is
not maximal. Maximal itemsets also use MAFIA's look-ahead. No found itemset is ever looked up.

Items are numbered from the rarest, and every node tries its rarest extension first.
"""

from typing import NamedTuple

import numpy as np

from assay._runtime.arrays import Int32s, Ints, Words
from assay._runtime.ragged import Codes, Ragged, row_of
from assay._runtime.steps import kernel_loop, kernel_step, widened
from assay.patterns.frequent.columns import Columns, count_company, count_within, deliver, narrow

ALL, CLOSED, MAXIMAL = range(3)
# The fields of a node. Its extensions before NEXT belong to earlier branches.
NEXT, END, LENGTH, COUNT = range(4)
# The search's registers, kept between calls.
DEPTH, WORDS, WRITTEN, BARREN, STEPS = range(5)
_STEPS_PER_CALL = 40_000_000
_ITEM = 0xFFFFFFFF


class Query(NamedTuple):
    kind: int
    min_count: int
    min_length: int
    max_length: int
    sparse: int


class Stack(NamedTuple):
    """A node for each depth, from the empty itemset down to the current one."""

    nodes: Ints
    covers: Words
    extensions: Ints  # count << 32 | item, so that they sort by count
    path: Int32s  # item << 1 | whether it may be left out
    registers: Ints
    tally: Int32s
    company: Codes


@kernel_loop
def advance(
    baskets: Ragged, holders: Ragged, columns: Columns, query: Query, stack: Stack, last: int, out: Int32s
) -> bool:
    """Search the branches of the first level before `last`. Return whether that is done, or has paused."""
    registers, depth = stack.registers, stack.registers[DEPTH]
    while registers[WRITTEN] + len(stack.path) + 2 <= len(out) and registers[STEPS] < _STEPS_PER_CALL:
        if depth == 0 and stack.nodes[0, NEXT] == last:
            return True
        if stack.nodes[depth, NEXT] == stack.nodes[depth, END]:
            depth -= 1
            continue
        item = _branch(query, stack, depth)
        if depth == 0 and query.sparse:
            _project(baskets, row_of(holders, item), columns, query, stack, item)
        else:
            _intersect(columns, query, stack, depth, item)
        depth += _visit(columns, query, stack, depth + 1, out)
        registers[DEPTH] = depth
    registers[DEPTH] = depth
    return False


@kernel_step
def _branch(query: Query, stack: Stack, depth: int) -> int:
    """Start the child that adds the node's next extension, and return that item."""
    node, child = stack.nodes[depth], stack.nodes[depth + 1]
    extension = stack.extensions[depth, node[NEXT]]
    node[NEXT] += 1
    child[NEXT] = child[END] = 0
    child[LENGTH], child[COUNT] = node[LENGTH], extension >> 32
    _add_to_path(stack, depth + 1, extension & _ITEM, False)
    return int(extension & _ITEM)


@kernel_step
def _add_to_path(stack: Stack, depth: int, item: int, optional: bool) -> None:
    stack.path[stack.nodes[depth, LENGTH]] = item << 1 | optional
    stack.nodes[depth, LENGTH] += 1


@kernel_step
def _add_extension(stack: Stack, depth: int, item: int, count: int) -> None:
    """Insert among the extensions from NEXT on, which stay sorted."""
    extensions, place = stack.extensions[depth], stack.nodes[depth, END]
    extension = count << 32 | item
    while place > stack.nodes[depth, NEXT] and extensions[place - 1] > extension:
        extensions[place] = extensions[place - 1]
        place -= 1
    extensions[place] = extension
    stack.nodes[depth, END] += 1


@kernel_step
def _meet(query: Query, stack: Stack, depth: int, item: int, count: int, earlier: bool) -> None:
    """File a frequent item under the node: earlier items come first. A count of 0 marks a dead node."""
    node = stack.nodes[depth]
    if earlier:
        stack.extensions[depth, node[END]] = item
        node[NEXT] = node[END] = node[END] + 1
        if count == node[COUNT]:
            node[COUNT] = 0
    elif count == node[COUNT]:
        _add_to_path(stack, depth, item, query.kind == ALL)
    else:
        _add_extension(stack, depth, item, count)


@kernel_step
def _intersect(columns: Columns, query: Query, stack: Stack, depth: int, item: int) -> None:
    """Find the child's extensions among its parent's."""
    taken, end, words = stack.nodes[depth, NEXT] - 1, stack.nodes[depth, END], stack.registers[WORDS]
    first = 0 if query.kind != ALL else taken + 1 if depth + 1 < query.max_length else end
    if first == end:
        return
    cover = stack.covers[depth + 1, :words]
    narrow(stack.covers[depth, :words], columns, item, cover)
    stack.registers[STEPS] += (end - first) * (words + 16)
    for place in range(first, end):
        other = stack.extensions[depth, place] & _ITEM
        count = 0 if place == taken else count_within(cover, columns, other)
        if count >= query.min_count:
            _meet(query, stack, depth + 1, other, count, place < taken)
            if stack.nodes[depth + 1, COUNT] == 0:
                return


@kernel_step
def _project(
    baskets: Ragged, holders: Codes, columns: Columns, query: Query, stack: Stack, root: int
) -> None:
    """Find the extensions of the single item `root`, and build their columns over its baskets."""
    for item in stack.company[1 : 1 + stack.company[0]]:
        columns.start[item] = columns.listed[item] = 0
    stack.company[0] = count_company(baskets, holders, query.min_count, stack.tally, stack.company[1:])
    used = words = stack.registers[WORDS] = (len(holders) + 63) // 64
    for earlier in range(query.kind != ALL, -1, -1):
        for item in stack.company[1 : 1 + stack.company[0]]:
            if item != root and (item < root) == earlier:
                _meet(query, stack, 1, widened(item), widened(stack.tally[item]), earlier == 1)
                # An earlier item is only ever counted, so a rare one is cheaper as a list.
                columns.listed[item] = stack.tally[item] if earlier and stack.tally[item] < words else 0
                columns.start[item] = used
                used += columns.listed[item] or words
    for word in range(used):
        columns.store[word] = 0
    for word in range(words):
        stack.covers[1, word] = ~np.uint64(0)
    deliver(baskets, holders, columns, stack.tally)
    stack.registers[STEPS] += len(holders) * 64


@kernel_step
def _visit(columns: Columns, query: Query, stack: Stack, depth: int, out: Int32s) -> bool:
    """Write the node if it is wanted, and return whether anything wanted may lie below it."""
    node = stack.nodes[depth]
    if node[COUNT] == 0 or node[LENGTH] + node[END] - node[NEXT] < query.min_length:
        return False
    if query.kind == MAXIMAL and node[END] > node[NEXT]:
        _look_ahead(columns, query, stack, depth)
    length = depth if query.kind == ALL else node[LENGTH]
    if (
        node[LENGTH] >= query.min_length
        and length <= query.max_length
        and (query.kind != MAXIMAL or not node[END])
    ):
        _write(stack, depth, out)
    else:
        stack.registers[BARREN] += 1
    return bool(length < query.max_length)


@kernel_step
def _look_ahead(columns: Columns, query: Query, stack: Stack, depth: int) -> None:
    """If the node is frequent with all its extensions at once, jump to that itemset."""
    node, extensions, words = stack.nodes[depth], stack.extensions[depth], stack.registers[WORDS]
    cover, joint, count = stack.covers[depth, :words], stack.covers[depth + 1, :words], 0
    for place in range(node[NEXT], node[END]):
        count = narrow(cover, columns, extensions[place] & _ITEM, joint)
        if count < query.min_count:
            return
        cover = joint
    for place in range(node[NEXT], node[END]):
        _add_to_path(stack, depth, extensions[place] & _ITEM, False)
    place = node[NEXT]
    while place > 0 and count_within(joint, columns, extensions[place - 1] & _ITEM) < query.min_count:
        place -= 1
    node[NEXT] = node[END] = place
    node[COUNT] = count


@kernel_step
def _write(stack: Stack, depth: int, out: Int32s) -> None:
    """Append a record: the count, the length and the path."""
    at, length = stack.registers[WRITTEN], stack.nodes[depth, LENGTH]
    out[at], out[at + 1] = stack.nodes[depth, COUNT], length
    for place in range(length):
        out[at + 2 + place] = stack.path[place]
    stack.registers[WRITTEN] = at + 2 + length
