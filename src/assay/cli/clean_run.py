"""The work of `assay clean`: read, fit, write the four files, and say what was done."""

from collections.abc import Mapping
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from assay._runtime.errors import AssayError
from assay._runtime.words import counted, listed, short
from assay.cli.clean_steps import mappings_of, steps_of
from assay.cli.recipes import load_recipe, read_as, warnings_shown, write_recipe
from assay.cli.terminal import note, notes, say, table
from assay.data.frames import to_frame
from assay.data.matching import with_names
from assay.data.names import resolve
from assay.io.cells import Cells
from assay.io.options import ReadOptions
from assay.io.write import json_text, refuse_overwriting, table_writer, whole_file, write_into
from assay.prepare.cleaning import Cleaning
from assay.prepare.diagnosis import diagnose, wishes
from assay.prepare.recipe import Recipe
from assay.prepare.review import MOST_LINES, filled_lines, read_corrections

_SHOWN = 30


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
    outputs = Outputs.beside(given["output"])
    first, inputs = load_recipe(given["recipe"]) if given["recipe"] else (Recipe(), [])
    target = given["target"] or first.target
    recipe = replace(first, steps=(*first.steps, *steps_of({**given, "target": target})))
    is_sheet_in_use = _is_same(outputs.review, given["corrections"])
    if not is_sheet_in_use:
        _spare_corrections(outputs.review)
    recipe, cells = read_as(recipe, given["files"], given["reading"])
    refuse_overwriting(outputs, cells.paths)
    with warnings_shown():
        cleaning = _clean(recipe, cells, target, given)
    log = cleaning.log
    tables = {outputs.table: cleaning.frame, outputs.log: log}
    tables |= {} if is_sheet_in_use else {outputs.review: cleaning.review}
    is_recipe_in_use = _is_same(outputs.recipe, given["recipe"]) and cleaning.recipe == first
    inputs += [given["corrections"]] if given["corrections"] else []
    _write(tables, None if is_recipe_in_use else (cleaning.recipe, outputs.recipe), inputs)
    _report(cleaning, log, cells.written.height, outputs, as_json=given["as_json"])


def _clean(recipe: Recipe, cells: Cells, target: str | None, given: Mapping[str, Any]) -> Cleaning:
    reading = ReadOptions(**given["reading"])
    raw = replace(cells.raw, frame=recipe.matched(cells.raw.frame))
    asked = wishes(raw, mappings_of(given["mapping"] or ()), given["as_is"] or ())
    if settled := [name for name in asked if name in recipe.columns]:
        raise AssayError(f'the recipe settles how "{settled[0]}" is repaired. Give it map or as_is there.')
    diagnosis = diagnose(raw, reading.hints(), recipe.columns | asked, reading.n_jobs)
    notes([*raw.changes, *diagnosis.changes], [*raw.problems, *diagnosis.problems])
    order = with_names(cells.written, list(recipe.columns)).columns
    # A recipe that has every column settles their order; otherwise the file does.
    is_whole = recipe.columns.keys() >= set(order)
    columns = diagnosis.repairs if is_whole else {name: diagnosis.repairs[name] for name in order}
    recipe = replace(recipe, columns=columns)
    if target and (target != recipe.target or target in columns):
        recipe = replace(recipe, target=resolve(target, list(columns), raw.source))
    if given["corrections"]:
        new = read_corrections(given["corrections"], recipe.matched(cells.written))
        latest = {(one.row, one.column): one for one in (*recipe.corrections, *new)}
        recipe = replace(recipe, corrections=tuple(latest.values()))
        if not new:
            note(f"{given['corrections']} has nothing in its column of corrections.", "warning")
    return Cleaning(recipe, raw.frame, cells.written, diagnosis, reading.n_jobs)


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


def _write(
    tables: Mapping[Path, pl.DataFrame], recipe: tuple[Recipe, Path] | None, inputs: list[Path]
) -> None:
    """Write every file, or none."""
    with ExitStack() as stack:

        def scratch_for(path: Path) -> Path:
            refuse_overwriting([path], inputs)
            return stack.enter_context(whole_file(path))

        if recipe:
            write_recipe(*recipe, scratch_for)
        for path, frame in tables.items():
            write_into(to_frame(frame), scratch_for(path), path)


def _report(cleaning: Cleaning, log: pl.DataFrame, rows: int, outputs: Outputs, *, as_json: bool) -> None:
    frame, doubtful = cleaning.frame, cleaning.doubtful.height
    cells = log.filter(pl.col("row").is_not_null())
    counts = cells.group_by("column", "reason", maintain_order=True).agg(
        pl.len().alias("cells"), pl.col("before", "after").first()
    ).sort("cells", descending=True, maintain_order=True)  # fmt: skip
    if as_json:
        record = {
            "rows_read": rows,
            "rows": frame.height,
            "columns": frame.columns,
            "changes": counts.to_dicts(),
        }
        files = {name: str(path) for name, path in outputs._asdict().items()}
        print(json_text({**record, "to_review": doubtful, "files": files}), end="")
    else:
        _summarise(cleaning, counts, rows)
    if doubtful > MOST_LINES:
        note(f"The review sheet lists the worst {MOST_LINES:,} cells, which is what a spreadsheet holds.")
    note(listed(outputs), "wrote")


def _summarise(cleaning: Cleaning, counts: pl.DataFrame, rows: int) -> None:
    frame, changed = cleaning.frame, int(counts.drop_nulls("column")["cells"].sum())
    size = (
        f"{counted(frame.height, 'row')}{f' of {rows:,}' * (frame.height != rows)} and "
        f"{counted(frame.width, 'column')}"
    )
    say(f"{size}; {counted(changed, 'cell')} changed, and {cleaning.doubtful.height:,} to review.", bold=True)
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
    if steps := cleaning.recipe.steps:
        say()
        say(f"Steps: {', '.join(step.name for step in steps)}.")


def _cell(text: str | None) -> str:
    return "missing" if text is None else f'"{short(text, 24)}"'
