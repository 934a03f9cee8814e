"""Recipe files, the model files beside them, and reading a table as a recipe says."""

import hashlib
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING

from assay._runtime.errors import AssayError, AssayWarning
from assay.cli.options import Reading
from assay.cli.terminal import note
from assay.distributed.driver import Driver
from assay.io.cells import Cells
from assay.io.opening import open_cells
from assay.io.options import ReadOptions
from assay.prepare.recipe import Layout, Recipe
from assay.prepare.recipe_text import from_text, to_text
from assay.prepare.steps.base import Step
from assay.prepare.steps.rows import Keep

if TYPE_CHECKING:
    from assay.io.partitions import Partitions

_MOST_BYTES = 2**28
_SETTLED = {
    "kinds": "--kind",
    "order": "--order",
    "missing": "--missing",
    "decimal": "--decimal",
    "day_first": "--day-first",
}


def load_recipe(path: Path) -> tuple[Recipe, list[Path]]:
    """The recipe in a file, and every file that it was read from."""
    paths = [path]

    def fetch(reference: str) -> Step:
        from assay.store import load

        name, _, digest = reference.rpartition("#")
        if not name or name != Path(name).name:
            raise AssayError(f'"{reference}" is not the name of a model file beside the recipe.')
        paths.append(path.with_name(name))
        if _digest(_contents(paths[-1])) != digest:
            raise AssayError(
                f"{name} is not the model file that was written with this recipe. Copy both again."
            )
        step: Step = load(paths[-1])
        return step

    content = _contents(path)
    try:
        return from_text(content.decode("utf-8-sig"), fetch), paths
    except UnicodeDecodeError:
        raise AssayError(f"{path} is not a recipe, or was not saved as UTF-8.") from None
    except AssayError as error:
        raise AssayError(f"in {path}: {error}") from None


def write_recipe(recipe: Recipe, path: Path, scratch_for: Callable[[Path], Path]) -> None:
    """Write a recipe and its model files, each to the scratch file that `scratch_for` gives."""

    def put_aside(number: int, step: Step) -> str:
        from assay.store.archive import write_archive

        beside = path.with_suffix(f".{number}.assay")
        write_archive(step, scratch := scratch_for(beside))
        return f"{beside.name}#{_digest(scratch.read_bytes())}"

    scratch_for(path).write_text(to_text(recipe, put_aside), encoding="utf-8")


def read_as(
    recipe: Recipe, files: list[str], reading: Reading, driver: Driver
) -> tuple[Recipe, "Cells | Partitions"]:
    """The cells of some files, and the recipe with the options that were given added to it."""
    settled = any(repair.kind for repair in recipe.columns.values())
    if settled and not reading.get("query"):
        for name, flag in _SETTLED.items():
            if reading.get(name) not in (None, {}, ()):
                raise AssayError(
                    f"the recipe settles how cells are read. Edit its [columns], and leave out {flag}."
                )
    layout = {
        name: value if reading.get(name) is None else reading[name]
        for name, value in asdict(recipe.read).items()
    }
    mixed = layout.pop("mixed")
    cells = open_cells(files, ReadOptions(**{**reading, **layout}), driver, mixed if settled else None)
    where, columns = reading.get("where"), tuple(reading.get("columns") or ())
    kept = [Keep(where, columns)] if where or columns else []
    steps = (*(step for step in kept if step not in recipe.steps), *recipe.steps)
    return replace(
        recipe, read=Layout(**layout, mixed=cells.mixed if isinstance(cells, Cells) else ()), steps=steps
    ), cells


@contextmanager
def warnings_shown() -> Iterator[None]:
    """Print the library's warnings as a command's own."""
    with warnings.catch_warnings():
        warnings.simplefilter("always", AssayWarning)
        warnings.showwarning = lambda message, *_, **__: note(message, "warning")
        yield


def _contents(path: Path) -> bytes:
    try:
        with path.expanduser().open("rb") as stream:
            content = stream.read(_MOST_BYTES + 1)
    except OSError as error:
        raise AssayError(f"cannot read {path}: {(error.strerror or str(error)).lower()}.") from None
    if len(content) > _MOST_BYTES:
        raise AssayError(f"{path} is over the limit of {_MOST_BYTES >> 20} MB for the files of a recipe.")
    return content


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]
