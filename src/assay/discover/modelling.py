"""The models of a run: the best that assay has, and a small tree that a person can read."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.base import clone

from assay._estimator.wording import width_of
from assay._runtime.arrays import Floats
from assay._runtime.errors import AssayError
from assay._runtime.words import counted, quoted, score
from assay.data import Kind
from assay.discover.examples import Examples, holds_classes
from assay.discover.groups import Groups
from assay.discover.questions import Question, find_questions
from assay.discover.relevance import Link
from assay.evaluate.comparison import Comparison, p_of_gap
from assay.evaluate.held_out import HeldOut, Truth
from assay.evaluate.plans import grouping
from assay.evaluate.trial import Trial
from assay.evaluate.validation import Validation, run_trial
from assay.predict.blend import Blend
from assay.predict.tree import DecisionTree, RegressionTree
from assay.quality.profile import Profile
from assay.quality.target import Target
from assay.splits.folds import Fold

# Budgets count cells, never time, so that results do not depend on the machine.
_USUAL_CELLS, _MOST_CELLS, _USUAL_ROWS = 2_000_000, 20_000_000, 20_000
_FEWEST_ROWS, _FEWEST_RARE, _LEAVES, _CHI_SQUARE = 20, 5, 8, 16
_FEW_LABELS, _MOST_LABELS = 5, 30


@dataclass(frozen=True, eq=False)
class Scored:
    """A fitted model and its validation."""

    name: str
    model: Any
    validation: Validation

    def to_dict(self) -> dict[str, Any]:
        """The form that findings.json holds."""
        return {"name": self.name, **self.validation.to_dict()}


@dataclass(frozen=True, eq=False)
class Models:
    """Both models were scored on the same folds of `rows` rows. The best may be the tree itself."""

    best: Scored
    readable: Scored
    rows: int
    questions: list[Question]
    shows_tree: bool = True

    @property
    def useful(self) -> bool:
        """Whether the best model clearly beats guessing."""
        return self.best.validation.headline.beats_baseline

    @property
    def answer(self) -> str:
        """How well the target can be predicted, in a sentence."""
        best, target = self.best.validation.headline, self.best.model.target_name_
        figures = (
            f"{best.title} {score(best.value)} on unseen rows, where guessing gives {score(best.baseline)}"
        )
        if not self.useful:
            return f"No model predicts {target} clearly better than guessing: {figures}."
        return f"The best model predicts {target} with {figures}."

    @property
    def cost(self) -> str:
        """What readability costs, in a sentence."""
        best, tree = self.best.validation.headline, self.readable.validation.headline
        subject = f"A tree of {counted(self.readable.model.get_n_leaves(), 'rule')}"
        if self.best.model is self.readable.model or best.value - tree.value < 0.0005:
            return f"{subject} scores as well as any larger model, so readability costs nothing."
        noise = "" if p_of_gap(best, tree) < 0.05 else ", which is within noise"
        gap = best.value - tree.value
        cost = f"{gap:.3f}" if gap < 0.01 else f"{gap:.2f}"
        return f"{subject} scores {score(tree.value)}, so readability costs {cost}{noise}."

    def to_dict(self) -> dict[str, Any]:
        """The form that findings.json holds."""
        rules = self.readable.model.rules_.to_polars().to_dicts() if self.shows_tree else []
        readable = {**self.readable.to_dict(), "rules": rules, "cost": self.cost}
        return {**self.best.to_dict(), "answer": self.answer, "learned_from": self.rows, "readable": readable}


def find_models(
    profile: Profile, target: Target, links: list[Link], groups: Groups | None, seed: int
) -> Models:
    """Fit and score both models on the columns of `links`, which come strongest first."""
    examples, n_jobs = _examples(profile, target, links, groups), profile.n_jobs
    blend, trial = _blended(examples, seed, n_jobs)
    tree, legible = _small_tree(examples, n_jobs), _legible(profile, links)

    def tree_on(some: Examples) -> Validation:
        return run_trial(tree, replace(trial, table=some.only(legible).matrix), n_jobs)

    fitted = examples.marked(clone(tree).fit(examples.only(legible).matrix, examples.labels))
    readable = Scored("tree", fitted, tree_on(examples))
    comparison = Comparison.of({one.name: one.validation for one in (readable, blend)})
    best = replace(readable if comparison.best == readable.name else blend, validation=comparison.chosen)
    questions = find_questions(
        examples,
        best.validation,
        [link.column for link in links],
        lambda rows: _outcome(examples.truth, blend.model.first_fold_answers(rows)),
        [tree_on, lambda fewer: _blended(fewer, seed, n_jobs)[0].validation],
    )
    return Models(best, readable, len(examples.rows), questions)


def _examples(profile: Profile, target: Target, links: list[Link], groups: Groups | None) -> Examples:
    """As many examples as the budget allows."""
    classes = holds_classes(profile, target)
    columns = sorted((link.column for link in links), key=profile.matrix.positions.__getitem__)
    inputs = width_of(profile.matrix.columns[profile.matrix.positions[name]] for name in columns)
    width = inputs * math.sqrt(len(target.tally) if classes and len(target.tally) > 2 else 1)
    most_rows = int(min(max(_USUAL_CELLS / width, _USUAL_ROWS), _MOST_CELLS / width))
    examples = Examples.of(profile, target, columns, classes=classes, groups=groups, most_rows=most_rows)
    _check(examples)
    return examples


def _legible(profile: Profile, links: list[Link]) -> set[str]:
    """The columns for the small tree. A list of many labels is hard to read, and splits noise too well."""

    def suits(link: Link) -> bool:
        summary = profile.columns[profile.matrix.positions[link.column]]
        most = _MOST_LABELS if link.p_value < 0.001 else _FEW_LABELS
        return summary.column.kind != Kind.NOMINAL or summary.distinct <= most

    return {link.column for link in links if suits(link)}


def _check(examples: Examples) -> None:
    values = examples.truth.values
    others = len(values) - int(np.unique(values, return_counts=True)[1].max())
    if len(values) < _FEWEST_ROWS or others < _FEWEST_RARE:
        raise AssayError(
            f"it takes {_FEWEST_ROWS} rows to score one, {_FEWEST_RARE} of them without the commonest "
            f"{quoted(examples.name)}, and there are {len(values):,} and {others:,}."
        )


def _blended(examples: Examples, seed: int, n_jobs: int | None) -> tuple[Scored, Trial]:
    """The blend, scored by its own folds, and the trial that puts another model on the same ones."""
    blend, truth = Blend(task=examples.task, random_state=seed, n_jobs=n_jobs), examples.truth
    folds, answers = blend.cross_fit(examples.matrix, examples.labels, truth.units)
    by_fold = np.split(answers, np.cumsum([len(fold.test) for fold in folds])[:-1])
    held = HeldOut.of(truth, folds, [_outcome(truth, part) for part in by_fold])
    trial = Trial(examples.matrix, truth, folds, _method(folds, truth))
    return Scored("blend", examples.marked(blend), Validation(held, trial.method)), trial


def _method(folds: list[Fold], truth: Truth) -> str:
    whole = sum(len(fold.test) for fold in folds) == len(truth.values)
    return f"{len(folds)}{'' if whole else ' of 5'} stratified folds{grouping(truth.units)}"


def _outcome(truth: Truth, answers: Floats) -> tuple[Floats, Floats | None]:
    if truth.classes is None:
        return answers, None
    ranking = None if truth.positive is None else answers[:, truth.positive]
    return answers.argmax(axis=1).astype(np.float64), ranking


def _small_tree(examples: Examples, n_jobs: int | None) -> Any:
    """A tree of a few leaves. For two classes it ranks rows, so a split need not change the class."""
    classes, smallest = examples.truth.classes, max(_FEWEST_RARE, len(examples.rows) // 200)
    if classes is None:
        return RegressionTree(max_leaf_nodes=_LEAVES, min_samples_leaf=smallest, n_jobs=n_jobs)
    if len(classes) > 2:
        leaves = max(_LEAVES, min(2 * len(classes), 30))
        return DecisionTree("entropy", max_leaf_nodes=leaves, min_samples_leaf=_FEWEST_RARE, n_jobs=n_jobs)
    # A split must gain about what it takes to be significant among many, in the units of chi-square.
    least = min(_CHI_SQUARE, len(examples.rows) / 10) / (2 * math.log(2) * len(examples.rows))
    return DecisionTree(
        "entropy",
        max_leaf_nodes=_LEAVES,
        min_samples_leaf=smallest,
        min_impurity_decrease=least,
        pruning=None,
        n_jobs=n_jobs,
    )
