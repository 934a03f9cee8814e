"""`assay check`."""

from typing import TYPE_CHECKING

from typer import Exit

from assay.cli.loading import opened_table
from assay.cli.options import Files, Json, Memory, Reading, Scheduler, reads_tables
from assay.cli.passing import Run
from assay.cli.terminal import heading, notes, say

if TYPE_CHECKING:
    from assay.discover.checking import Check


@reads_tables
def check(
    run: Run,
    files: Files,
    as_json: Json = False,
    memory: Memory = None,
    scheduler: Scheduler = None,
    *,
    reading: Reading,
) -> None:
    """Test a run's findings and model on new data. Exits with 1 on real change."""
    from assay.discover import checking
    from assay.discover.stored_run import StoredRun
    from assay.io.opening import gathered
    from assay.io.write import json_text
    from assay.store import load

    stored = StoredRun.load(run)
    with opened_table(files, stored.reading(files, reading), memory, scheduler, keep_cells=True) as opened:
        table = gathered(opened)
        result = checking.check(stored, table, load, reading["n_jobs"])
        notes([*table.changes, *result.notes], stored.open_problems(table))  # type: ignore[arg-type]
    if as_json:
        print(json_text(result.to_dict()), end="")
    else:
        _summarise(result)
    raise Exit(int(result.changed))


def _summarise(result: "Check") -> None:
    say(result.answer, bold=True)
    for status in ("gone", "weakened", "held", "untested"):
        if found := [one for one in result.findings if one.status == status]:
            heading(status.capitalize())
        for one in found:
            say(f"{one.text} {one.figures}", lead=f"{one.finding:>2}. ")
    if result.drift:
        heading("Drift")
    for drift in result.drift:
        say(drift.text, lead="  - ")
    if result.model:
        heading("Model")
        say(result.model.text, lead="  - ")
