"""`assay clean`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from assay.cli.options import AsIs, Files, Json, Memory, Reading, Scheduler, Seed, reads_tables
from assay.cli.working import Work, shows_work

_METHOD = "[COLS=]METHOD"


@reads_tables
@shows_work
def clean(
    files: Files,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="OUT",
            help="The cleaned table. Its .log.csv, .review.csv and .recipe.toml go beside it. "
            "Needed unless only the working is wanted.",
        ),
    ] = None,
    corrections: Annotated[
        Path | None, Option(metavar="FILE", help="A review sheet with corrections filled in.")
    ] = None,
    recipe: Annotated[
        Path | None, Option(metavar="FILE", help="Start from a recipe, and fit its new or edited steps.")
    ] = None,
    mapping: Annotated[
        list[str] | None,
        Option("--map", metavar="COL=OLD:NEW,...", help="Replace values, as in sex=M:1,F:0. Repeatable."),
    ] = None,
    as_is: AsIs = None,
    target: Annotated[
        str | None,
        Option(
            metavar="COL", help="The column to predict. Steps leave it alone, and samples keep its shares."
        ),
    ] = None,
    ignore: Annotated[
        list[str] | None, Option(metavar="COL", help="Leave a column out of the steps. Repeatable.")
    ] = None,
    impute: Annotated[
        list[str] | None,
        Option(
            metavar=_METHOD,
            help="Fill gaps: mean, median, mode, constant, group_mean, knn or iterative; or drop their rows.",
        ),
    ] = None,
    fill: Annotated[str | None, Option(metavar="VALUE", help="The value for --impute constant.")] = None,
    by: Annotated[
        str | None, Option(metavar="COL", help="The groups for group_mean; the predictor for regression.")
    ] = None,
    mark_missing: Annotated[
        bool, Option("--mark-missing", help="Add a was-missing column beside each filled one.")
    ] = False,
    generalize: Annotated[
        list[str] | None, Option(metavar="COL[=BROADER]", help="Replace values by those of a broader column.")
    ] = None,
    derive: Annotated[
        list[str] | None, Option(metavar="NAME=SQL", help="Add a column, as in ratio=a/b.")
    ] = None,
    aggregate: Annotated[
        list[str] | None, Option(metavar="COLS", help="Write one row for each value of these keys.")
    ] = None,
    period: Annotated[
        str | None, Option(metavar="UNIT", help="Aggregate by hour, day, week, month, quarter or year.")
    ] = None,
    smooth: Annotated[
        list[str] | None, Option(metavar=_METHOD, help="means, medians, boundaries or regression.")
    ] = None,
    depth: Annotated[int | None, Option(metavar="N", min=1, help="The rows in each bin of --smooth.")] = None,
    reshape: Annotated[
        list[str] | None, Option(metavar=_METHOD, help="log, sqrt, boxcox or date_parts.")
    ] = None,
    discretize: Annotated[
        list[str] | None,
        Option(
            metavar=_METHOD, help="equal_width, equal_frequency or kmeans; with --target, mdl or chimerge."
        ),
    ] = None,
    bins: Annotated[
        int | None, Option(metavar="N", min=1, help="The bins of --discretize and --smooth; 5 by default.")
    ] = None,
    scale: Annotated[
        list[str] | None, Option(metavar=_METHOD, help="zscore, minmax, decimal or robust.")
    ] = None,
    encode: Annotated[
        list[str] | None, Option(metavar=_METHOD, help="onehot, integer, thermometer or threshold.")
    ] = None,
    drop_first: Annotated[
        bool, Option("--drop-first", help="Give k - 1 one-hot columns for k labels.")
    ] = False,
    sample: Annotated[
        float | None, Option(metavar="N", help="Draw N rows, or a fraction such as 0.1.")
    ] = None,
    replace: Annotated[bool, Option("--replace", help="Draw with replacement.")] = False,
    balance: Annotated[
        str | None, Option(metavar="HOW", help="Make the classes of --target equal: under or over.")
    ] = None,
    seed: Seed = 0,
    as_json: Json = False,
    memory: Memory = None,
    scheduler: Scheduler = None,
    *,
    reading: Reading,
    work: Work,
) -> None:
    """Repair a table, and write a log, a review sheet and a recipe for the next one.

    With no option, no row is dropped and no value is invented. Steps run in the order listed below. Each
    may be repeated, and works on the columns named, or else on all that it suits.
    """
    given = dict(locals())
    from assay.cli.clean_run import run

    run(given)
