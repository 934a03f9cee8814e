"""`assay learn`: set columns aside, validate one model or all, and fit the one to keep."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from assay._runtime.arrays import Floats
from assay._runtime.errors import AssayError
from assay._runtime.words import counted, quoted
from assay.data.notes import Change, option
from assay.data.prose import Prose, sources
from assay.discover.examples import Examples, holds_classes
from assay.discover.groups import Groups
from assay.discover.handling import bias_of, changes_of, dividers_aside
from assay.discover.questions import Question, find_questions
from assay.discover.relevance import links
from assay.evaluate.comparison import Comparison
from assay.evaluate.fitting import FittingCurve, vary_parameter, vary_rows
from assay.evaluate.plans import Plan, moments_of
from assay.evaluate.trial import Trial
from assay.evaluate.validation import Validation, run_trial
from assay.predict import catalogue
from assay.privacy.fairness import Bias
from assay.quality.profile import Profile
from assay.quality.set_aside import SetAside
from assay.quality.target import MOST_CLASSES, Target

ALL = "all"
_FEW_VALUES = 20


@dataclass(frozen=True)
class Request:
    """The model to learn, and how to validate it. With no `name`, it is one that suits the table."""

    name: str | None = None
    parameters: Mapping[str, Any] = field(default_factory=dict)
    plan: Plan = field(default_factory=Plan)
    group: str | None = None
    time: str | None = None
    id: str | None = None
    item: str | None = None

    def model(self, name: str, task: str, n_jobs: int | None) -> Any:
        """An unfitted model with the request's parameters and seed."""
        model = catalogue.model(name, task=task, **self.parameters)
        shared = {"random_state": self.plan.seed, "n_jobs": n_jobs}
        known = model.get_params().keys() - self.parameters.keys()
        return model.set_params(**{key: value for key, value in shared.items() if key in known})


@dataclass(frozen=True, eq=False, repr=False)
class Learning:
    """`model` is fitted on all examples. After a `comparison`, `validation` allows for the choice."""

    profile: Profile
    target: Target
    set_aside: list[SetAside]
    changes: list[Change]
    trial: Trial
    name: str
    model: Any
    validation: Validation
    comparison: Comparison | None
    questions: list[Question]
    skipped: list[tuple[str, str]]
    bias: Bias | None = None
    _curves: dict[str, FittingCurve] = field(default_factory=dict)

    @property
    def answer(self) -> str:
        """The answer in a sentence."""
        score = self.validation.headline
        verdict = "against" if score.beats_baseline else "which is not clearly better than"
        return (
            f"The {self.name} model predicts {self.target.column.name} on unseen rows with {score.title} "
            f"{score.spell(score.value)}, {verdict} {score.spell(score.baseline)} for guessing."
        )

    def curve(self, kind: str) -> FittingCurve:
        """The model's "learning" or "complexity" curve, on the same folds."""
        if kind not in self._curves:
            vary = vary_rows if kind == "learning" else partial(vary_parameter, parameter=None, values=None)
            self._curves[kind] = vary(self.model, self.trial, n_jobs=self.profile.n_jobs)
        return self._curves[kind]

    def to_dict(self) -> dict[str, Any]:
        """What `assay learn --json` prints."""
        rules = getattr(self.model, "rules_", None)
        return {
            "answer": self.answer,
            "target": self.target.column.name,
            "rows": self.profile.rows,
            "columns": [column.name for column in sources(self.model.columns_)],
            "set_aside": [vars(aside) for aside in self.set_aside],
            "model": {"name": self.name, **self.validation.to_dict(), "text": str(self.model)},
            "confusion": counts.to_dict() if (counts := self.validation.confusion) else None,
            "rules": None if rules is None else rules.to_polars().to_dicts(),
            "comparison": self.comparison.records() if self.comparison else None,
            "bias": self.bias.records() if self.bias else [],
            "questions": [vars(question) for question in self.questions],
            "skipped": [{"step": step, "text": text} for step, text in self.skipped],
        }


