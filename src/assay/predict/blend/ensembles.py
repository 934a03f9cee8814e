"""Gradient boosting (Friedman 2001) and a random forest (Breiman 2001), on coded columns."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from assay._runtime.arrays import Bytes, Floats, Int32s, Ints, Mask
from assay.predict.blend.growth import LEAF, Limits, Nodes, Scratch, add_predictions, grow

_RATE, _SHARE, _DEPTH, _GAIN, _LEAST_DOUBT = 0.1, 0.6, 6, 2.0, 0.05
_MOST_LEAVES = 2000


@dataclass(frozen=True, eq=False)
class Trees:
    """Trees end to end, whose leaf values add to `start`. A node's children are counted from its root."""

    start: Floats
    roots: Ints
    links: Int32s
    values: NDArray[np.float32]

    @classmethod
    def of(cls, start: Floats, trees: list[Nodes]) -> "Trees":
        """The given trees, in order."""
        sizes = np.array([len(tree.links) for tree in trees], np.int64)
        links = np.concatenate([np.empty((0, 3), np.int32), *(tree.links for tree in trees)])
        values = np.concatenate([np.empty((0, len(start)), np.float32), *(tree.values for tree in trees)])
        values[links[:, 0] != LEAF] = 0
        return cls(start, np.cumsum(sizes) - sizes, links, values)

    @classmethod
    def averaged(cls, trees: list[Nodes]) -> "Trees":
        """Trees whose sum is the mean of the given ones."""
        shares = [Nodes(tree.links, tree.values / np.float32(len(trees))) for tree in trees]
        return cls.of(np.zeros(trees[0].values.shape[1]), shares)

    def predict(self, codes: Bytes, nominal: Mask) -> Floats:
        """`sums[row, output]`."""
        totals = np.tile(self.start, (codes.shape[1], 1))
        add_predictions(codes, nominal, Nodes(self.links, self.values), self.roots, totals)
        return totals

    def check(self, columns: int, outputs: int) -> None:
        """Raise unless every descent stays within its tree, and ends."""
        sizes = np.diff(self.roots, append=len(self.links))
        if (
            (sizes <= 0).any()
            or self.values.shape != (sizes.sum(), outputs)
            or self.start.shape != (outputs,)
        ):
            raise ValueError("the trees' arrays differ in size")
        (column, _, child), places = self.links.T, np.arange(len(self.links)) - np.repeat(self.roots, sizes)
        sound = (column >= 0) & (column < columns) & (child > places) & (child < np.repeat(sizes, sizes) - 1)
        if not (sound | (column == LEAF)).all():
            raise ValueError("a node points outside its tree")


class _Grower:
    """Grows one tree after another on the same coded rows."""

    def __init__(self, codes: Bytes, nominal: Mask, outputs: int, generator: np.random.Generator) -> None:
        self.codes, self.nominal, self.generator = codes, nominal, generator
        most = 2 * codes.shape[1]
        self.nodes = Nodes(np.empty((most, 3), np.int32), np.empty((most, outputs), np.float32))
        histogram, sums = np.zeros((256, outputs + 1)), np.empty((2, outputs + 1))
        self.room = Scratch(np.empty((most, 3), np.int64), np.arange(len(codes)), histogram, sums)

    def tree(self, sums: Floats, rows: Ints, limits: Limits, scale: float) -> Nodes:
        seed = int(self.generator.integers(1, 2**31 - 1))
        size = grow(self.codes, self.nominal, sums, rows, limits, seed, self.nodes, self.room)
        return Nodes(self.nodes.links[:size].copy(), self.nodes.values[:size] * scale)

    def node_sums(self, amounts: Floats, rows: Ints, tree: Nodes) -> Floats:
        """The sums of `amounts[row]` in each node of the last tree, whose growth reordered `rows`."""
        running = np.pad(np.cumsum(amounts[rows], axis=0), ((1, 0), (0, 0)))
        starts, stops = self.room.spans[: len(tree.links), :2].T
        return np.asarray(running[stops] - running[starts])


