"""`assay rules`."""

from typing import Annotated

from typer import Option

from assay.cli import patterns as shared
from assay.cli.options import Ignore, Json, Memory, Reading, Scheduler, reads_tables
from assay.cli.working import Work, shows_work


@reads_tables
@shows_work
def rules(
    file: shared.BasketFile,
    min_support: shared.MinSupport = None,
    min_count: shared.MinCount = None,
    min_confidence: shared.MinConfidence = None,
    then: Annotated[str | None, Option(metavar="ITEM", help="Only rules with this consequent.")] = None,
    negative: Annotated[bool, Option("--negative", help="Add pairs of items that avoid each other.")] = False,
    ignore_size: Annotated[
        bool, Option("--ignore-size", help="Do not adjust the test for basket size.")
    ] = False,
    untested: Annotated[bool, Option("--all", help="Every rule over the thresholds, untested.")] = False,
    max_consequent: Annotated[int, Option(metavar="N", help="With --all, the most items on the right.")] = 1,
    max_length: Annotated[
        int | None, Option(metavar="N", help="The most items in a rule; 4 unless --all.")
    ] = None,
    exclude: shared.Exclude = None,
    alpha: Annotated[
        float, Option(metavar="P", help="The most that the chance of any false rule may be.")
    ] = 0.05,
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
    """Find the items that go together beyond chance."""
    from assay import patterns

    shared.check_output(output, file)
    with shared.opened(
        file, reading, memory, scheduler, basket=basket, item=item, layout=layout, ignore=ignore or ()
    ) as baskets:
        found = patterns.rules(
            baskets,
            min_support,
            min_count,
            min_confidence,
            not untested,
            then=then,
            negative=negative,
            by_size=not ignore_size,
            max_length=max_length,
            max_consequent=max_consequent,
            exclude=exclude or (),
            alpha=alpha,
            limit=limit,
            n_jobs=reading["n_jobs"],
        )
    work.show(found)
    shared.deliver(found, file, baskets.notes, output, as_json, show)
