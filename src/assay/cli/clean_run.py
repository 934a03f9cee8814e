"""The work of `assay clean`: read, fit, write the four files, and say what was done."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import polars as pl

from assay._runtime.errors import AssayError
from assay._runtime.words import counted, listed, short
from assay.cli.clean_steps import mappings_of, steps_of
from assay.cli.passing import refuse_working
from assay.cli.recipes import load_recipe, read_as, warnings_shown, write_recipe
from assay.cli.terminal import note, notes, say, table
from assay.data.frames import to_frame
from assay.data.matching import with_names
from assay.data.names import resolve
from assay.distributed.driver import driving
from assay.io.cells import Cells
from assay.io.grid import Raw
from assay.io.options import ReadOptions
from assay.io.write import json_text, refuse_overwriting, table_writer, whole_file, write_into
from assay.prepare import log
from assay.prepare.cleaning import Cleaning
from assay.prepare.diagnosis import Diagnosis, diagnose, wishes
from assay.prepare.recipe import Recipe
from assay.prepare.repair import Repair
from assay.prepare.review import MOST_LINES, Whole, filled_lines, read_corrections, worst_lines

if TYPE_CHECKING:
    from assay.io.partitions import Partitions

_SHOWN = 30
Given = Mapping[str, Any]
Scratches = Callable[[Path], Path]


class Outputs(NamedTuple):
    """The files of a run."""

    table: Path
    log: Path
    review: Path
    recipe: Path

    @classmethod
    def beside(cls, output: Path) -> "Outputs":
        """The files that go with a cleaned table: clean.csv has clean.log.csv, and so on."""
        table_writer(output := output.expanduser())
        stem = Path(output.stem).stem if output.suffix.lower() == ".gz" else output.stem
        return cls(
            output, *(output.with_name(f"{stem}.{end}") for end in ("log.csv", "review.csv", "recipe.toml"))
        )


def run(given: Mapping[str, Any]) -> None:
    """Do what the command's parameters, by name, ask for."""
    if given["output"] is None and (given["as_json"] or not given["work"].wanted):
        raise AssayError("give -o OUT for the cleaned table, or --show-work alone to see only the steps.")
    outputs = given["output"] and Outputs.beside(given["output"])
    first, inputs = load_recipe(given["recipe"]) if given["recipe"] else (Recipe(), [])
    target = given["target"] or first.target
    recipe = replace(first, steps=(*first.steps, *steps_of({**given, "target": target})))
    review = outputs.review if outputs and not _is_same(outputs.review, given["corrections"]) else None
    if review:
        _spare_corrections(review)
    inputs += [given["corrections"]] if given["corrections"] else []
    reading = given["reading"]
    with driving(given["memory"], given["scheduler"], reading["n_jobs"]) as driver, ExitStack() as stack:

        def scratch_for(path: Path) -> Path:
            """Every file is written, or none."""
            refuse_overwriting([path], inputs)
            return stack.enter_context(whole_file(path))

        recipe, cells = read_as(recipe, given["files"], reading, driver)
        refuse_overwriting(outputs or (), cells.paths)
        with warnings_shown():
            clean = _clean_whole if isinstance(cells, Cells) else _clean_partitions
            done = clean(recipe, cells, target, given, outputs, scratch_for)  # type: ignore[arg-type]
        if not outputs:
            return
        if not (_is_same(outputs.recipe, given["recipe"]) and done.recipe == first):
            write_recipe(done.recipe, outputs.recipe, scratch_for)
        if review:
            write_into(to_frame(done.review()), scratch_for(review), review)
    _report(done, outputs, as_json=given["as_json"])


class _Done(NamedTuple):
    recipe: Recipe
    rows_read: int
    rows: int
    columns: list[str]
    counts: pl.DataFrame
    doubtful: int
    review: Callable[[], pl.DataFrame]


def _clean_whole(
    recipe: Recipe,
    cells: Cells,
    target: str | None,
    given: Given,
    outputs: Outputs | None,
    scratch_for: Scratches,
) -> _Done:
    reading, raw = ReadOptions(**given["reading"]), replace(cells.raw, frame=recipe.matched(cells.raw.frame))
    diagnosis = diagnose(raw, reading.hints(), _asked(recipe, raw, given), reading.n_jobs)
    recipe = _completed(recipe, raw, cells.written, diagnosis, target, given["corrections"])
    with given["work"].following(target):
        cleaning = Cleaning(recipe, raw.frame, cells.written, diagnosis, reading.n_jobs)
    frame, lines = cleaning.frame, cleaning.log
    for path, rows in ((outputs.table, frame), (outputs.log, lines)) if outputs else ():
        write_into(to_frame(rows), scratch_for(path), path)
    sizes = cells.written.height, frame.height, frame.columns
    return _Done(
        cleaning.recipe, *sizes, log.counts(lines), cleaning.doubtful.height, lambda: cleaning.review
    )


