"""A model's summaries as figures, and as the table that it prints."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from assay._runtime.words import counted, figure, percent, printable, short
from assay.predict.bayes.likelihoods import Counts, Moments, Smoothing

SHOWN_CLASSES, _SHOWN_LEVELS = 6, 8


def figures_of(one: Counts | Moments, classes: list[str], smoothing: Smoothing) -> dict[str, Any]:
    """One summary as the columns of a frame."""
    if isinstance(one, Moments):
        means, deviations = one.normals()
        return {"class": classes, "mean": means, "deviation": deviations}
    levels = [name for name in map(one.name, one.seen.tolist()) for _ in classes]
    return {
        "level": levels,
        "class": classes * len(one.seen),
        "probability": one.probabilities(smoothing).ravel(),
    }


def lines_of(one: Counts | Moments, smoothing: Smoothing) -> Iterator[list[str]]:
    """One summary as lines of cells: a heading, and then a cell for each class."""
    column = one.column
    if isinstance(one, Moments):
        means, deviations = one.normals()
        spreads = [f" ± {figure(float(spread), 3)}" * (column.kind == "numeric") for spread in deviations]
        yield [
            column.name,
            *(figure(column.to_value(mean)) + spread for mean, spread in zip(means, spreads, strict=True)),
        ]
        return
    yield [column.name]
    probabilities, seen = one.probabilities(smoothing), one.seen
    for at in np.sort(np.argsort(-one.counts[seen].sum(axis=1), kind="stable")[:_SHOWN_LEVELS]):
        yield [f"  {one.name(seen[at])}", *(percent(round(share, 6)) for share in probabilities[at])]
    if len(seen) > _SHOWN_LEVELS:
        yield [f"  and {counted(len(seen) - _SHOWN_LEVELS, 'rarer value')}"]


def aligned(lines: list[list[str]]) -> list[str]:
    """Lines of cells as text, for the first few classes."""
    cells = [
        [short(printable(cell), 20 if at else 44) for at, cell in enumerate(line[: SHOWN_CLASSES + 1])]
        for line in lines
    ]
    widths = [max(len(line[at]) for line in cells if at < len(line)) for at in range(len(cells[0]))]
    return [
        "  ".join(
            cell.rjust(widths[at]) if at else cell.ljust(widths[0]) for at, cell in enumerate(line)
        ).rstrip()
        for line in cells
    ]