def learn(
    profile: Profile,
    target: str,
    request: Request,
    *,
    positive: object = None,
    ignore: Iterable[str] = (),
    keep: Iterable[str] = (),
    protected: Iterable[str] = (),
) -> Learning:
    """Validate and fit the model that `request` names, without the columns that would mislead."""
    goal, n_jobs = Target.of(profile, target, positive), profile.n_jobs
    group, time = (name and profile.table.name_of(name) for name in (request.group, request.time))
    aside = dividers_aside(profile, goal, [name for name in (group, time) if name], ignore, keep, protected)
    left = {goal.column.name, *(one.column for one in aside)}
    columns = [name for name in profile.table.schema.names if name not in left]
    asked = request.name or _usual_model(profile, goal)
    classes = _holds_classes(profile, goal, asked)
    groups = Groups.of(profile, aside, group) if group or not time else None
    examples = Examples.of(profile, goal, columns, classes=classes, groups=groups)
    moments = _moments(profile, time)[examples.rows] if time else None
    trial = examples.trial(request.plan, moments)
    validations, skipped = _validations(request, asked, examples.task, trial, n_jobs)
    comparison = Comparison.of(validations) if asked == ALL else None
    name = comparison.best if comparison else asked
    model = request.model(name, examples.task, n_jobs)
    questions = find_questions(
        examples,
        validations[name],
        [link.column for link in links(profile, goal, columns)],
        partial(trial.predict, validations[name].first),
        [lambda fewer: run_trial(model, replace(trial, table=fewer.matrix), n_jobs)],
    )
    changes = [*changes_of(profile, goal, groups), *_remarks(goal, classes, moments)]
    fitted = examples.marked(model.fit(examples.matrix, examples.labels))
    validation = comparison.chosen if comparison else validations[name]
    bias = bias_of(profile, protected, columns, (goal.column.name, validation.held_out, examples.rows))
    return Learning(
        profile, goal, aside, changes, trial, name, fitted, validation, comparison, questions, skipped, bias
    )


def _usual_model(profile: Profile, target: Target) -> str:
    """A tree; but a meaning is spread over hundreds of axes, which a tree can neither weigh nor show."""
    if not any(isinstance(one, Prose) and one.embedder is not None for one in profile.matrix.columns):
        return "tree"
    return "logistic" if holds_classes(profile, target) else "linear"


def _holds_classes(profile: Profile, target: Target, name: str) -> bool:
    """Whether to predict classes. Numbers follow a model that can do only one thing, if they are able to."""
    column, values = target.column, target.tally.values
    if name != ALL and name not in catalogue.names("classification"):
        return column.parsing.storage not in ("integer", "float") or column.categorical
    if name != ALL and name not in catalogue.names("regression") and len(values) <= MOST_CLASSES:
        return bool(target.classes) or (
            bool((values == np.floor(values)).all()) and 2 * len(values) <= target.tally.rows
        )
    return holds_classes(profile, target)


def _moments(profile: Profile, name: str) -> Floats:
    column = profile.matrix.columns[profile.matrix.positions[name]]
    ordered = column.continuous or column.kind == "ordinal"
    return profile.matrix[name] if ordered else moments_of(profile.table.frame[name])


def _validations(
    request: Request, asked: str, task: str, trial: Trial, n_jobs: int | None
) -> tuple[dict[str, Validation], list[tuple[str, str]]]:
    """The named model's validation, or that of every model which does not refuse the table."""
    if asked != ALL:
        return {asked: run_trial(request.model(asked, task, n_jobs), trial, n_jobs)}, []
    if request.parameters:
        raise AssayError("--set gives a parameter of one model, so it does not go with --model all.")
    validations, skipped = {}, []
    for name in catalogue.names(task):
        try:
            validations[name] = run_trial(request.model(name, task, n_jobs), trial, n_jobs)
        except AssayError as error:
            skipped.append((name, f"Skipped {name}: {error}"))
    if not validations:
        raise AssayError(skipped[0][1])
    return validations, skipped


def _remarks(target: Target, classes: bool, moments: Floats | None) -> list[Change]:
    remarks, name = [], target.column.name
    if not classes and len(target.tally) <= _FEW_VALUES and target.column.parsing.storage == "integer":
        advice = f"If its {len(target.tally)} values are classes, give {option('--kind', f'{name}=nominal')}."
        remarks.append(Change(f"Took {quoted(name)} for an amount. {advice}"))
    if moments is not None and (undated := int(np.isnan(moments).sum())):
        remarks.append(Change(f"Left {counted(undated, 'row')} with no time out of the validation."))
    return remarks
