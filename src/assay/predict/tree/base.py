"""What the trees for classes and for numbers share."""

import math
from typing import Any

import numpy as np
import polars as pl
from sklearn.utils.validation import check_is_fitted

from assay._runtime.arrays import Floats, Ints, Mask
from assay._runtime.errors import AssayError
from assay._runtime.lazy import lazy
from assay._runtime.parameters import check_amount, check_choice, check_count
from assay._runtime.words import counted, printable
from assay.conditions.rule import Rule
from assay.conditions.ruleset import Decision, RuleSet
from assay.data import Matrix
from assay.predict.readable import Readable
from assay.predict.tree.branches import leaf_rules
from assay.predict.tree.costs import Judge
from assay.predict.tree.finishing import largest_branches, with_default_gaps, with_short_thresholds
from assay.predict.tree.growth import Grown, Plan, grow
from assay.predict.tree.nodes import Tree, leaves_of
from assay.predict.tree.outline import Line, branch_tests, indented
from assay.predict.tree.pruning import Moves, prune
from assay.predict.tree.sums import node_sums
from assay.splits.scoring import SIZE, Labels


class TreeModel(Readable):
    """A tree with, for each node, its training `rows_`, its `impurity_`, and whether it `had_gaps_`."""

    tree_: Tree
    rows_: Floats
    impurity_: Floats
    had_gaps_: Mask

    def __str__(self) -> str:
        if not hasattr(self, "tree_"):
            return repr(self)
        size = f"{counted(self.get_n_leaves(), 'leaf', 'leaves')}, depth {self.get_depth()}"
        return "\n".join([printable(f"{self.target_name_} ({size})"), *indented(self.outline())])

    @lazy
    def rules_(self) -> RuleSet:
        """A decision for each leaf, in the order of printing."""
        rules = leaf_rules(self.tree_, self.columns_)
        return RuleSet(self.target_name_, tuple(self._decision(leaf, rule) for leaf, rule in rules.items()))

    @property
    def feature_importances_(self) -> Floats:
        """Each column's share of the impurity that the splits remove."""
        inner = self.tree_.ways > 0
        removed = np.bincount(
            self.tree_.column[inner], (self._gains() * self.rows_)[inner], len(self.columns_)
        )
        return np.asarray(removed / (removed.sum() or 1.0))

    def get_n_leaves(self) -> int:
        """The number of leaves."""
        check_is_fitted(self)
        return int(np.count_nonzero(self.tree_.ways == 0))

    def get_depth(self) -> int:
        """The number of tests on the longest path."""
        check_is_fitted(self)
        return len(self.tree_.layers()) - 1

    def apply(self, X: Any) -> Ints:
        """The node at which each row ends."""
        matrix = self._encode(X)
        return leaves_of(self.tree_, matrix.values, self.n_jobs)[0]

    def reasons(self, X: Any) -> pl.Series:
        """Each row's path in words. Gaps and levels that training lacked are named only where they occur."""
        matrix = self._encode(X)
        fired, plain = self._fired(matrix), [*leaf_rules(self.tree_, self.columns_, self.had_gaps_).values()]
        words = pl.Series("reason", [str(rule) for rule in plain]).gather(fired)
        odd = np.flatnonzero(~(matrix.values >= _least_codes(matrix)).all(axis=0))
        for leaf in np.unique(fired[odd]):
            rows = odd[fired[odd] == leaf]
            words.scatter(rows[~plain[leaf].mask(matrix.take(rows))], str(self.rules_.decisions[leaf].rule))
        return words

    def outline(self) -> list[Line]:
        """The nodes in the order of printing."""
        check_is_fitted(self)
        tree, parents = self.tree_, self.tree_.parents().tolist()
        tests = branch_tests(tree, self.columns_, largest_branches(tree, self.rows_), self.had_gaps_)
        return [
            Line(
                node, parents[node], depth, tests.get(node), self._decision(node, Rule()), not tree.ways[node]
            )
            for node, depth in tree.walk()
        ]

    def nodes(self) -> pl.DataFrame:
        """One row for each node, in the order of printing, with its impurity and the gain of its split."""
        lines = self.outline()
        order = np.array([line.node for line in lines])
        return pl.DataFrame(
            {
                "node": order,
                "parent": pl.Series([line.parent if line.node else None for line in lines], dtype=pl.Int64),
                "depth": [line.depth for line in lines],
                "test": pl.Series([line.test and str(line.test) for line in lines], dtype=pl.String),
                "prediction": [line.decision.prediction for line in lines],
                "rows": self.rows_[order],
                "impurity": self.impurity_[order],
                "gain": pl.Series(np.where(self.tree_.ways, self._gains(), np.nan)[order], nan_to_null=True),
            }
        )

    def check_stored(self) -> None:
        """Raise ValueError if a stored tree tests a column that it does not have."""
        if hasattr(self, "tree_") and self.tree_.column.max() >= len(self.columns_):
            raise ValueError("the tree tests a column that it does not have")

    def _decision(self, node: int, rule: Rule) -> Decision:
        raise NotImplementedError

    def _fired(self, matrix: Matrix) -> Ints:
        printed = [node for node, _ in self.tree_.walk() if not self.tree_.ways[node]]
        positions = np.zeros(self.tree_.size, np.int64)
        positions[printed] = np.arange(len(printed))
        return positions[leaves_of(self.tree_, matrix.values, self.n_jobs)[0]]

    def _gains(self) -> Floats:
        mixed = self.impurity_ * self.rows_
        left = np.bincount(self.tree_.parents()[1:], mixed[1:], self.tree_.size)
        return np.asarray(np.maximum(mixed - left, 0) / self.rows_)

    def _plan(self, criterion: str) -> Plan:
        return Plan(
            criterion,
            check_choice("way to split categories", self.categories, ["grouped", "multiway"]) == "grouped",
            math.inf if self.max_depth is None else check_count("max_depth", self.max_depth),
            None if self.max_leaf_nodes is None else check_count("max_leaf_nodes", self.max_leaf_nodes, 2),
            check_count("min_samples_split", self.min_samples_split, 2),
            check_count("min_samples_leaf", self.min_samples_leaf),
            check_amount("min_impurity_decrease", self.min_impurity_decrease),
            self.n_jobs,
        )

    def _grow_and_prune(self, matrix: Matrix, labels: Labels, width: int, plan: Plan, judge: Judge) -> Grown:
        held = self._held_out(labels)
        if held.any():
            growing = np.flatnonzero(~held)
            grown, _ = grow(matrix.take(growing), Labels._make(part[growing] for part in labels), width, plan)
            leaves, _ = leaves_of(grown.tree, matrix.values, self.n_jobs)
        else:
            grown, leaves = grow(matrix, labels, width, plan)
        after = self.pruning is not None
        moves = Moves(bool(self.early_stopping), after, after and bool(self.subtree_raising))
        if not any(moves):
            return grown.rebuilt(grown.tree.sources())
        return grown.rebuilt(prune(grown.tree, matrix.values, labels, width, leaves, held, judge, moves))

    def _held_out(self, labels: Labels) -> Mask:
        """The rows kept for pruning: a random share of each class."""
        held = np.zeros(len(labels.slots), np.bool_)
        if self.pruning == "validation":
            share = check_amount("validation_fraction", self.validation_fraction)
            if not 0 < share < 1:
                raise AssayError(f"validation_fraction must lie between 0 and 1, not {share:g}.")
            order = np.lexsort((self._generator().random(len(held)), labels.slots))
            held[order] = np.diff(np.floor(np.arange(len(held) + 1) * share)) > 0
        return held

    def _adopt(self, grown: Grown, matrix: Matrix, labels: Labels, width: int) -> tuple[Floats, Ints]:
        """Make a tree the model. Returns the sums of its nodes, and the leaf of each row."""
        tree = with_short_thresholds(grown, matrix.columns)
        leaves, gaps = leaves_of(tree, matrix.values, self.n_jobs)
        sums = node_sums(tree, leaves, labels, width)
        self.rows_, self.had_gaps_ = sums[:, SIZE].copy(), gaps > 0
        self.tree_ = with_default_gaps(tree, self.rows_, gaps)
        self.__dict__.pop("rules_", None)
        return sums, leaves


def _least_codes(matrix: Matrix) -> Floats:
    """For each column, the least code of a value that is neither missing nor an unseen level."""
    return np.array([[0.0 if column.categorical else -np.inf] for column in matrix.columns])
