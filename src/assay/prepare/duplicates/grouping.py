"""From judged pairs to groups, without chaining different entities through a row that suits both."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from assay._runtime.arrays import Bytes, Floats, Ints, Mask

_WINDOW = 16
_SURE_BITS = 7


class Pairs(NamedTuple):
    """Pairs of rows, the lesser first, with `levels[field, pair]` and the log odds of a match in bits."""

    left: Ints
    right: Ints
    levels: Bytes
    odds: Floats
    matched: Mask
    forbidden: Mask
    vouched: Mask
    settled: Mask
    moved: Mask

    def take(self, chosen: Ints | Mask) -> "Pairs":
        """Some of the pairs."""
        return Pairs(*(part[..., chosen] for part in self))  # type: ignore[arg-type]

    def joined(self, other: "Pairs") -> "Pairs":
        """These pairs, then the others."""
        both: Iterable[tuple[Any, Any]] = zip(self, other, strict=True)
        return Pairs._make(np.concatenate(parts, axis=-1) for parts in both)


def components(rows: int, left: Ints, right: Ints) -> Ints:
    """For each row, the least row that a chain of pairs leads to."""
    roots = np.arange(rows)
    while (apart := roots[left] != roots[right]).any():
        left, right = left[apart], right[apart]
        one, other = roots[left], roots[right]
        np.minimum.at(roots, np.maximum(one, other), np.minimum(one, other))
        while not np.array_equal(higher := roots[roots], roots):
            roots = higher
    return roots


def unexamined_pairs(roots: Ints, known: Pairs) -> tuple[Ints, Ints]:
    """The pairs within a component that were never compared; in a large one, those within a window."""
    members = np.flatnonzero(np.bincount(roots)[roots] > 2)
    members = members[np.argsort(roots[members], kind="stable")]
    keys = []
    for gap in range(1, _WINDOW + 1):
        left, right = members[:-gap], members[gap:]
        keys.append((left * len(roots) + right)[roots[left] == roots[right]])
    fresh = np.setdiff1d(np.concatenate(keys), known.left * len(roots) + known.right, assume_unique=True)
    return np.divmod(fresh, len(roots))


def best_partners(pairs: Pairs, rows: int) -> Mask:
    """The matches that are vouched for, the best of both their rows, or the best of one and beyond doubt."""
    best = np.full(rows, -np.inf)
    for side in (pairs.left, pairs.right):
        np.maximum.at(best, side[pairs.matched], pairs.odds[pairs.matched])
    for_left, for_right = pairs.odds >= best[pairs.left], pairs.odds >= best[pairs.right]
    preferred = np.where(pairs.odds > _SURE_BITS, for_left | for_right, for_left & for_right)
    return pairs.matched & (preferred | pairs.vouched)


def group_rows(roots: Ints, pairs: Pairs) -> Ints:
    """For each row, the least row of its group. Components with no dissent are groups as they stand."""
    pairs = pairs.take(roots[pairs.left] == roots[pairs.right])
    disputed = np.isin(roots, roots[pairs.left[~pairs.matched]])
    pairs = pairs.take(disputed[pairs.left])
    pairs = pairs.take(np.argsort(-pairs.odds, kind="stable"))
    joins = _agglomerate(pairs, len(roots))
    return np.where(disputed, components(len(roots), pairs.left[joins], pairs.right[joins]), roots)


def _agglomerate(pairs: Pairs, rows: int) -> list[int]:
    """Take matches from the strongest down, and join their groups if the pairs between them vote for it."""
    between: dict[int, dict[int, float]] = defaultdict(dict)
    votes = _votes(pairs).tolist()
    for left, right, vote in zip(pairs.left.tolist(), pairs.right.tolist(), votes, strict=True):
        between[left][right] = between[right][left] = vote
    parents, joins = list(range(rows)), []
    for position in np.flatnonzero(pairs.matched).tolist():
        one, other = (_root(parents, int(side[position])) for side in (pairs.left, pairs.right))
        if one != other and between[one][other] > 0:
            kept, absorbed = sorted((one, other), key=lambda root: -len(between[root]))
            _absorb(between, kept, absorbed)
            parents[absorbed] = kept
            joins.append(position)
    return joins


def _votes(pairs: Pairs) -> Floats:
    """A key or a conflict is worth four plain matches. A pair that merely lacks evidence is a mild no.

    Rows from before and after a move conflict less: a row that shares a telephone with one and an
    address with the other joins them, though a row with a name alone does not.
    """
    cases = [
        (pairs.matched & pairs.vouched, 4),
        (pairs.matched & pairs.settled, 2),
        (pairs.matched, 1),
        (pairs.forbidden & pairs.moved, -1.5),
        (pairs.forbidden, -4),
    ]
    return np.select([case for case, _ in cases], [vote for _, vote in cases], -0.75)


def _root(parents: list[int], row: int) -> int:
    while parents[row] != row:
        parents[row] = parents[parents[row]]
        row = parents[row]
    return row


def _absorb(between: dict[int, dict[int, float]], kept: int, absorbed: int) -> None:
    for neighbour, votes in between.pop(absorbed).items():
        del between[neighbour][absorbed]
        if neighbour != kept:
            between[kept][neighbour] = between[neighbour][kept] = between[kept].get(neighbour, 0) + votes
