"""Fitting a panel on each fold, and choosing the boosting rounds and the mix from their held-out rows.

Held-out rows are dealt into parts. The predictions that are reported for a part use choices made on the
other parts alone, so that choosing cannot flatter the score.
"""

import math
from collections.abc import Callable
from functools import partial
from itertools import islice, product, repeat
from operator import call
from typing import NamedTuple

import numpy as np

from assay._estimator.threads import quiet_solvers
from assay._estimator.wording import holds_prose, spelled_out, width_of
from assay._runtime.arrays import Floats, Ints
from assay._runtime.blocks import run_blocks
from assay.data import Matrix
from assay.data.prose import derive
from assay.predict.blend.ensembles import Booster, Trees, deep_trees
from assay.predict.blend.grid import Grid
from assay.predict.blend.growth import Nodes
from assay.predict.blend.panel import Panel, Plane, finished
from assay.splits.folds import Fold

_PARTS = 5
_STRIDE, _PATIENCE, _MOST_ROUNDS, _LEAST_PROGRESS = 10, 2, 600, 0.002
_FOREST_CELLS, _FEWEST_TREES, _MOST_TREES, _GROVE = 8_000_000, 20, 100, 5
# Each word costs a tree as much as any column. The many weak ones are left to the linear model.
_TREE_WORDS = 40
_MIXES = np.array([(a, b, 10 - a - b) for a, b in product(range(11), repeat=2) if a + b <= 10]) / 10


class Trained(NamedTuple):
    """`held_out[row, output]` is for the folds' test rows, end to end."""

    panels: tuple[Panel, ...]
    mix: Floats
    held_out: Floats


class _Fitting:
    """One fold's models as they grow, and their scores on its test rows."""

    plane: Plane
    forest: Trees

    def __init__(self, matrix: Matrix, targets: Floats, fold: Fold, seed: int, classes: bool) -> None:
        self.goal = targets[fold.train]
        self.train, self.test = matrix.take(fold.train), matrix.take(fold.test)
        narrow = spelled_out(self.train, self.goal, _TREE_WORDS)
        self.columns = narrow.columns if holds_prose(matrix) else ()
        self.grid, self.generator, self.classes = Grid.of(narrow), np.random.default_rng(seed), classes
        self.codes, self.test_codes = map(self.grid.codes, (narrow, derive(self.test, self.columns)))
        self.limits = None if classes else (float(self.goal.min()), float(self.goal.max()))
        self.booster = Booster(self.codes, self.grid.nominal, self.goal, self.generator, classes=classes)
        self.scores = np.tile(self.booster.start, (self.test.rows, 1))

    def jobs(self, trees: int) -> list[Callable[[], None]]:
        """The fitting of the members that have no rounds to choose, in parts that may run side by side."""
        generators = self.generator.spawn(math.ceil(trees / _GROVE))
        self.groves: list[list[Nodes]] = [[] for _ in generators]

        def plant(grove: list[Nodes], generator: np.random.Generator) -> None:
            grown = deep_trees(self.codes, self.grid.nominal, self.goal, generator, classes=self.classes)
            grove += islice(grown, _GROVE)

        return [self._fit_plane, *map(partial, repeat(plant), self.groves, generators)]

    def _fit_plane(self) -> None:
        self.plane = Plane.of(spelled_out(self.train, self.goal), self.goal, classes=self.classes)

    def settle(self) -> Floats:
        """Gather the finished jobs, and give `answers[member, row, output]`."""
        self.forest = Trees.averaged([tree for grove in self.groves for tree in grove])
        linear = finished(self.plane.predict(self.test), self.limits)
        return np.stack([linear, self.forest.predict(self.test_codes, self.grid.nominal)])

    def advance(self) -> Floats:
        self.scores += self.booster.advance(_STRIDE).predict(self.test_codes, self.grid.nominal)
        return finished(self.scores, self.limits)

    def panel(self, rounds: int, mix: Floats) -> Panel:
        """The fold's models, without the trees that will not be used."""
        boosted = Trees.of(self.booster.start, self.booster.trees[: rounds if mix[2] else 0])
        kept = self.forest if mix[1] else Trees.of(self.forest.start, [])
        return Panel(self.grid, self.plane, kept, boosted, self.limits, self.columns)


