"""`itemsets`: frequent, closed, maximal and top-k itemsets."""

from typing import Any

from assay._runtime.errors import AssayError
from assay._runtime.parameters import check_choice
from assay._runtime.recall import remember
from assay.patterns.budget import DEFAULT_LIMIT, Refusal
from assay.patterns.frequent.apriori import Passes, apriori
from assay.patterns.frequent.result import Itemsets
from assay.patterns.frequent.scope import Items, Scope, scope_of
from assay.patterns.frequent.search import KINDS, search
from assay.patterns.reading import as_baskets
from assay.patterns.selection import Answer, Request, select_top
from assay.patterns.thresholds import Lengths, least_count, lengths_between, whole


def itemsets(
    baskets: Any,
    min_support: float | None = None,
    min_count: float | None = None,
    kind: str = "all",
    *,
    top: int | None = None,
    min_length: int = 1,
    max_length: int | None = None,
    require: Items = (),
    exclude: Items = (),
    algorithm: str = "eclat",
    limit: int = DEFAULT_LIMIT,
    memory: str | float | None = None,
    scheduler: Any = None,
    n_jobs: int | None = None,
) -> Itemsets:
    """The sets of items that occur together in at least `min_support` (a fraction) or `min_count` baskets.

    `baskets` is a `Baskets`, or anything that `read_baskets` takes. `kind` is "all", "closed" (no superset
    has the same count) or "maximal" (no superset is frequent). `top` keeps that many of the most frequent,
    and needs no threshold; with neither, it is 100. Every itemset holds all of `require`, and the items in
    `exclude` are treated as absent. `algorithm="apriori"` gives the same answer and keeps `candidates`.

    A search that meets more than `limit` itemsets raises `TooManyPatternsError`. `memory` and `scheduler`
    are those of `read_baskets`.

    >>> itemsets([["a", "b"], ["a", "b", "c"], ["a"]], min_count=2).ranked()["items"].to_list()
    [['a'], ['b'], ['a', 'b']]
    """
    data = as_baskets(baskets, memory, scheduler, n_jobs)
    count, lengths = least_count(len(data), min_support, min_count), lengths_between(min_length, max_length)
    if check_choice("kind", kind, tuple(KINDS)) == "maximal" and count is None:
        raise AssayError(
            "which itemsets are maximal depends on the threshold: give a minimum support or count."
        )
    engine = apriori if check_choice("algorithm", algorithm, ("eclat", "apriori")) == "apriori" else search
    scope = scope_of(data, require, exclude)
    wanted = None if top is None else whole("top", top)

    advice = "set a maximum length" + _advice(kind, isinstance(scope, Scope))

    def request_for(lengths: Lengths) -> Request[Answer]:
        return Request(
            search=lambda count, limit: engine(scope, kind, lengths, count, limit, n_jobs),
            highest=scope.size if len(scope.required) else int(scope.counts.max()),
            limit=whole("limit", limit),
            refusal=Refusal(len(data), "itemsets", advice),
            n_jobs=n_jobs,
        )

    if kind == "all":
        chosen, found = select_top(request_for, lengths, count, wanted)
    else:
        chosen, found = request_for(lengths).select(count, wanted, monotone=kind != "maximal")
    result = Itemsets(
        **chosen._asdict(),
        size=len(data),
        vocabulary=data.vocabulary,
        kind=kind,
        counted_candidates=found.candidates if isinstance(found, Passes) else None,
        n_jobs=n_jobs,
    )
    if isinstance(scope, Scope):
        remember(result, (scope, lengths))
    return result


def _advice(kind: str, in_memory: bool) -> str:
    """Only a search in memory finds closed or maximal itemsets without meeting all the others."""
    if in_memory:
        return ", ask for closed ones" * (kind == "all")
    return f", give enough --memory on one machine to seek {kind} ones alone" * (kind != "all")
