"""`assay check`: a stored run against a later table."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import NormalDist
from typing import TYPE_CHECKING, Any

import numpy as np

from assay._runtime.errors import AssayError
from assay._runtime.words import counted, listed, quoted
from assay.data import Kind
from assay.data.column import UNSEEN
from assay.data.notes import Change
from assay.data.table import Table
from assay.discover.drift import TESTS_EACH, Drift, find_drift
from assay.discover.observed import Observed, observe, observe_partition
from assay.discover.rechecking import Recheck, recheck
from assay.discover.stored_run import Conformed, StoredRun
from assay.io.later import absent_columns
from assay.measures.significance import Z_95

if TYPE_CHECKING:
    from assay.io.partitioned import PartitionedTable

# The chance that a fresh sample of the same source fails: a third each for findings, columns and the model.
ALPHA = 0.01
_LEAST_FALL, _FEWEST_ROWS, _MOST_ROWS = 0.02, 20, 200_000


@dataclass(frozen=True)
class Rescore:
    """The stored model's score on the later table. It `fell` if it is lower by more than chance allows."""

    metric: str
    score: float
    interval: tuple[float, float]
    score_before: float
    rows: int
    fell: bool
    text: str


@dataclass(frozen=True, eq=False)
class Check:
    """What held and what changed."""

    source: str
    rows: int
    findings: list[Recheck]
    drift: list[Drift]
    model: Rescore | None
    notes: list[Change]

    @property
    def changed(self) -> bool:
        """Whether anything really changed."""
        lapsed = any(one.status in ("weakened", "gone") for one in self.findings)
        return lapsed or bool(self.drift) or bool(self.model and self.model.fell)

    @property
    def answer(self) -> str:
        """The answer in a sentence."""
        statuses, drifted = (
            Counter(one.status for one in self.findings),
            len({one.column for one in self.drift}),
        )
        tally = listed(
            f"{statuses[name]} {name}" for name in ("held", "weakened", "gone", "untested") if statuses[name]
        )
        parts = [f"of {counted(len(self.findings), 'finding')}, {tally}"] if tally else []
        parts.append(f"{counted(drifted, 'column') if drifted else 'no column'} drifted")
        parts += [f"the model's score {'fell' if self.model.fell else 'held'}"] if self.model else []
        shown = statuses["held"] or not self.findings
        lead = "Real change" if self.changed else "No real change" if shown else "No change that can be shown"
        return f"{lead} in {counted(self.rows, 'row')} of {self.source}: {'; '.join(parts)}."

    def to_dict(self) -> dict[str, Any]:
        """What `assay check --json` prints."""
        return {
            "changed": self.changed,
            "answer": self.answer,
            "source": self.source,
            "rows": self.rows,
            "findings": [vars(one) for one in self.findings],
            "drift": [vars(one) for one in self.drift],
            "model": vars(self.model) if self.model else None,
            "notes": list(map(str, self.notes)),
        }


