"""`assay cluster`."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from assay._runtime.errors import AssayError
from assay._runtime.parameters import check_choice
from assay._runtime.words import quoted
from assay.cli.embedding import Embed, Embedder, embedded
from assay.cli.options import AsIs, Files, Ignore, Json, Keep, Memory, Reading, Scheduler, Seed, reads_tables
from assay.cli.outputs import Outputs, beside, check_formats, report, save
from assay.cli.sampled import sampled_table, save_clusters
from assay.cli.terminal import notes, say
from assay.cli.working import Work, shows_work

if TYPE_CHECKING:
    from assay.discover.segments import Segmentation

_SHOWN = 40
_CHARTS = ("projection", "silhouette", "k-curve", "dendrogram", "k-distance")


@reads_tables
@shows_work
def cluster(
    files: Files,
    count: Annotated[
        int | None, Option("-k", "--k", "--clusters", metavar="N", help="Make this many groups, real or not.")
    ] = None,
    method: Annotated[
        str,
        Option(
            metavar="NAME",
            help="kmeans, kprototypes, kmedoids, dbscan, single, complete, average, ward or diana.",
        ),
    ] = "auto",
    metric: Annotated[str, Option(metavar="NAME", help="A distance, such as euclidean or gower.")] = "auto",
    eps: Annotated[
        float | None,
        Option(metavar="D", help="DBSCAN's radius. By default, the knee of the k-distance curve."),
    ] = None,
    min_samples: Annotated[
        int | None,
        Option(metavar="N", help="The rows within eps of a core point, itself included; 5 by default."),
    ] = None,
    height: Annotated[float | None, Option(metavar="D", help="Cut a hierarchy at this height.")] = None,
    micro_clusters: Annotated[
        int | None, Option(metavar="N", help="Build the hierarchy over this many K-means clusters.")
    ] = None,
    refine: Annotated[bool, Option("--refine", help="After a cut, move rows while the cost falls.")] = False,
    target: Annotated[
        str | None, Option(metavar="COL", help="Known classes: leave them out, and compare with them.")
    ] = None,
    output: Outputs = None,
    chart: Annotated[
        str | None,
        Option(
            metavar="KIND",
            help="For .png and .svg: projection, silhouette, k-curve, dendrogram or k-distance.",
        ),
    ] = None,
    embed: Embed = None,
    embedder: Embedder = None,
    ignore: Ignore = None,
    keep: Keep = None,
    as_is: AsIs = None,
    alpha: Annotated[
        float, Option(metavar="P", help="The most that the chance of false segments may be.")
    ] = 0.05,
    seed: Seed = 0,
    as_json: Json = False,
    memory: Memory = None,
    scheduler: Scheduler = None,
    *,
    reading: Reading,
    work: Work,
) -> None:
    """Find groups of similar rows, and describe each."""
    check_formats(output or ())
    if chart is not None:
        check_choice("chart", chart, _CHARTS)
        if not any(path.suffix.lower() in (".png", ".svg") for path in output or ()):
            raise AssayError("--chart picks what to draw, so it needs -o FILE.png or -o FILE.svg.")
    with sampled_table(files, reading, memory, scheduler, seed) as (table, whole):
        import polars as pl

        from assay.discover.methods import Request
        from assay.discover.segments import find_segments
        from assay.io.write import json_text, refuse_overwriting
        from assay.quality.profile import Profile

        refuse_overwriting(output or (), table.paths)
        request = Request(method, count, metric, eps, min_samples, height, micro_clusters, refine, seed)
        searched = embedded(table.searching(keep or []), embed, embedder, [target, *(ignore or ())])
        profile = Profile.of(searched, as_is or (), reading["n_jobs"])
        result = find_segments(
            profile, request, target=target, ignore=ignore or (), keep=keep or (), alpha=alpha
        )
        notes(
            [*profile.changes, *(aside.text for aside in result.set_aside if aside.reason != "ignored")],
            table.problems,
        )
        work.show(result)

        def page() -> str:
            return str(report().segments_page(result))

        def picture() -> Any:
            return report().pick(report().segmentation_charts(result), chart)

        def rows() -> pl.DataFrame:
            return beside(table.with_unread_cells(), pl.DataFrame({"cluster": result.numbers}))

        if whole:
            from assay.discover.all_rows import segments_of

            result = sampled = segments_of(whole, result)
            save_clusters(output or (), sampled, whole, page, picture)
        else:
            save(output or (), result, rows, page, picture)
    if as_json:
        print(json_text(result.to_dict()), end="")
    else:
        _summarise(result)


def _summarise(result: "Segmentation") -> None:
    say(result.answer, bold=True)
    advice = (
        "Try a larger --eps."
        if result.selection.method == "dbscan"
        else "To divide them all the same, give -k."
    )
    say(result.overview if result.segments else f"{result.overview} {advice}")
    for segment in result.segments[:_SHOWN]:
        say()
        say(segment.text, lead=f"{segment.number:>2}. ")
        if len(segment.rule):
            say(f"Rule: {segment.rule}. It {segment.fit}.", lead="    ")
        for example in segment.examples:
            say(quoted(example, 160), lead="    - ")
    if len(result.segments) > _SHOWN:
        say(f"and {len(result.segments) - _SHOWN:,} smaller ones, which --json lists", lead="    ")