def _clean_partitions(
    recipe: Recipe,
    cells: "Partitions",
    target: str | None,
    given: Given,
    outputs: Outputs,
    scratch_for: Scratches,
) -> _Done:
    from assay.io.row_writer import Piece, writing_rows
    from assay.prepare.partitioned import checks_in, draw_of
    from assay.prepare.partitioned_cleaning import PartitionedCleaning, diagnose_partitions, with_review

    refuse_working(given["work"])
    draw_of(recipe)
    raw, sample = (
        replace(cells.raw, frame=recipe.matched(cells.raw.frame)),
        cells.sample(cells.telling_rows)[0],
    )
    hints, asked = ReadOptions(**given["reading"]).hints(), _asked(recipe, raw, given)
    diagnosis = diagnose_partitions(cells, recipe, hints, asked, cells.with_witnesses(sample))
    whole = cells.rows, partial(checks_in, cells, recipe)
    recipe = _completed(recipe, raw, cells.raw.frame, diagnosis, target, given["corrections"], whole)
    cleaning, counts, doubtful, sheet = PartitionedCleaning(recipe, cells, diagnosis, sample), [], 0, None
    with (
        writing_rows(scratch_for(outputs.log), outputs.log) as lines,
        writing_rows(scratch_for(outputs.table), outputs.table) as rows,
    ):
        for part in cleaning.partitions(outputs.table, outputs.log):
            if part.rows:
                rows.add(part.rows)
            lines.add(part.log)
            counts.append(part.counts)
            doubtful, sheet = doubtful + part.doubtful, with_review(sheet, part.review)
        lines.add(Piece.of(cleaning.last_lines(rows.rows), outputs.log))
    assert sheet is not None
    totals = log.counts(pl.concat(counts))
    return _Done(
        cleaning.recipe, cells.rows, rows.rows, rows.columns, totals, doubtful, partial(worst_lines, sheet)
    )


def _asked(recipe: Recipe, raw: Raw, given: Given) -> dict[str, Repair]:
    asked = wishes(raw, mappings_of(given["mapping"] or ()), given["as_is"] or ())
    if settled := [name for name in asked if name in recipe.columns]:
        raise AssayError(f'the recipe settles how "{settled[0]}" is repaired. Give it map or as_is there.')
    return recipe.columns | asked


def _completed(
    recipe: Recipe,
    raw: Raw,
    written: pl.DataFrame,
    diagnosis: Diagnosis,
    target: str | None,
    sheet: Path | None,
    whole: Whole | None = None,
) -> Recipe:
    """The recipe with the repairs that were learned, the target, and the corrections of a `sheet`."""
    notes([*raw.changes, *diagnosis.changes], [*raw.problems, *diagnosis.problems])
    order = with_names(written, list(recipe.columns)).columns
    # A recipe that has every column settles their order; otherwise the file does.
    is_whole = recipe.columns.keys() >= set(order)
    columns = diagnosis.repairs if is_whole else {name: diagnosis.repairs[name] for name in order}
    recipe = replace(recipe, columns=columns)
    if target and (target != recipe.target or target in columns):
        recipe = replace(recipe, target=resolve(target, list(columns), raw.source))
    if sheet:
        new = read_corrections(sheet, recipe.matched(written), whole)
        latest = {(one.row, one.column): one for one in (*recipe.corrections, *new)}
        recipe = replace(recipe, corrections=tuple(latest.values()))
        if not new:
            note(f"{sheet} has nothing in its column of corrections.", "warning")
    return recipe


def _is_same(path: Path, other: Path | None) -> bool:
    with suppress(OSError):
        return other is not None and path.samefile(other.expanduser())
    return False


def _spare_corrections(sheet: Path) -> None:
    """Stop before a person's work is written over."""
    filled = 0
    with suppress(AssayError, OSError):
        filled = filled_lines(sheet).height if sheet.is_file() else 0
    if filled:
        raise AssayError(
            f"{sheet} holds {counted(filled, 'correction')}, which this run would write over. "
            f"Give --corrections {sheet} to apply them, or choose another name with -o."
        )


def _report(done: _Done, outputs: Outputs, *, as_json: bool) -> None:
    if as_json:
        record = {
            "rows_read": done.rows_read,
            "rows": done.rows,
            "columns": done.columns,
            "changes": done.counts.to_dicts(),
        }
        files = {name: str(path) for name, path in outputs._asdict().items()}
        print(json_text({**record, "to_review": done.doubtful, "files": files}), end="")
    else:
        _summarise(done)
    if done.doubtful > MOST_LINES:
        note(f"The review sheet lists the worst {MOST_LINES:,} cells, which is what a spreadsheet holds.")
    note(listed(outputs), "wrote")


def _summarise(done: _Done) -> None:
    counts = done.counts
    changed = int(counts.drop_nulls("column")["cells"].sum())
    size = (
        f"{counted(done.rows, 'row')}{f' of {done.rows_read:,}' * (done.rows != done.rows_read)} and "
        f"{counted(len(done.columns), 'column')}"
    )
    say(f"{size}; {counted(changed, 'cell')} changed, and {done.doubtful:,} to review.", bold=True)
    if counts.height:
        say()
        lines = [
            (
                short(column or "", 40),
                reason,
                f"{cells:,}",
                f"{_cell(before)} to {_cell(after)}" * bool(column),
            )
            for column, reason, cells, before, after in counts.head(_SHOWN).iter_rows()
        ]
        table(("column", "change", "cells", "for example"), lines, numbers=(2,))
    if counts.height > _SHOWN:
        say(f"and {counts.height - _SHOWN:,} more, which the log gives")
    if steps := done.recipe.steps:
        say()
        say(f"Steps: {', '.join(step.name for step in steps)}.")


def _cell(text: str | None) -> str:
    return "missing" if text is None else f'"{short(text, 24)}"'
