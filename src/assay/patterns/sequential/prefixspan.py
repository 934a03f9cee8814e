"""PrefixSpan (Pei et al., 2004) with pseudo-projection, extended to be exact under gaps and spans.

The paper keeps the first match of a prefix in each sequence, which loses patterns once gaps are
limited. Here a projection has every place where a match ends, each with the deadline of the match
that started last. Deadlines then never fall along a sequence, so the best match to continue at any
event is the one that ended most recently, and each place is scanned once.
"""

from typing import NamedTuple

import numpy as np

from assay._runtime.arrays import Int32s, Ints
from assay._runtime.ragged import Codes
from assay._runtime.steps import kernel_loop, kernel_step, widened

# The fields of a pattern that waits to be grown. Its projection is the matches from FIRST to LAST.
CODE, COUNT, LENGTH, FIRST, LAST = range(5)
# The search's registers, kept between calls.
WAITING, WRITTEN, STEPS = range(3)
# What is tallied for each code.
SEQUENCES, MATCHES, SEEN_IN, NEXT_FREE = range(4)
_STEPS_PER_CALL = 30_000_000


class Places(NamedTuple):
    """Every item of every event, in order, with the places at which its event, window and sequence end."""

    items: Codes
    event_end: Codes
    gap_end: Codes
    sequence_end: Codes


class Query(NamedTuple):
    min_count: int
    max_length: int
    first_only: int  # With one item to an event and no windows, later matches add nothing.


class Stack(NamedTuple):
    waiting: Ints
    ends: Codes
    deadlines: Codes
    path: Int32s
    registers: Ints
    tally: Codes
    met: Codes


@kernel_loop
def advance(places: Places, query: Query, stack: Stack, out: Int32s) -> None:
    """Grow waiting patterns until there are none, it is time to pause, or an array may be too short."""
    registers = stack.registers
    while registers[WAITING] and registers[STEPS] < _STEPS_PER_CALL:
        pattern = stack.waiting[registers[WAITING] - 1]
        length, first, last = pattern[LENGTH], pattern[FIRST], pattern[LAST]
        if registers[WRITTEN] + length + 2 > len(out) or is_cramped(places, stack):
            return
        registers[WAITING] -= 1
        _write(pattern, stack, out)
        if length < query.max_length:
            met = _count_extensions(places, stack, first, last)
            if _queue_frequent(query, stack, met, length + 1, last):
                _project(places, query, stack, first, last)
            _forget(stack, met)


@kernel_loop
def is_cramped(places: Places, stack: Stack) -> bool:
    """Whether the next pattern's extensions might not fit."""
    waiting, codes = stack.registers[WAITING], len(stack.tally)
    needed = stack.waiting[waiting - 1, LAST] + 2 * len(places.items) + codes + 1
    return bool(needed > len(stack.ends) or waiting + codes > len(stack.waiting))


@kernel_step
def _write(pattern: Ints, stack: Stack, out: Int32s) -> None:
    at, length = stack.registers[WRITTEN], pattern[LENGTH]
    stack.path[length - 1] = pattern[CODE]
    out[at], out[at + 1] = pattern[COUNT], length
    for place in range(length):
        out[at + 2 + place] = stack.path[place] << 1
    stack.registers[WRITTEN] = at + 2 + length


@kernel_step
def _reach(places: Places, stack: Stack, match: int, last: int) -> tuple[int, int, int]:
    """Where the rest of the match's event starts, where later events start, and where to stop."""
    end = stack.ends[match]
    stop = min(places.gap_end[end], stack.deadlines[match])
    if match + 1 < last:
        stop = min(stop, places.event_end[stack.ends[match + 1]])
    return np.uint32(end + 1), places.event_end[end], stop  # type: ignore[return-value]


@kernel_step
def _count_extensions(places: Places, stack: Stack, first: int, last: int) -> int:
    """Tally the codes that can follow these matches, list them in `met`, and return their number."""
    met = steps = 0
    for match in range(first, last):
        start, later, stop = _reach(places, stack, match, last)
        sequence = places.sequence_end[stack.ends[match]]
        for place in range(start, stop):
            code = np.uint32(places.items[place] << 1 | (place < later))
            if not stack.tally[code, MATCHES]:
                stack.met[met] = code
                met += 1
            stack.tally[code, MATCHES] += 1
            stack.tally[code, SEQUENCES] += stack.tally[code, SEEN_IN] != sequence
            stack.tally[code, SEEN_IN] = sequence
        steps += widened(stop) - widened(start) + 8
    stack.registers[STEPS] += steps
    return met


@kernel_step
def _queue_frequent(query: Query, stack: Stack, met: int, length: int, spare: int) -> bool:
    """Queue each frequent extension, with room for its projection. Return whether any needs one."""
    free = spare + 1
    for code in stack.met[:met]:
        tally = stack.tally[code]
        room = tally[SEQUENCES] if query.first_only else tally[MATCHES]
        frequent = tally[SEQUENCES] >= query.min_count
        tally[NEXT_FREE], tally[MATCHES], tally[SEEN_IN] = free if frequent else spare, frequent, 0
        if frequent:
            child = stack.waiting[stack.registers[WAITING]]
            child[CODE], child[COUNT], child[LENGTH] = code, tally[SEQUENCES], length
            child[FIRST], child[LAST] = free, free + room
            stack.registers[WAITING] += 1
            free += room + 1
    return bool(free > spare + 1 and length < query.max_length)


@kernel_step
def _project(places: Places, query: Query, stack: Stack, first: int, last: int) -> None:
    """Write the matches of the frequent extensions. To spare a branch, the others go to spare cells."""
    for match in range(first, last):
        start, later, stop = _reach(places, stack, match, last)
        sequence, deadline = places.sequence_end[stack.ends[match]], stack.deadlines[match]
        for place in range(start, stop):
            code = np.uint32(places.items[place] << 1 | (place < later))
            free = stack.tally[code, NEXT_FREE]
            stack.ends[free], stack.deadlines[free] = place, deadline
            wanted = (stack.tally[code, SEEN_IN] != sequence) | (query.first_only == 0)
            stack.tally[code, NEXT_FREE] = free + (stack.tally[code, MATCHES] & wanted)
            stack.tally[code, SEEN_IN] = sequence


@kernel_step
def _forget(stack: Stack, met: int) -> None:
    for code in stack.met[:met]:
        stack.tally[code, SEQUENCES] = stack.tally[code, MATCHES] = stack.tally[code, SEEN_IN] = 0
