"""`assay apply` with a recipe."""

from pathlib import Path

from assay._runtime.errors import AssayError
from assay.cli.options import Reading
from assay.cli.passing import deliver_rows
from assay.cli.recipes import load_recipe, read_as, warnings_shown
from assay.cli.terminal import notes
from assay.io.write import refuse_overwriting, table_writer


def replay(recipe: Path, files: list[str], output: Path | None, reading: Reading) -> None:
    """Treat some files as the recipe's first file was treated. Without `output`, print the rows as CSV."""
    if output:
        table_writer(output)
    loaded, paths = load_recipe(recipe)
    if not loaded.ready:
        raise AssayError(
            f"{recipe} has a step or a column that is new or edited, and so has learned nothing yet. "
            f"Fit it on the first file: assay clean FILE --recipe {recipe} -o OUT."
        )
    loaded, cells = read_as(loaded, files, reading)
    refuse_overwriting([output] if output else [], [*cells.paths, *paths])
    notes(cells.raw.changes, cells.raw.problems)
    with warnings_shown():
        frame = loaded.apply(cells.raw.frame, cells.written, reading.get("n_jobs"))
    deliver_rows(frame, output)
