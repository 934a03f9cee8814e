"""Whether a column's gaps look completely random, or depend on other columns."""

import math
from dataclasses import dataclass

import numpy as np

from assay._runtime.arrays import Bytes, Floats, Ints
from assay._runtime.blocks import run_blocks
from assay._runtime.kernel import kernel
from assay._runtime.steps import widened
from assay._runtime.words import counted, listed, percent, quoted
from assay.conditions.condition import Condition
from assay.data.matrix import Matrix
from assay.data.notes import Problem
from assay.measures.significance import log_fisher
from assay.splits.bins import MISSING, Binning, Bins

CAVEAT = "Whether a gap depends on the hidden value itself cannot be seen in the data."
_ALPHA = 0.01
_FEWEST_GAPS = 5
_MOST_NAMED = 3


@dataclass(frozen=True)
class Gaps:
    """A column's missing values. `pattern` is "random", "dependent", or "unknown" for too few."""

    pattern: str
    depends_on: tuple[str, ...]
    problem: Problem


def examine_gaps(matrix: Matrix, bins: Bins, row_numbers: Ints, n_jobs: int | None) -> dict[str, Gaps]:
    """The gaps of each column that has any, in time linear in gaps times columns.

    Each bin of every other column, or each run of bins from one end, is put to Fisher's test against
    the gaps, with Bonferroni's correction over all of them.
    """
    sizes = np.zeros((len(bins.binnings), 256), np.int64)
    for position, binning in enumerate(bins.binnings):
        sizes[position, : len(binning.sizes)] = binning.sizes
        sizes[position, MISSING] = np.count_nonzero(bins.codes[position] == MISSING)
    shapes = np.array([(len(binning.sizes), binning.ordered) for binning in bins.binnings], np.int64)
    gapped = np.flatnonzero(sizes[:, MISSING]).tolist()
    critical = math.log(_ALPHA / (2 * np.count_nonzero(sizes) or 1))

    def examine(position: int) -> Gaps:
        rows = np.flatnonzero(bins.codes[position] == MISSING)
        best = _best_groups(bins.codes, rows, sizes, shapes)
        best[position] = 0
        related = [
            int(other)
            for other in np.argsort(best[:, 0], kind="stable")[:_MOST_NAMED]
            if best[other, 0] < critical
        ]
        return _gaps(bins, position, row_numbers[rows], related, best)

    found = run_blocks(examine, gapped, n_jobs=n_jobs, label="examining gaps")
    return {matrix.columns[position].name: gaps for position, gaps in zip(gapped, found, strict=True)}


def _gaps(bins: Bins, position: int, rows: Ints, related: list[int], best: Floats) -> Gaps:
    name, all_rows = bins.binnings[position].column.name, bins.codes.shape[1]
    names = tuple(bins.binnings[other].column.name for other in related)
    text = f"{quoted(name)} is missing in {counted(len(rows), 'row')} ({percent(len(rows) / all_rows)})."
    if len(rows) == all_rows:
        pattern, text, remedy = "unknown", f"{quoted(name)} has no values.", "It can be left out."
    elif related:
        code, hits, size = map(int, best[related[0], 1:])
        detail = _detail(bins.binnings[related[0]], code, hits, size, len(rows), all_rows)
        pattern, text = "dependent", f"{text} The gaps depend on {listed(map(quoted, names))}: {detail}."
        remedy = f"Dropping these rows would bias the result; keep the gap as a value. {CAVEAT}"
    elif min(len(rows), all_rows - len(rows)) < _FEWEST_GAPS:
        pattern, text, remedy = "unknown", f"{text} That is too few to show a pattern.", CAVEAT
    else:
        pattern, text = "random", f"{text} The gaps look completely random."
        remedy = f"Filling them or dropping the rows is reasonable. {CAVEAT}"
    return Gaps(pattern, names, Problem("missing", (name,), text, remedy).at(rows))


def _detail(binning: Binning, code: int, hits: int, size: int, gaps: int, all_rows: int) -> str:
    group = _group(binning, code)
    if hits == size == gaps:
        return f"they are exactly the rows where {group}"
    elsewhere = percent((gaps - hits) / (all_rows - size))
    return f"it is missing in {percent(hits / size)} of the rows where {group}, against {elsewhere} elsewhere"


def _group(binning: Binning, code: int) -> Condition:
    column = binning.column
    if code == MISSING:
        return Condition(column, "missing")
    if not binning.ordered or (code == 0 and not np.isnan(binning.sole[0])):
        return Condition(column, "in", (column.to_value(binning.sole[code]),))
    return Condition(
        column, "<=", (column.to_value((binning.cuts if column.continuous else binning.sole)[code]),)
    )


@kernel
def _best_groups(codes: Bytes, gaps: Ints, sizes: Ints, shapes: Ints) -> Floats:
    """For each column, the log p-value, code, gaps and rows of the group that differs most."""
    best = np.zeros((len(codes), 4))
    hits = np.zeros(256, np.int64)
    for column in range(len(codes)):
        for row in gaps:
            hits[codes[column, row]] += 1
        inside = size = 0
        for code in range(shapes[column, 0] - shapes[column, 1]):
            inside, size = (
                inside * shapes[column, 1] + hits[code],
                size * shapes[column, 1] + sizes[column, code],
            )
            _consider(best[column], code, inside, size, len(gaps), codes.shape[1])
        _consider(
            best[column], widened(MISSING), hits[MISSING], sizes[column, MISSING], len(gaps), codes.shape[1]
        )
        for row in gaps:
            hits[codes[column, row]] = 0
    return best


@kernel
def _consider(best: Floats, code: int, hits: int, size: int, gaps: int, rows: int) -> None:
    expected = size * (gaps / rows)
    # A group within three deviations cannot pass, and most groups are.
    if (hits - expected) ** 2 <= 9 * expected * (1 - gaps / rows) * (1 - size / rows):
        return
    log_p = (
        log_fisher(hits, size, gaps, rows)
        if hits > expected
        else log_fisher(size - hits, size, rows - gaps, rows)
    )
    if log_p < best[0] - 1e-9:
        best[0], best[1], best[2], best[3] = log_p, code, hits, size