def train(
    matrix: Matrix,
    targets: Floats,
    folds: list[Fold],
    units: Ints,
    generator: np.random.Generator,
    *,
    classes: bool,
    n_jobs: int | None,
) -> Trained:
    """`targets[row]` is an amount, a flag for the second of two classes, or a flag for each of several."""
    cells = matrix.rows * width_of(matrix.columns) * len(folds) * math.sqrt(targets.shape[1])
    trees = int(np.clip(_FOREST_CELLS / cells, _FEWEST_TREES, _MOST_TREES))
    seeds = generator.integers(2**31, size=len(folds)).tolist()
    fittings = run_blocks(
        lambda place: _Fitting(matrix, targets, folds[place], seeds[place], classes),
        range(len(folds)),
        n_jobs=n_jobs,
    )
    settled = _settle(fittings, trees, n_jobs)
    rows = np.concatenate([fold.test for fold in folds])
    actual, parts = targets[rows], generator.permutation(units.max() + 1)[units[rows]] % _PARTS
    rounds, boosted = _boost(fittings, actual, parts, n_jobs)
    members = np.concatenate([settled, boosted[None]])
    *mixes, mix = _best_mixes(members - actual, parts)
    held_out = np.einsum("rm,mro->ro", np.array(mixes)[parts], members)
    return Trained(tuple(one.panel(rounds, mix) for one in fittings), mix, held_out)


def _settle(fittings: list[_Fitting], trees: int, n_jobs: int | None) -> Floats:
    jobs = [job for one in fittings for job in one.jobs(trees)]
    with quiet_solvers():
        run_blocks(call, jobs, n_jobs=n_jobs, label="fitting models")
    return np.concatenate(run_blocks(_Fitting.settle, fittings, n_jobs=n_jobs), axis=1)


def _boost(fittings: list[_Fitting], actual: Floats, parts: Ints, n_jobs: int | None) -> tuple[int, Floats]:
    """Boost all folds in step until none gains. Gives the best number of rounds, and honest predictions."""
    lowest, honest, best_rounds, idle = np.full(_PARTS + 1, np.inf), np.empty_like(actual), _STRIDE, 0
    for rounds in range(_STRIDE, _MOST_ROUNDS + 1, _STRIDE):
        answers = np.concatenate(run_blocks(_Fitting.advance, fittings, n_jobs=n_jobs))
        losses = _without_each(
            np.bincount(parts, np.square(answers - actual).sum(axis=1), _PARTS).astype(float)
        )
        improved = (losses < lowest)[parts]
        honest[improved] = answers[improved]
        best_rounds = rounds if losses[-1] < lowest[-1] else best_rounds
        # Past a loss that is all but nothing, more rounds only sharpen what is already right.
        gaining = (
            losses[-1] < lowest[-1] * (1 - _LEAST_PROGRESS) - 1e-4 * np.square(actual - actual.mean(0)).sum()
        )
        idle, lowest = 0 if gaining else idle + 1, np.minimum(lowest, losses)
        if idle == _PATIENCE:
            break
    return best_rounds, honest


def _best_mixes(errors: Floats, parts: Ints) -> list[Floats]:
    """The mix with the least squared error without each part, and last with all. Ties go to even mixes."""
    products = np.array([np.einsum("aro,bro->ab", *[errors[:, parts == part]] * 2) for part in range(_PARTS)])
    losses = np.einsum("ma,pab,mb->pm", _MIXES, _without_each(products), _MIXES)
    # A pull to the even mix, worth a few rows, keeps a small table from backing a lucky member.
    pull = 1 + 10 / len(parts) * np.square(_MIXES).sum(axis=1)
    return list(_MIXES[(losses * pull).argmin(axis=1)])


def _without_each(by_part: Floats) -> Floats:
    """The total without each part, and then the whole total."""
    total = by_part.sum(axis=0, keepdims=True)
    return np.concatenate([total - by_part, total])
