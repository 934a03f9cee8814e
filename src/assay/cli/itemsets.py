"""`assay itemsets`."""

from typing import Annotated

from typer import Option

from assay.cli import patterns as shared
from assay.cli.options import Ignore, Json, Memory, Reading, Scheduler, reads_tables
from assay.cli.working import Work, shows_work


@reads_tables
@shows_work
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
    work: Work,
) -> None:
    """Find the sets of items that are often in a basket together."""
    from assay import patterns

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
            algorithm=algorithm,
            limit=limit,
            n_jobs=reading["n_jobs"],
        )
    work.show(found)
    shared.deliver(found, file, baskets.notes, output, as_json, show)
