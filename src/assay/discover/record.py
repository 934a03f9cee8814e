"""findings.json: a run as plain data."""

from typing import Any

from assay.discover.discovery import Discovery
from assay.discover.withholding import FEWEST_ROWS_NAMED
from assay.quality.summary import Summary

FORMAT = 1


def record_of(run: Discovery) -> dict[str, Any]:
    """What findings.json holds of a table's run."""
    profile, target = run.profile, run.target
    columns = [
        {**plain, **_reference(run, summary)}
        for summary, plain in zip(run.columns, profile.column_records(run.columns), strict=True)
    ]
    return {
        "format": FORMAT,
        "target": target.column.name if target else None,
        "task": target.task if target else None,
        "answer": run.answer,
        "alpha": run.alpha,
        "tested": {"drivers": run.drivers.tested, "associations": run.associations.tested},
        "rows_without_target": run.rows_without_target,
        "findings": [finding.to_dict() for finding in run.findings],
        "set_aside": [vars(aside) for aside in run.set_aside],
        "questions": [vars(question) for question in run.questions],
        "reversals": [reversal.to_dict() for reversal in run.reversals],
        "unrelated": run.unrelated,
        "trends": [trend.to_dict() for trend in run.trends],
        "model": run.models.to_dict() if run.models else None,
        "bias": run.bias.records() if run.bias else [],
        "unusual": run.unusual.records,
        "unusual_rows": run.unusual.count,
        "duplicates": run.duplicates.records,
        "duplicate_groups": run.duplicates.count,
        "skipped": [{"step": step, "text": text} for step, text in run.skipped],
        "source": profile.table.source,
        "rows": profile.rows,
        "columns": columns,
        "problems": [problem.to_dict() for problem in run.problems],
        "changes": [change.to_dict() for change in run.changes],
    }


def _reference(run: Discovery, summary: Summary) -> dict[str, Any]:
    """What it takes to read a later table as this one was read, and to see if its labels have changed."""
    column = run.profile.matrix.columns[run.profile.matrix.positions[summary.column.name]]
    if not (column.categorical or column.continuous):
        return {}
    reference: dict[str, Any] = {"parsing": vars(column.parsing)}
    if column.categorical and column.parsing.storage not in ("date", "datetime", "time"):
        binning = run.profile.bins.binnings[run.profile.matrix.positions[column.name]]
        reference["labels"] = [
            {"value": column.to_value(code), "count": count}
            for code, count in zip(binning.sole.tolist(), binning.sizes.tolist(), strict=True)
            if (run.shows_rows or count >= FEWEST_ROWS_NAMED) and column.to_value(code) not in run.masked
        ]
    return reference