def deep_trees(
    codes: Bytes, nominal: Mask, targets: Floats, generator: np.random.Generator, *, classes: bool
) -> Iterator[Nodes]:
    """A forest's trees, without end, each on resampled rows. `targets[row]` is an amount, or class flags."""
    (columns, rows), outputs = codes.shape, targets.shape[1]
    tries = max(math.ceil(math.sqrt(columns)), 0 if classes else columns // 3)
    limits = Limits(40, tries, float(max(1, rows // _MOST_LEAVES)), 0.0, 1e-12)
    grower, unweighted = _Grower(codes, nominal, outputs, generator), np.c_[np.ones(rows), targets]
    while True:
        copies = np.bincount(generator.integers(0, rows, rows), minlength=rows)
        yield grower.tree(unweighted * copies[:, None], np.flatnonzero(copies), limits, 1.0)


class Booster:
    """Adds trees, each fitted to what the others left over. One tree serves all classes."""

    def __init__(
        self, codes: Bytes, nominal: Mask, targets: Floats, generator: np.random.Generator, *, classes: bool
    ) -> None:
        self.targets, self.classes = targets, classes
        self.grower = _Grower(codes, nominal, targets.shape[1], generator)
        self.start = _odds(targets) if classes else targets.mean(axis=0)
        self.scores = np.tile(self.start, (len(targets), 1))
        self.trees: list[Nodes] = []

    def advance(self, rounds: int) -> Trees:
        """Grow some more trees, and return those alone."""
        self.trees += [self._next_tree() for _ in range(rounds)]
        return Trees.of(np.zeros_like(self.start), self.trees[-rounds:])

    def _next_tree(self) -> Nodes:
        grower, rows = self.grower, len(self.targets)
        expected = chances(self.scores) if self.classes else self.scores
        curvatures = expected * (1 - expected) + 1e-9 if self.classes else np.ones_like(expected)
        sums = np.column_stack([curvatures.max(axis=1), self.targets - expected])
        limits = self._limits(sums, curvatures)
        drawn = np.flatnonzero(grower.generator.random(rows) < _SHARE) if rows > 20 else np.arange(rows)
        drawn = drawn if len(drawn) else np.arange(rows)
        tree = grower.tree(sums, drawn, limits, _RATE)
        if curvatures.shape[1] > 1:
            # The classes shared one weight while the tree grew. Each now takes its own Newton step.
            shared, own = (grower.node_sums(one, drawn, tree) for one in (sums[:, :1], curvatures))
            tree.values[:] *= (shared + limits.ridge) / (own + limits.ridge)
        add_predictions(grower.codes, grower.nominal, tree, np.zeros(1, np.int64), self.scores)
        return tree

    def _limits(self, sums: Floats, curvatures: Floats) -> Limits:
        # Gains are judged against the noise, so that trees are only as deep as the signal is.
        noise = float(np.square(sums[:, 1:]).sum() / sums[:, 0].sum())
        depth, tries = (
            _DEPTH + int(math.log2(curvatures.shape[1])),
            math.ceil(len(self.grower.codes) * _SHARE),
        )
        if not self.classes:
            return Limits(depth, tries, 3.0, 1.0, _GAIN * noise + 1e-12)
        # Weights shrink as the model grows sure, and fixed limits would soon forbid every split.
        first = chances(self.start[None])
        doubt = max(_LEAST_DOUBT, float(curvatures.mean() / (first * (1 - first)).mean()))
        return Limits(depth, tries, doubt / 2, doubt, _GAIN * noise + 1e-12)


def chances(scores: Floats) -> Floats:
    """The probabilities that log-odds stand for. One output is the second of two classes."""
    if scores.shape[1] == 1:
        return 0.5 + 0.5 * np.tanh(scores / 2)
    raised = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(raised / raised.sum(axis=1, keepdims=True))


def _odds(flags: Floats) -> Floats:
    counts = flags.sum(axis=0) + 0.5
    return np.asarray(np.log(counts / (len(flags) + 1 - counts if len(counts) == 1 else len(flags))))
