"""`assay itemsets`."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from assay._runtime.errors import AssayError
from assay._runtime.words import counted
from assay.cli import patterns as shared
from assay.cli.options import Ignore, Json, Memory, Reading, Scheduler, reads_tables
from assay.cli.terminal import say, table

if TYPE_CHECKING:
    from assay.patterns import Itemsets


@reads_tables
def itemsets(
    file: shared.BasketFile,
    min_support: shared.MinSupport = None,
    min_count: shared.MinCount = None,
    top: shared.Top = None,
    closed: shared.Closed = False,
    maximal: Annotated[bool, Option("--maximal", help="Only those with no frequent superset.")] = False,
    min_length: shared.MinLength = 1,
    max_length: shared.MaxLength = None,
    require: Annotated[
        list[str] | None, Option(metavar="ITEM", help="An item in every itemset. Repeatable.")
    ] = None,
    exclude: shared.Exclude = None,
    algorithm: Annotated[
        str, Option(metavar="NAME", help="eclat or apriori. They give the same answer.")
    ] = "eclat",
    show_work: Annotated[
        bool, Option("--show-work", help="Use Apriori, and print each level's candidates.")
    ] = False,
    limit: shared.Limit = shared.LIMIT,
    output: shared.Output = None,
    as_json: Json = False,
    show: shared.Show = shared.SHOWN,
    basket: shared.Basket = None,
    item: shared.Item = None,
    layout: shared.Layout = "auto",
    ignore: Ignore = None,
    memory: Memory = None,
    scheduler: Scheduler = None,
    *,
    reading: Reading,
) -> None:
    """Find the sets of items that are often in a basket together."""
    from assay import patterns

    if show_work and as_json:
        raise AssayError("--show-work prints text, so it cannot go with --json.")
    shared.check_output(output, file)
    with shared.opened(
        file, reading, memory, scheduler, basket=basket, item=item, layout=layout, ignore=ignore or ()
    ) as baskets:
        found = patterns.itemsets(
            baskets,
            min_support,
            min_count,
            "maximal" if maximal else "closed" if closed else "all",
            top=top,
            min_length=min_length,
            max_length=max_length,
            require=require or (),
            exclude=exclude or (),
            algorithm="apriori" if show_work else algorithm,
            limit=limit,
            n_jobs=reading["n_jobs"],
        )
    if show_work:
        _print_levels(found, show)
    shared.deliver(found, file, baskets.notes, output, as_json, show)


def _print_levels(found: "Itemsets", show: int) -> None:
    for level in found.candidates:
        length, frequent = len(level["items"][0]), int(level["frequent"].sum())
        say(f"Level {length}: {counted(len(level), 'candidate')}, {frequent:,} frequent.", bold=True)
        rows = level.head(show).select("items", "count", "frequent").iter_rows()
        cells = (
            [", ".join(map(str, items)), f"{count:,}", "yes" if kept else "no"] for items, count, kept in rows
        )
        table(["items", "count", "frequent"], cells, numbers=[1])
        say(f"and {len(level) - show:,} more." if len(level) > show else "")
