"""`assay apply` with a recipe."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from assay._runtime.errors import AssayError
from assay.cli.options import Reading
from assay.cli.passing import deliver_pieces, deliver_rows, destination, refuse_working
from assay.cli.recipes import load_recipe, read_as, warnings_shown
from assay.cli.terminal import notes
from assay.cli.working import Work
from assay.distributed.driver import driving
from assay.io.cells import Cells
from assay.io.write import refuse_overwriting, table_writer
from assay.prepare.recipe import Recipe

if TYPE_CHECKING:
    from assay.io.partitions import Partitions


def replay(
    recipe: Path,
    files: list[str],
    output: Path | None,
    reading: Reading,
    memory: str | None = None,
    scheduler: str | None = None,
    work: Work | None = None,
) -> None:
    """Treat some files as the recipe's first file was treated. Without `output`, print the rows as CSV."""
    work = work or Work()
    if output:
        table_writer(output)
    loaded, paths = load_recipe(recipe)
    if not loaded.ready:
        raise AssayError(
            f"{recipe} has a step or a column that is new or edited, and so has learned nothing yet. "
            f"Fit it on the first file: assay clean FILE --recipe {recipe} -o OUT."
        )
    with driving(memory, scheduler, reading.get("n_jobs")) as driver, warnings_shown():
        loaded, cells = read_as(loaded, files, reading, driver)
        refuse_overwriting([output] if output else [], [*cells.paths, *paths])
        notes(cells.raw.changes, cells.raw.problems)
        if isinstance(cells, Cells):
            with work.following():
                deliver_rows(loaded.apply(cells.raw.frame, cells.written, reading.get("n_jobs")), output)
        else:
            refuse_working(work)
            _replay_partitions(loaded, cells, output)


def _replay_partitions(recipe: Recipe, cells: "Partitions", output: Path | None) -> None:
    from assay.io.row_writer import Piece
    from assay.prepare.losses import gathering
    from assay.prepare.partitioned import Plan, over_partitions

    plan = Plan.of(recipe, cells, cells.with_witnesses(cells.sample(cells.telling_rows)[0]))
    with gathering(0):
        # On no rows, the recipe only notes the columns that it has no line for.
        replace(plan.recipe, steps=(), corrections=()).apply(cells.raw.frame, cells.raw.frame)
    path = destination(output)
    deliver_pieces(over_partitions(cells, lambda *part: Piece.of(plan.apply(*part), path)), output)
