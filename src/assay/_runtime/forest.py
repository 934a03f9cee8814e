"""Disjoint sets as an array of parents. A set's root is its least member."""

from assay._runtime.arrays import Ints
from assay._runtime.kernel import kernel


@kernel
def find(parents: Ints, member: int) -> int:
    """The root of a member's set. The path to it is halved on the way."""
    while parents[member] != member:
        parents[member] = parents[parents[member]]
        member = parents[member]
    return member


@kernel
def unite(parents: Ints, left: int, right: int) -> int:
    """Join the sets of two members, and return the root."""
    left, right = find(parents, left), find(parents, right)
    root = left if left < right else right
    parents[left] = parents[right] = root
    return root


@kernel
def flatten(parents: Ints) -> None:
    """Point every member at its root."""
    for member in range(len(parents)):
        parents[member] = parents[parents[member]]
