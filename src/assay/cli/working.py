"""`--show-work` and `--save-work`, for any command."""

import functools
import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from assay._runtime.errors import AssayError
from assay._runtime.recall import listening
from assay.cli.terminal import note

if TYPE_CHECKING:
    from assay.report.working.ask import Ask
    from assay.report.working.blocks import Block, Blocks


class Work:
    """A command's working. Nothing is done, or even loaded, unless it is `wanted`."""

    def __init__(
        self,
        show_work: Annotated[
            bool, Option("--show-work", help="Print the steps, with your own numbers.")
        ] = False,
        save_work: Annotated[
            Path | None, Option(metavar="FILE", help="Write the steps as .md, .html or .txt.")
        ] = None,
        work_limit: Annotated[
            int | None, Option(metavar="N", min=1, help="Show up to N steps, and N lines of each table.")
        ] = None,
    ) -> None:
        if work_limit and not (show_work or save_work):
            raise AssayError("--work-limit needs --show-work or --save-work.")
        self.printed, self.path, self.most = show_work, save_work, work_limit
        self.wanted = show_work or save_work is not None
        # Standard output may be taken, by JSON or by rows.
        self.aside = False
        self._blocks: list[Block] = []

    def show(self, result: object) -> None:
        """Show the working of a result that `assay.show_work` takes."""
        if self.wanted:
            from assay.report.working import explainer_of

            explain = explainer_of(result)
            assert explain
            self.add(functools.partial(explain, result))

    def show_on(self, model: object, table: Any) -> None:
        """Show the working of a stored model on a table's rows."""
        if self.wanted:
            from assay.report.working.runs import applying

            self.add(functools.partial(applying, model, table))

    @contextmanager
    def following(self, target: str | None = None) -> Iterator[None]:
        """Show the working of the steps of a recipe that runs meanwhile."""
        if not self.wanted:
            yield
            return
        from assay.report.working.preparing import recipe_working

        steps: list[tuple[Any, ...]] = []
        with listening(step=lambda *facts: steps.append(facts)):
            yield
        self.add(functools.partial(recipe_working, steps, target))

    def add(self, explain: Callable[["Ask"], "Blocks"]) -> None:
        """Show the blocks that a function gives."""
        from assay.report.working import worked
        from assay.report.working.ask import Ask

        working = worked(explain(Ask(most=self.most)))
        self._blocks += working.blocks
        if self.printed:
            print(working, end="\n\n", file=sys.stderr if self.aside else sys.stdout)

    def check(self, others: list[str | Path]) -> None:
        """Stop before the work if the file could not be written, or is one of the command's `others`."""
        if self.path is None:
            return
        from assay.io.write import refuse_overwriting
        from assay.report.working.sheet import form_of

        form_of(self.path)
        if any(
            isinstance(one, Path) and one.expanduser().resolve() == self.path.expanduser().resolve()
            for one in others
        ):
            raise AssayError(f"{self.path} is named twice. Give --save-work a file of its own.")
        refuse_overwriting([self.path], others)

    def save(self) -> None:
        """Write the file, if one was asked for."""
        if self.path is not None:
            from assay.report.working import Working

            Working(tuple(self._blocks)).save(self.path)
            note(self.path, "wrote")


def shows_work(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options of `Work`, which it gets as `work`. It goes below `reads_tables`."""
    shared = list(inspect.signature(Work).parameters.values())
    own = [one for name, one in inspect.signature(command).parameters.items() if name != "work"]

    @functools.wraps(command)
    def with_work(**given: Any) -> None:
        work = Work(**{one.name: given.pop(one.name) for one in shared})
        work.aside = bool(given.get("as_json"))
        work.check(_files_in(given))
        command(**given, work=work)
        work.save()

    parameters = sorted([*own, *shared], key=lambda one: one.kind)
    with_work.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    with_work.__annotations__ = {one.name: one.annotation for one in parameters}
    return with_work


def _files_in(given: dict[str, Any]) -> list[str | Path]:
    """The files that a command reads or writes."""
    paths = [
        one
        for value in given.values()
        for one in (value if isinstance(value, list | tuple) else [value])
        if isinstance(one, Path)
    ]
    return [*paths, *given.get("files", ()), *filter(None, [given.get("file")])]
