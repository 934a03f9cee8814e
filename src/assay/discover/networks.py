"""`assay learn --model cnn` and `rnn`. An image or sequence is taken whole: never pruned, never repaired."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from assay._runtime.arrays import Ints
from assay._runtime.errors import AssayError
from assay._runtime.words import counted, listed, quoted
from assay.data import Column, Kind, Schema
from assay.data.names import distinct_names
from assay.data.notes import Change
from assay.data.parsing import Parsing
from assay.data.table import Table
from assay.deep import CNNClassifier, RNNClassifier
from assay.deep.extra import require_extra
from assay.deep.numbered import numbered
from assay.discover.event_logs import EventLog
from assay.discover.examples import Examples
from assay.discover.groups import Groups
from assay.discover.handling import bias_of, changes_of, dividers_aside
from assay.discover.learning import Learning, Request
from assay.evaluate.plans import moments_of
from assay.evaluate.validation import run_trial
from assay.predict.catalogue import configured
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
    """The `inputs` of each example, and the row of `table` that tells the rest about it.

    `loose` inputs were chosen by their type alone, so some may be ids or leaks.
    """

    table: Table
    rows: Ints
    inputs: pl.DataFrame
    log: EventLog | None = None
    loose: bool = False

    def profile(self, keep: list[str], n_jobs: int | None) -> Profile:
        """The profile of all but the inputs, for which a last column of hashes stands in."""
        table, hidden = self.table, set() if self.loose else {*self.inputs.columns} - {*keep}
        columns = [column for column in table.schema if column.name not in hidden]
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
    ignore: Sequence[str] = (),
    keep: Sequence[str] = (),
    protected: Sequence[str] = (),
) -> Learning:
    """Validate and fit the network that `request` names."""
    name, table, n_jobs = str(request.name), profile.table, profile.n_jobs
    require_extra(f"--model {name}")
    model, target = _network(name, request, None), table.name_of(target)
    keep = [one for one in map(table.name_of, keep) if one != target]
    source = _source(profile, request, model, [target, *ignore, *protected], keep)
    group, time = (
        one and table.name_of(one) for one in (request.group, None if source.log else request.time)
    )
    profile = source.profile(keep, n_jobs)
    *others, stand_in = profile.table.schema.names
    goal = _classes(Target.of(profile, target, positive), name)
    aside = dividers_aside(
        profile, goal, list(filter(None, [group, time])), ignore, [*keep, stand_in], protected
    )
    groups = Groups.of(profile, aside, group) if group or not time else None
    misleading = {one.column: one for one in aside if one.reason in ("identifier", "leak", "ignored")}
    if not (names := [one for one in source.inputs.columns if one not in misleading]):
        raise _unsuited(table, name)
    examples = Examples.of(profile, goal, [stand_in], classes=True, groups=groups)
    moments = moments_of(profile.table.frame[time])[examples.rows] if time else None
    trial = replace(examples.trial(request.plan, moments), table=source.inputs[names][examples.rows])
    validation = run_trial(model, trial, n_jobs)
    fitted = examples.marked(_network(name, request, n_jobs).fit(trial.table, examples.labels))
    source.bind(fitted)
    unread = [one for one in others if one != target and one not in fitted.feature_names_in_]
    aside = [misleading.get(one) or _unread(one) for one in unread]
    changes = [_reading(names, source.log), *changes_of(profile, goal, groups)]
    bias = bias_of(profile, protected, [], (target, validation.held_out, examples.rows))
    return Learning(profile, goal, aside, changes, trial, name, fitted, validation, None, [], [], bias)


def _network(name: str, request: Request, n_jobs: int | None) -> Any:
    kind = CNNClassifier if name == "cnn" else RNNClassifier
    return configured(name, kind(random_state=request.plan.seed, n_jobs=n_jobs), request.parameters)


def _source(profile: Profile, request: Request, model: Any, left_out: list[str], keep: list[str]) -> _Source:
    """What the network reads. The first of `left_out` is the target."""
    table = profile.table
    taken = set(map(table.name_of, filter(None, [request.group, request.time, *left_out])))
    free = [name for name in table.schema.names if name not in taken]
    found = model.reads(table.frame[free]) if free and not (request.id or request.item) else []
    if request.name == "rnn" and not found and (log := EventLog.of(table, request, free, keep)):
        return _Source(table, log.labelled_rows(profile, left_out[0]), log.sequences(table), log)
    wanted, is_run = {*found, *keep}, 0 < numbered(found).size == len(found)
    if not (names := [name for name in table.schema.names if name in wanted]):
        raise _unsuited(table, str(request.name))
    if is_run and (added := [name for name in keep if name not in found]):
        raise AssayError(f"--keep cannot add {quoted(added[0])} to an image or series of numbered columns.")
    loose = (
        request.name == "cnn" and len(names) > 1 and not is_run and table.frame[names[0]].dtype != pl.String
    )
    return _Source(table, np.arange(table.frame.height), table.frame[names], loose=loose)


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


def _unread(name: str) -> SetAside:
    return SetAside(name, "ignored", f"{quoted(name)} is not part of what the network reads.")


def _reading(names: list[str], log: EventLog | None) -> Change:
    shown = listed(map(quoted, names))
    if log:
        order = f"the order of {quoted(log.time)}" if log.time else "the file's order"
        return Change(f"Read the rows of each {quoted(log.id)} as one sequence of {shown}, in {order}.")
    if len(names) > 3:
        shown = f"{counted(len(names), 'column')}, from {quoted(names[0])} to {quoted(names[-1])}"
    return Change(f"The network reads {shown}.")
