"""A run without its single records: no row numbers, no identifiers, and no cell that few rows hold."""

from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

from assay._runtime.words import counted, listed, quoted
from assay.data import Kind
from assay.data.notes import Problem
from assay.discover.discovery import Discovery
from assay.privacy.notices import without_quotes
from assay.quality.set_aside import SetAside
from assay.quality.summary import Summary

if TYPE_CHECKING:
    from assay.discover.modelling import Models

Run = TypeVar("Run", bound=Discovery)

FEWEST_ROWS_NAMED = 5
_NAMES_ROWS = "its values tell the rows apart"
# These speak of whole columns. Any other kind of problem may quote a cell.
_ABOUT_COLUMNS = ("duplicates", "wide", "missing", "short_rows", "redundant", "constant", "absent_columns")


def without_rows(run: Run) -> Run:
    """The run with only what holds for groups of rows."""
    names = {quoted(summary.column.name) for summary in run.columns}
    return replace(
        run,
        columns=list(map(_summary, run.columns)),
        set_aside=list(map(_aside, run.set_aside)),
        changes=[replace(one, wording=without_quotes(one.wording, names)) for one in run.changes],
        models=_models(run),
        problems=[replace(without_cells(one, "asked"), rows=()) for one in run.problems],
        unusual=replace(run.unusual, records=[]),
        duplicates=replace(run.duplicates, records=[]),
        shows_rows=False,
    )


def _summary(summary: Summary) -> Summary:
    if summary.column.kind == Kind.IDENTIFIER:
        return Summary(replace(summary.column, reason=_NAMES_ROWS), summary.missing, summary.distinct)
    commonest = [(value, count) for value, count in summary.commonest if count >= FEWEST_ROWS_NAMED]
    # The least, the greatest and the commonest of many values may each be one row's.
    hidden = () if commonest else ("min", "max", "mode")
    statistics = {name: None if name in hidden else value for name, value in summary.statistics.items()}
    # The bars of dates start and end at single rows.
    histogram = None if summary.column.kind == Kind.DATETIME else summary.histogram
    return replace(summary, statistics=statistics, commonest=commonest, histogram=histogram)


def _aside(aside: SetAside) -> SetAside:
    if aside.reason != "identifier":
        return aside
    return replace(aside, text=f"{quoted(aside.column)} is an identifier: {_NAMES_ROWS}.")


def _models(run: Discovery) -> "Models | None":
    """The models, with the tree's rules hidden if they could name a label that few rows have."""
    if not run.models:
        return None
    names = {name for decision in run.models.readable.model.rules_ for name in decision.rule.columns}
    names |= {run.target.column.name} if run.target else set()
    binnings = (run.profile.bins.binnings[run.profile.matrix.positions[name]] for name in names)
    common = all(one.sizes.min() >= FEWEST_ROWS_NAMED for one in binnings if one.column.categorical)
    return replace(run.models, shows_tree=common)


def without_cells(problem: Problem, why: str) -> Problem:
    """A problem that quotes no cell."""
    if problem.kind in _ABOUT_COLUMNS:
        return problem
    extent = f" in {counted(problem.count, 'row')}" * bool(problem.count)
    subject = listed(map(quoted, problem.columns)) or "The table"
    text = f"{subject}: {problem.kind.replace('_', ' ')}{extent}. The cells are left out, as {why}."
    return replace(problem, text=text, remedy="")
