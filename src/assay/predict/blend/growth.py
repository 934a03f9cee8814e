"""One least-squares tree on coded columns, with any number of outputs. Boosting and the forest share it.

A row holds a weight and a weighted target for each output. With sums W and G, a leaf predicts
G / (W + ridge), and is worth the sum of G² / (W + ridge). A split sends right the codes above its cut, or
one level.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from assay._runtime.arrays import Bytes, Floats, Int32s, Ints, Mask
from assay._runtime.steps import kernel_loop, kernel_step, widened

LEAF = -1


class Limits(NamedTuple):
    """`tries` columns that vary are drawn at each node. A split must gain more than `gain`."""

    depth: int
    tries: int
    weight: float
    ridge: float
    gain: float


class Nodes(NamedTuple):
    """`links` holds a node's column, cut and left child; the right one is next. `values` is for leaves."""

    links: Int32s
    values: NDArray[np.float32]


class Scratch(NamedTuple):
    """Room for a tree's growth. `spans` holds each node's range of rows and its depth."""

    spans: Ints
    columns: Ints
    histogram: Floats
    sums: Floats


@kernel_loop
def grow(
    codes: Bytes,
    nominal: Mask,
    sums: Floats,
    rows: Ints,
    limits: Limits,
    seed: int,
    nodes: Nodes,
    room: Scratch,
) -> int:
    """Grow a tree on `rows`, which it reorders, and give its size. `sums[row]` is a weight, then targets."""
    links, spans = nodes.links, room.spans
    spans[0, 0], spans[0, 1], spans[0, 2] = 0, len(rows), 0
    node, size = 0, 1
    while node < size:
        start, end, depth = spans[node, 0], spans[node, 1], spans[node, 2]
        spread = _total(sums, rows, start, end, room.sums)
        for output in range(1, sums.shape[1]):
            nodes.values[node, output - 1] = room.sums[0, output] / (room.sums[0, 0] + limits.ridge)
        column, cut = LEAF, 0
        if depth < limits.depth and room.sums[0, 0] >= 2 * limits.weight and spread:
            column, cut, seed = _best_split(codes, nominal, sums, rows, start, end, limits, seed, room)
        links[node, 0], links[node, 1], links[node, 2] = column, cut, size
        if column != LEAF:
            middle = _partition(codes, column, cut, nominal[column], rows, start, end)
            spans[size, 0], spans[size, 1], spans[size, 2] = start, middle, depth + 1
            spans[size + 1, 0], spans[size + 1, 1], spans[size + 1, 2] = middle, end, depth + 1
            size += 2
        node += 1
    return size


@kernel_loop
def add_predictions(codes: Bytes, nominal: Mask, nodes: Nodes, roots: Ints, totals: Floats) -> None:
    """Add to `totals[row]` the leaf values that the trees at `roots` give each row."""
    links = nodes.links
    for root in roots:
        for row in range(len(totals)):
            node = root
            while links[node, 0] != LEAF:
                column = links[node, 0]
                node = (
                    root + links[node, 2] + _goes_right(codes[column, row], links[node, 1], nominal[column])
                )
            for output in range(totals.shape[1]):
                totals[row, output] += nodes.values[node, output]


@kernel_step
def _goes_right(code: int, cut: int, nominal: bool) -> bool:
    return (code == cut) if nominal else (code > cut)


@kernel_step
def _total(sums: Floats, rows: Ints, start: int, end: int, totals: Floats) -> bool:
    """Sum a node's rows into `totals[0]`, and tell whether their targets differ."""
    first, spread = rows[start], False
    for output in range(sums.shape[1]):
        total = 0.0
        for place in range(start, end):
            row = rows[place]
            total += sums[row, output]
            spread |= sums[row, output] * sums[first, 0] != sums[first, output] * sums[row, 0]
        totals[0, output] = total
    return spread


@kernel_step
def _best_split(
    codes: Bytes,
    nominal: Mask,
    sums: Floats,
    rows: Ints,
    start: int,
    end: int,
    limits: Limits,
    seed: int,
    room: Scratch,
) -> tuple[int, int, int]:
    columns, best, best_column, best_cut, tried = room.columns, limits.gain, LEAF, 0, 0
    for drawn in range(len(columns)):
        seed = (seed * 48271) % 2147483647
        other = drawn + seed % (len(columns) - drawn)
        columns[drawn], columns[other] = columns[other], columns[drawn]
        column = columns[drawn]
        low, high = _fill(codes, column, sums, rows, start, end, room.histogram)
        gain, cut = _best_cut(room.histogram, low, high, nominal[column], limits, room.sums)
        if gain > best:
            best, best_column, best_cut = gain, column, cut
        tried += low < high
        if tried == limits.tries:
            break
    return best_column, best_cut, seed


@kernel_step
def _fill(
    codes: Bytes, column: int, sums: Floats, rows: Ints, start: int, end: int, histogram: Floats
) -> tuple[int, int]:
    """Add a node's rows to the empty histogram, and return the lowest and highest code among them."""
    low, high = 255, 0
    for place in range(start, end):
        row = rows[place]
        code = widened(codes[column, row])
        low, high = min(low, code), max(high, code)
        histogram[code, 0] += sums[row, 0]
        histogram[code, 1] += sums[row, 1]
        for output in range(2, sums.shape[1]):
            histogram[code, output] += sums[row, output]
    return low, high


@kernel_step
def _best_cut(
    histogram: Floats, low: int, high: int, nominal: bool, limits: Limits, totals: Floats
) -> tuple[float, int]:
    """The best gain and its cut, midway across any empty codes. It leaves the histogram empty."""
    best, best_cut, last = 0.0, 0, -1
    for output in range(histogram.shape[1]):
        totals[1, output] = 0.0
    for code in range(low, high + 1):
        if histogram[code, 0] == 0:
            continue
        if last == best_cut and not nominal:
            best_cut = (last + code - 1) // 2
        for output in range(histogram.shape[1]):
            totals[1, output] = histogram[code, output] + (0.0 if nominal else totals[1, output])
            histogram[code, output] = 0.0
        gain, last = _gain(totals, limits), code
        if gain > best:
            best, best_cut = gain, code
    return best, best_cut


@kernel_step
def _gain(totals: Floats, limits: Limits) -> float:
    """What is gained by splitting the part `totals[1]` from the whole `totals[0]`."""
    whole, part = float(totals[0, 0]), float(totals[1, 0])
    if min(part, whole - part) < limits.weight:
        return 0.0
    inside = outside = before = 0.0
    for output in range(1, totals.shape[1]):
        inside += totals[1, output] ** 2
        outside += (totals[0, output] - totals[1, output]) ** 2
        before += totals[0, output] ** 2
    ridge = limits.ridge
    return inside / (part + ridge) + outside / (whole - part + ridge) - before / (whole + ridge)


@kernel_step
def _partition(codes: Bytes, column: int, cut: int, nominal: bool, rows: Ints, start: int, end: int) -> int:
    middle = start
    for place in range(start, end):
        row = rows[place]
        rows[place], rows[middle] = rows[middle], row
        middle += not _goes_right(codes[column, row], cut, nominal)
    return middle
