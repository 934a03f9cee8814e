"""`assay learn --model cnn` and `rnn`. An image or sequence is taken whole: never pruned, never repaired."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from assay._estimator.tasks import CLASSIFICATION
from assay._runtime.arrays import Ints
from assay._runtime.errors import AssayError
from assay._runtime.words import counted, listed, quoted
from assay.data import Column, Kind, Schema
from assay.data.names import distinct_names
from assay.data.notes import Change, option
from assay.data.parsing import Parsing
from assay.data.table import Table
from assay.deep.extra import require_extra
from assay.deep.numbered import numbered
from assay.discover.event_logs import EventLog
from assay.discover.examples import Examples
from assay.discover.groups import Groups
from assay.discover.handling import bias_of, changes_of, dividers_aside
from assay.discover.learning import Learning, Request
from assay.evaluate.plans import moments_of
from assay.evaluate.validation import run_trial
from assay.quality.profile import Profile
from assay.quality.set_aside import SetAside
from assay.quality.target import MOST_CLASSES, Target

_NEEDS = {
    "cnn": "a column of numbers for each pixel or sample, or one column of separated numbers",
    "rnn": 'a column of separated events such as "view > cart > pay", a numbered column for each step, or '
    "an event log with --id COL",
}


@dataclass(frozen=True, eq=False)
class _Source:
    """The `inputs` of each example, and the row of `table` that tells the rest about it."""

    table: Table
    rows: Ints
    inputs: pl.DataFrame
    log: EventLog | None = None

    def profile(self, judged: list[str], n_jobs: int | None) -> Profile:
        """The profile of the other columns and the `judged` ones. A hash stands in for the inputs."""
        table = self.table
        columns = [one for one in table.schema if one.name in judged or one.name not in self.inputs.columns]
        name = distinct_names([*table.schema.names, "the network's input"])[-1]
        frame = table.frame[[one.name for one in columns]][self.rows]
        frame = frame.with_columns((self.inputs.hash_rows() / 2.0**64).alias(name))
        schema = Schema((*columns, Column(name, Kind.NUMERIC, parsing=Parsing("float"))))
        rest = replace(table, frame=frame, schema=schema, row_numbers=table.row_numbers[self.rows])
        return Profile.of(rest, (), n_jobs)

    def bind(self, fitted: Any) -> None:
        """Tell a model how the file spelled its columns, and that it was a log, for `assay apply`."""
        if self.log:
            fitted.log_ = self.log.id, self.log.time
        names = [*filter(None, getattr(fitted, "log_", ())), *fitted.feature_names_in_]
        parsings = {column.name: column.parsing for column in self.table.schema}
        fitted.columns_ = tuple(
            Column(
                name,
                Kind.TEXT if parsings[name].storage == "string" else Kind.NUMERIC,
                parsing=parsings[name],
            )
            for name in names
        )
        fitted.feature_names_in_, fitted.n_features_in_ = np.array(names, object), len(names)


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
    """Validate and fit the network that `request` names."""
    require_extra(f"--model {request.name}")
    table, model = profile.table, request.model(request.name, CLASSIFICATION, None)
    target, ignore, protected = table.name_of(target), list(ignore), list(protected)
    keep = [name for name in map(table.name_of, keep) if name != target]
    source = _source(table, target, request, model, [*ignore, *protected], keep)
    group, time = (
        one and table.name_of(one) for one in (request.group, None if source.log else request.time)
    )
    # Columns that only their type has chosen may be ids or leaks.
    names = source.inputs.columns
    loose = request.name == "cnn" and len(names) > 1 and not numbered(names).size
    profile = source.profile(names if loose else keep, profile.n_jobs)
    *others, stand_in = profile.table.schema.names
    goal = _classes(Target.of(profile, target, positive), request.name)
    dividers = [name for name in (group, time) if name]
    aside = dividers_aside(profile, goal, dividers, ignore, [*keep, stand_in], protected)
    groups = Groups.of(profile, aside, group) if group or not time else None
    misleading = [one for one in aside if one.reason in ("identifier", "leak", "ignored")]
    if not (names := [name for name in names if name not in {one.column for one in misleading}]):
        raise _unsuited(table, request.name)
    examples = Examples.of(profile, goal, [stand_in], classes=True, groups=groups)
    moments = moments_of(profile.table.frame[time])[examples.rows] if time else None
    trial = replace(examples.trial(request.plan, moments), table=source.inputs[names][examples.rows])
    validation = run_trial(model, trial, profile.n_jobs)
    fitted = examples.marked(model.set_params(**_jobs(request, profile)).fit(trial.table, examples.labels))
    source.bind(fitted)
    used = {target, *fitted.feature_names_in_}
    aside = _unread([name for name in others if name not in used], misleading)
    changes = [_reading(names, source.log), *changes_of(profile, goal, groups)]
    bias = bias_of(profile, protected, [], (target, validation.held_out, examples.rows))
    return Learning(
        profile, goal, aside, changes, trial, request.name, fitted, validation, None, [], [], bias
    )


def _source(
    table: Table, target: str, request: Request, model: Any, left_out: list[str], keep: list[str]
) -> _Source:
    taken = {target, *map(table.name_of, filter(None, [request.group, request.time, *left_out]))}
    free = [name for name in table.schema.names if name not in taken]
    found = model.reads(table.frame[free]) if free and not (request.id or request.item) else []
    if request.name == "rnn" and not found and (log := EventLog.of(table, request, free, keep)):
        return _Source(table, log.labelled_rows(table, target), log.sequences(table), log)
    wanted = {*found, *keep}
    if not (names := [name for name in table.schema.names if name in wanted]):
        raise _unsuited(table, request.name)
    return _Source(table, np.arange(table.frame.height), table.frame[names])


def _unsuited(table: Table, name: str) -> AssayError:
    return AssayError(f"--model {name} needs {_NEEDS[name]}, and found none in {table.source}.")


def _classes(target: Target, name: str) -> Target:
    values = target.tally.values
    codes = (values == np.floor(values)).all() and len(values) <= min(MOST_CLASSES, target.tally.rows / 2)
    if not (target.column.categorical or len(values) == 2 or codes):
        raise AssayError(
            f'the model "{name}" predicts classes, and {quoted(target.column.name)} holds amounts.'
        )
    return target


def _jobs(request: Request, profile: Profile) -> dict[str, Any]:
    return {"n_jobs": request.parameters.get("n_jobs", profile.n_jobs)}


def _unread(names: list[str], misleading: list[SetAside]) -> list[SetAside]:
    known = {one.column: one for one in misleading}
    return [
        known.get(name)
        or SetAside(
            name, "ignored", f"The network does not read {quoted(name)}; {option('--keep', name)} adds it."
        )
        for name in names
    ]


def _reading(names: list[str], log: EventLog | None) -> Change:
    shown = listed(map(quoted, names))
    if log:
        order = f"the order of {quoted(log.time)}" if log.time else "the file's order"
        return Change(f"Read the rows of each {quoted(log.id)} as one sequence of {shown}, in {order}.")
    if len(names) > 3:
        shown = f"{counted(len(names), 'column')}, from {quoted(names[0])} to {quoted(names[-1])}"
    return Change(f"The network reads {shown}.")
