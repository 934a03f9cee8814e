"""`assay outliers`."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from assay._runtime.errors import AssayError
from assay._runtime.words import rounded
from assay.cli.embedding import Embed, Embedder, embedded
from assay.cli.loading import read_table
from assay.cli.options import AsIs, Files, Ignore, Json, Keep, Reading, Seed, reads_tables
from assay.cli.outputs import Outputs, beside, check_formats, report, save
from assay.cli.terminal import notes, say, table
from assay.cli.working import Work, shows_work

if TYPE_CHECKING:
    from assay.discover.unusual import Unusual

_SHOWN = 50


@reads_tables
@shows_work
def outliers(
    files: Files,
    method: Annotated[str, Option(metavar="NAME", help="lof, knn, cluster, forest, zscore or iqr.")] = "auto",
    top: Annotated[
        int | None, Option(metavar="N", min=1, help="List the N strangest rows, flagged or not.")
    ] = None,
    neighbors: Annotated[
        int | None, Option("--neighbors", "-k", metavar="N", help="For lof and knn; 20 by default.")
    ] = None,
    metric: Annotated[str | None, Option(metavar="NAME", help="The distance for lof and knn.")] = None,
    threshold: Annotated[
        float | None, Option(metavar="X", help="The cut-off for zscore (3) and iqr (1.5).")
    ] = None,
    contamination: Annotated[
        float | None, Option(metavar="SHARE", help="Flag this share of the rows.")
    ] = None,
    output: Outputs = None,
    drop: Annotated[bool, Option("--drop", help="Write the table without the flagged rows.")] = False,
    embed: Embed = None,
    embedder: Embedder = None,
    ignore: Ignore = None,
    keep: Keep = None,
    as_is: AsIs = None,
    seed: Seed = 0,
    as_json: Json = False,
    *,
    reading: Reading,
    work: Work,
) -> None:
    """Rank unusual rows, and name the cell to look at in each."""
    check_formats(output or ())
    if drop and not output:
        raise AssayError("--drop writes a copy without the flagged rows, so it needs -o FILE.")
    source = read_table(files, reading)

    from assay.discover.unusual import find_unusual
    from assay.io.write import json_text, refuse_overwriting
    from assay.quality.profile import Profile

    refuse_overwriting(output or (), source.paths)
    searched = embedded(source.searching(keep or []), embed, embedder, [*(ignore or ())])
    profile = Profile.of(searched, as_is or (), reading["n_jobs"])
    given = {
        "n_neighbors": neighbors,
        "metric": metric,
        "threshold": threshold,
        "contamination": contamination,
    }
    options: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    result = find_unusual(
        profile, method, top=top, ignore=ignore or (), keep=keep or (), seed=seed, **options
    )
    notes(
        [*profile.changes, *(aside.text for aside in result.set_aside if aside.reason != "ignored")],
        source.problems,
    )
    work.show(result)
    save(
        output or (),
        result,
        lambda: (
            source.with_unread_cells().filter(~result.flagged)
            if drop
            else beside(source.with_unread_cells(), result.to_polars())
        ),
        lambda: report().unusual_page(result),
        lambda: report().pick(report().unusual_charts(result), None),
    )
    if as_json:
        print(json_text(result.to_dict()), end="")
    else:
        _summarise(result, top or _SHOWN)


def _summarise(result: "Unusual", most: int) -> None:
    say(result.answer, bold=True)
    if not (records := result.records(most)):
        say("To see the strangest all the same, give --top 10.")
        return
    say()
    lines = [
        (str(one["row"]), rounded(one["score"]), one["text"] + ("" if one["flagged"] else " (Not flagged.)"))
        for one in records
    ]
    table(("row", "score", "reason"), lines, numbers=(0, 1))
    if not result.top and len(result.reasons) > most:
        say(f"and {len(result.reasons) - most:,} more, which --json and -o give")
