"""`assay features`."""

from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from assay._runtime.errors import AssayError
from assay._runtime.parameters import check_choice
from assay._runtime.words import counted, short
from assay.cli import terminal
from assay.cli.loading import read_table
from assay.cli.options import AsIs, Files, Ignore, Json, Keep, Reading, Seed, reads_tables
from assay.cli.outputs import beside, check_formats, save_all, write_other
from assay.cli.working import Work, shows_work

if TYPE_CHECKING:
    import polars as pl

    from assay.data.table import Table
    from assay.discover.narrowing import Narrowing, Request

CHARTS = ("scores", "scree", "loadings", "map")
_PICTURES, _MODEL = (".png", ".svg"), ".assay"
_MOST_KEPT, _MOST_OTHERS = 100, 40


@reads_tables
@shows_work
def features(
    files: Files,
    target: Annotated[
        str | None, Option(metavar="COL", help="The column that the others should tell about.")
    ] = None,
    select: Annotated[
        str | None,
        Option(
            metavar="METHOD",
            help="Choose columns by variance, correlation, chi2, information-gain, gain-ratio, mrmr, "
            "forward, backward, stepwise, rfe, exhaustive, lasso or tree. By default the verdicts choose.",
        ),
    ] = None,
    k: Annotated[
        int | None, Option("--k", "-k", metavar="N", min=1, help="The number of columns to select.")
    ] = None,
    model: Annotated[
        str | None, Option(metavar="NAME", help="The model that a wrapper tries, as in assay learn.")
    ] = None,
    reduce: Annotated[
        str | None, Option(metavar="METHOD", help="Make components by pca, svd, lda, tsne or autoencoder.")
    ] = None,
    components: Annotated[
        str | None,
        Option(
            metavar="N", help="How many: a count, or for pca a share of the variance (0.9), kaiser or elbow."
        ),
    ] = None,
    output: Annotated[
        list[Path] | None,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Write the selected or reduced rows (.csv and the like), the fitted step (.assay), .json, "
            "or a chart (.png or .svg). Repeatable.",
        ),
    ] = None,
    chart: Annotated[str | None, Option(metavar="NAME", help=f"{', '.join(CHARTS)}.")] = None,
    ignore: Ignore = None,
    keep: Keep = None,
    as_is: AsIs = None,
    seed: Seed = 0,
    as_json: Json = False,
    *,
    reading: Reading,
    work: Work,
) -> None:
    """Rank the columns and give each a verdict; select some, or reduce them to components."""
    outputs = output or []
    _check_outputs(outputs, chart)
    table = read_table(files, reading)

    from assay.discover.narrowing import Narrowing, Request
    from assay.discover.verdicts import Review
    from assay.io.write import json_text, refuse_overwriting
    from assay.quality.profile import Profile
    from assay.quality.target import Target

    refuse_overwriting(outputs, table.paths)
    request = _checked(Request(select, k, model, reduce, _amount(components), seed), target)
    profile = Profile.of(table.searching(keep or []), as_is or (), reading["n_jobs"])
    review = Review.of(profile, Target.of(profile, target) if target else None, ignore or (), keep or ())
    result = Narrowing(review, request)
    terminal.notes([*profile.changes, *review.changes], table.problems)
    result.fit()
    work.show(result)
    save_all(outputs, lambda path, scratch: _write(result, chart, path, scratch))
    if as_json:
        print(json_text(result.to_dict()), end="")
    else:
        _summarise(result)