def check(
    run: StoredRun, whole: "Table | PartitionedTable", load: Callable[[Path], Any], n_jobs: int | None
) -> Check:
    """Test each finding, each column that the run searched, and the model that `load` opens.

    Of a partitioned table all rows are counted, and a sample is kept for the model.
    """
    table = whole if isinstance(whole, Table) else whole.sample(min(_MOST_ROWS - 1, whole.sample_size))
    record, target = run.record, run.record["target"]
    if table.frame.is_empty():
        raise AssayError(f"{table.source} has column names but no rows.")
    aside = {one["column"] for one in record["set_aside"]}
    searched = [one for one in record["columns"] if one["name"] not in aside]
    names = [one["name"] for one in searched]
    if names and len(absent_columns(table, names)) == len(names):
        raise AssayError(f"{table.source} has none of the run's columns, such as {quoted(names[0])}.")
    later = run.conform(table, names)
    _check_target(target, later)
    counts = sampled = observe(run, later)
    if not isinstance(whole, Table):
        counts = whole.sum(partial(observe_partition, run, list(later.columns)), label="counting")
    seen = Observed(counts, sampled)
    unlabelled = target in later.absent or (target in later.columns and not seen.tally(target).rows)
    compared = [
        one
        for one in searched
        if not (unlabelled and one["name"] == target) and one["kind"] != Kind.IDENTIFIER
    ]
    level = ALPHA / 3 / max(1, TESTS_EACH * len(compared))
    drift = [
        found
        for one in compared
        for found in find_drift(one, record["rows"], later, seen, level, is_target=one["name"] == target)
    ]
    critical_z = -NormalDist().inv_cdf(ALPHA / 3 / max(1, len(record["findings"])))
    findings = [
        recheck(number, one, later, seen, critical_z) for number, one in enumerate(record["findings"], 1)
    ]
    notes = [
        Change(f"This table has no {quoted(target)}, so drivers and the model are not tested.")
    ] * unlabelled
    model = None
    stored_model = run.path.with_name("model.assay")
    if record["model"] and not unlabelled:
        fitted = load(stored_model) if stored_model.exists() else None
        try:
            model = _rescore(run, fitted, table, later, seen.rows, n_jobs)
        except AssayError as error:
            notes.append(Change(f"The model is not scored: {error}"))
    if seen.rows > table.frame.height:
        sample = f"a uniform sample of {counted(table.frame.height, 'row')}"
        notes.append(
            Change(f"Counts come from all rows; the model's score and estimated quantiles from {sample}.")
        )
    return Check(
        table.source, seen.rows, findings, drift, model, [*counts["notes"].of_table(seen.rows), *notes]
    )


def _check_target(target: str | None, later: Conformed) -> None:
    """Stop if the target is written in other terms than the run's, since every driver would seem gone."""
    if target in later.refusals:
        raise AssayError(later.refusals[target])
    if target in later.columns and (column := later.columns[target].matrix.columns[0]).categorical:
        codes = later.columns[target].matrix.values[0]
        if np.count_nonzero(codes == UNSEEN) > np.count_nonzero(codes >= 0):
            other = later.columns[target].frame.to_series().filter(codes == UNSEEN)[0]
            known = listed(map(quoted, column.levels), joint="or")
            raise AssayError(
                f"{quoted(target)} was {known}, and here it is mostly values such as {quoted(other)}."
            )


def _rescore(
    run: StoredRun, model: Any, table: Table, later: Conformed, all_rows: int, n_jobs: int | None
) -> Rescore:
    from assay.discover.predictions import score_on

    stored, target = run.record["model"], run.record["target"]
    if model is None:
        raise AssayError(f"there is no model.assay beside {run.path}.")
    column = later.columns[target]
    rows = np.flatnonzero(~np.isnan(column.matrix.values[0]))
    if len(rows) < _FEWEST_ROWS:
        raise AssayError(f"only {counted(len(rows), 'row has', 'rows have')} a {quoted(target)}.")
    rows = rows[:: len(rows) // _MOST_ROWS + 1]
    score = score_on(model, table, rows, column.frame.to_series().gather(rows), stored["metric"], n_jobs)
    # A few rows may happen to agree with each other, so they are taken to vary as much as the run's did.
    before = (stored["interval"][1] - stored["interval"][0]) / (2 * Z_95)
    now = max(
        (score.interval[1] - score.interval[0]) / (2 * Z_95), before * math.sqrt(stored["rows"] / len(rows))
    )
    least = max(_LEAST_FALL, -NormalDist().inv_cdf(ALPHA / 3) * math.hypot(before, now))
    text = (
        f"The model's {score.title} is {score.spell(score.value)} on {counted(len(rows), 'row')}, "
        f"from {score.spell(stored['score'])}."
    )
    if (table.source, all_rows) == (run.record["source"], run.record["rows"]):
        text += " If these are the rows that it learned from, that flatters it."
    fell = bool(stored["score"] - score.value > least)
    return Rescore(score.name, score.value, score.interval, stored["score"], len(rows), fell, text)
