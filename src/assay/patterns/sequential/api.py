"""`sequences`: frequent, closed and top-k sequential patterns."""

from functools import partial
from typing import Any

from assay._runtime.parameters import check_choice
from assay.io.sequences import as_sequences
from assay.patterns.budget import DEFAULT_LIMIT, Refusal
from assay.patterns.frequent.scope import Items, codes_of
from assay.patterns.selection import Answer, Request, select_top
from assay.patterns.sequential.closed import closed
from assay.patterns.sequential.result import SequentialPatterns
from assay.patterns.sequential.search import search, sequence_counts
from assay.patterns.sequential.windows import Distance, windows_of
from assay.patterns.thresholds import Lengths, least_count, lengths_between, whole


def sequences(
    seqs: Any,
    min_support: float | None = None,
    min_count: float | None = None,
    max_gap: Distance = None,
    *,
    max_span: Distance = None,
    kind: str = "all",
    top: int | None = None,
    min_length: int = 1,
    max_length: int | None = None,
    exclude: Items = (),
    limit: int = DEFAULT_LIMIT,
    n_jobs: int | None = None,
) -> SequentialPatterns:
    """The runs of events that at least `min_support` (a fraction) or `min_count` sequences hold, in order.

    `seqs` is a `Sequences`, or anything that `read_sequences` takes. `max_gap` limits the distance between
    a pattern's neighbouring events (1 means adjacent), and `max_span` that from its first to its last. A
    number counts events, or time if the log's times are numbers; a `timedelta` or "7d" suits dates.
    `kind` is "all" or "closed". `top` keeps that many of the most frequent, and needs no threshold; with
    neither, it is 100. Lengths count items.

    A search that meets more than `limit` patterns raises `TooManyPatternsError`.

    >>> sequences([["a", "x", "b"], ["a", "b"]], min_count=2, min_length=2).to_polars()["pattern"].to_list()
    [[['a'], ['b']]]
    """
    data = as_sequences(seqs)
    count, lengths = least_count(len(data), min_support, min_count), lengths_between(min_length, max_length)
    windows, counts, limit = windows_of(data, max_gap, max_span), sequence_counts(data), whole("limit", limit)
    counts[codes_of(exclude, data.vocabulary)] = 0
    only_closed = check_choice("kind", kind, ("all", "closed")) == "closed"

    def find(lengths: Lengths, count: int, limit: int) -> Answer:
        if not only_closed:
            return search(data, counts, windows, lengths, count, limit, n_jobs)
        reach = Lengths() if windows.gaps_limited else Lengths(1, lengths.most + 1)
        frequent = search(data, counts, windows, reach, count, limit, n_jobs).expand(n_jobs)
        return closed(frequent, windows.gaps_limited, n_jobs).between(*lengths)

    refusal = Refusal(len(data), "patterns", "set a maximum length or gap", effort=20_000_000)
    wanted = None if top is None else whole("top", top)

    def request_for(lengths: Lengths) -> Request[Answer]:
        return Request(partial(find, lengths), int(counts.max()), limit, refusal, n_jobs)

    chosen, _ = (
        request_for(lengths).select(count, wanted)
        if only_closed
        else select_top(request_for, lengths, count, wanted)
    )
    # Rules need the counts of parts of patterns, which these options may have left out.
    thinned = only_closed or chosen.top or lengths.least > 1
    again = partial(search, data, counts, windows, Lengths(1, lengths.most), chosen.min_count, limit, n_jobs)
    return SequentialPatterns(
        **chosen._asdict(),
        size=len(data),
        vocabulary=data.vocabulary,
        kind=kind,
        sequences=data,
        windows=windows,
        search_all=again if thinned else None,
    )