def _amount(text: str | None) -> float | str | None:
    """A count, a share written as 0.9 or 90%, or the name of a rule."""
    if text is None:
        return None
    try:
        return int(text) if text.isdigit() else float(text.rstrip("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        return text.lower()


def _checked(request: "Request", target: str | None) -> "Request":
    """The request with its names spelled plainly, if its parts fit together."""
    from dataclasses import replace

    from assay.discover.narrowing import REDUCTIONS
    from assay.features.methods import WRAPPERS, method_named

    select = request.select and method_named(request.select)
    reduce = request.reduce or ("pca" if request.components is not None else None)
    reduce = reduce and check_choice("reduction", reduce.lower().replace("-", ""), REDUCTIONS)
    if not target and (reduce == "lda" or select not in (None, "auto", "variance")):
        raise AssayError(f"{'lda' if reduce == 'lda' else select} needs a target. Give --target COL.")
    if request.model and select not in (*WRAPPERS, "tree"):
        raise AssayError("--model is for a method that tries models, such as --select forward.")
    return replace(request, select=select, reduce=reduce)


def _check_outputs(outputs: list[Path], chart: str | None) -> None:
    suffixes = [path.suffix.lower() for path in outputs]
    if ".html" in suffixes:
        raise AssayError("this command writes no report. Write a chart (.png or .svg), .json or a table.")
    check_formats([path for path in outputs if path.suffix.lower() != _MODEL])
    if chart and check_choice("chart", chart, CHARTS) and not set(suffixes) & set(_PICTURES):
        raise AssayError("--chart chooses the picture to write, so it needs -o FILE.png or -o FILE.svg.")


def _write(result: "Narrowing", chart: str | None, path: Path, scratch: Path) -> None:
    def drawn() -> Any:
        from assay.report.feature_charts import narrowing_charts
        from assay.report.plots import pick

        if not (charts := narrowing_charts(result)):
            raise AssayError("there is nothing to draw. Give --target COL, or a table with more columns.")
        return pick(charts, chart)

    if (suffix := path.suffix.lower()) == _MODEL:
        from assay.store.archive import write_archive

        write_archive(result.step, scratch)
    elif suffix in (".json", *_PICTURES):
        write_other(path, scratch, result, str, drawn)
    else:
        from assay.io.write import write_into

        write_into(_rows(result), scratch, path)


def applied(step: Any, table: "Table", n_jobs: int | None) -> "pl.DataFrame":
    """New rows as a stored selector or reduction leaves them, for `assay apply`."""
    from assay.io.later import Later

    fitted = {column.name for column in step.columns_}
    passengers = getattr(step, "passengers_", [name for name in table.frame.columns if name not in fitted])
    if hasattr(step, "support_"):
        return _narrowed(table, [*passengers, *map(table.name_of, step.names_out_)], None)
    later = Later.of(table, step.columns_, n_jobs)
    terminal.notes(later.changes)
    return _narrowed(table, passengers, step.transform(later.matrix))


def _rows(result: "Narrowing") -> "pl.DataFrame":
    """Every row, with its identifiers and target, and the selected columns or the components."""
    table = result.review.profile.table
    if result.request.reduce:
        return _narrowed(table, result.passengers(), result.components())
    if not result.selected:
        raise AssayError("no column is kept, so there are no rows to write. Give -k N for the N best.")
    return _narrowed(table, [*result.passengers(), *result.selected], None)


def _narrowed(table: "Table", names: list[str], components: "pl.DataFrame | None") -> "pl.DataFrame":
    import polars as pl

    frame, wanted = table.with_unread_cells(), set(names)
    kept = pl.DataFrame([values for values in frame if values.name in wanted])
    if components is None:
        return kept
    return beside(kept, components) if kept.width else components


def _summarise(result: "Narrowing") -> None:
    from assay.discover.verdicts import KEEP

    terminal.say(result.answer, bold=True)
    terminal.say()
    shown: list[Any] = []
    hidden = 0
    for verdict, group in groupby(result.review.verdicts, lambda one: one.verdict):
        members, most = list(group), _MOST_KEPT if verdict == KEEP else _MOST_OTHERS
        shown, hidden = shown + members[:most], hidden + len(members[most:])
    cells = [
        (
            short(one.column, 40),
            one.verdict,
            "" if one.strength is None else f"{one.strength:.2f}",
            one.reason,
        )
        for one in shown
    ]
    if result.review.target:
        terminal.table(("column", "verdict", "strength", "reason"), cells, numbers=(2,))
    else:
        terminal.table(("column", "verdict", "reason"), [(name, word, why) for name, word, _, why in cells])
    if hidden:
        terminal.say(f"and {counted(hidden, 'more column')}, which --json gives")
    for step in result.fit():
        terminal.say()
        terminal.lines(str(step).split("\n"))
