"""`assay sequences`."""

from typing import Annotated

from typer import Argument, Option

from assay._runtime.errors import AssayError
from assay.cli import patterns as shared
from assay.cli.options import Json, Reading, reads_tables


@reads_tables
def sequences(
    file: Annotated[
        str,
        Argument(
            metavar="FILE", help="SPMF text, a sequence on each line, or an event log. - is standard input."
        ),
    ],
    id_column: Annotated[
        str | None, Option("--id", metavar="COL", help="In a log, whose event a row is.")
    ] = None,
    time: Annotated[
        str | None, Option(metavar="COL", help="In a log, when. Equal times form one event.")
    ] = None,
    item: Annotated[str | None, Option(metavar="COL", help="In a log, what happened.")] = None,
    min_support: shared.MinSupport = None,
    min_count: shared.MinCount = None,
    top: shared.Top = None,
    closed: shared.Closed = False,
    max_gap: Annotated[
        str | None,
        Option(
            metavar="GAP", help="The most from one event to the next: 1 is adjacent; for dates, 30m or 7d."
        ),
    ] = None,
    max_span: Annotated[
        str | None, Option(metavar="GAP", help="The most from the first event to the last.")
    ] = None,
    min_length: shared.MinLength = 1,
    max_length: shared.MaxLength = None,
    exclude: shared.Exclude = None,
    as_rules: Annotated[
        bool, Option("--rules", help='Give "A, then B" rules, with confidence and lift.')
    ] = False,
    min_confidence: shared.MinConfidence = None,
    matches: Annotated[
        str | None,
        Option(metavar="PATTERN", help='Give the sequences and positions that match, as in "a, b -> c".'),
    ] = None,
    limit: shared.Limit = shared.LIMIT,
    output: shared.Output = None,
    as_json: Json = False,
    show: shared.Show = shared.SHOWN,
    *,
    reading: Reading,
) -> None:
    """Find the runs of events that many sequences share."""
    from assay import patterns
    from assay.io.sequences import read_sequences
    from assay.patterns.files import events_of
    from assay.patterns.sequential.matches import Matches

    as_rules = as_rules or min_confidence is not None
    if matches is not None and (as_rules or (output and output.suffix.lower() == ".html")):
        raise AssayError("--matches gives a table of sequences, so it cannot go with --rules or a report.")
    if matches is not None and exclude:
        raise AssayError("--matches looks for one pattern as it is given, so --exclude does not apply.")
    if as_rules and max_length == 1:
        raise AssayError("a rule has two items or more, so the maximum length cannot be 1.")
    shared.check_output(output, file)
    log = read_sequences(file, id=id_column, time=time, item=item, **reading)
    if matches is not None:
        shared.deliver(
            Matches.of(log, events_of(matches), max_gap, max_span), file, log.notes, output, as_json, show
        )
        return
    found = patterns.sequences(
        log,
        min_support,
        min_count,
        max_gap,
        max_span=max_span,
        kind="closed" if closed else "all",
        top=top,
        min_length=max(min_length, 2) if as_rules else min_length,
        max_length=max_length,
        exclude=exclude or (),
        limit=limit,
        n_jobs=reading["n_jobs"],
    )
    shared.deliver(
        found.rules(min_confidence or 0) if as_rules else found, file, log.notes, output, as_json, show
    )
