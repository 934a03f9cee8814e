"""`assay distance`."""

import math
import re
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from assay._runtime.errors import AssayError
from assay._runtime.words import counted, rounded
from assay.cli.options import Json
from assay.cli.terminal import note, table
from assay.cli.working import Work, shows_work

if TYPE_CHECKING:
    from assay.distance.metrics import Metric

_GAPS = ("", "?", "na", "nan", "null")
_MEASURES = {
    "numbers": ("manhattan", "euclidean", "sqeuclidean", "chebyshev", "cosine", "pearson", "hamming"),
    "bits": ("matching", "jaccard", "hamming", "cosine", "pearson", "manhattan", "euclidean", "chebyshev"),
    "labels": ("matching", "hamming"),
    "sets": ("jaccard", "hamming", "cosine"),
    "texts": ("levenshtein", "hamming"),
}


@shows_work
def distance(
    x: Annotated[
        str,
        Argument(metavar="X", help="Numbers (2,3,5), bits (10110), labels (a,b), a set ({a,b}) or a word."),
    ],
    y: Annotated[str, Argument(metavar="Y", help="Another of the same kind.")],
    metric: Annotated[list[str] | None, Option(metavar="NAME", help="Only this measure. Repeatable.")] = None,
    p: Annotated[float | None, Option("-p", "--p", metavar="ORDER", help="Minkowski's order.")] = None,
    as_json: Json = False,
    *,
    work: Work,
) -> None:
    """Measure the distances and similarities of two vectors, sets or words."""
    from assay.distance.metrics import Metric
    from assay.io.write import json_text

    kind, pair = _parse(x, y)
    # Hamming's count needs a pair of values at every position.
    uneven = (kind == "texts" and len(x) != len(y)) or (kind == "labels" and None in [*pair[0], *pair[1]])
    suited = _MEASURES[kind][: 1 if uneven else None]
    names = dict.fromkeys(
        [*(Metric(name).name for name in metric or suited), *["minkowski"] * (p is not None)]
    )
    measures = [
        (
            Metric(name, p) if name == "minkowski" and p is not None else Metric(name),
            (x, y) if name == "levenshtein" else pair,
        )
        for name in names
    ]
    results = {one.name: _measure(one, given) for one, given in measures}
    if work.wanted:
        from assay.report.working.distances import measured

        work.add(partial(measured, measures))
    if as_json:
        print(json_text(results), end="")
        return
    lines = [
        (
            name,
            *("" if found[key] is None else rounded(found[key], 4) for key in ("distance", "similarity")),
            "yes" if found["metric"] else "no",
        )
        for name, found in results.items()
    ]
    table(("measure", "distance", "similarity", "a metric"), lines, numbers=(1, 2))


def _measure(metric: "Metric", pair: tuple[Any, Any]) -> dict[str, Any]:
    from assay.distance import pairs

    name = metric.name
    if not math.isfinite(apart := pairs.distance(*pair, metric)):
        raise AssayError(f"these numbers are too large for the {name} distance. Scale them down.")
    alike = round(pairs.similarity(*pair, metric), 14) if name in pairs.SIMILARITIES else None
    return {
        "distance": float(f"{apart:.15g}") if alike is None else round(apart, 14),
        "similarity": alike,
        # Only gaps keep simple matching from being a metric.
        "metric": metric.is_metric or (name == "matching" and None not in [*pair[0], *pair[1]]),
    }


def _parse(x: str, y: str) -> tuple[str, tuple[Any, Any]]:
    """What the two arguments are, and their values."""
    if all(text.startswith("{") and text.endswith("}") for text in (x, y)):
        return "sets", (set(_cells(x[1:-1])), set(_cells(y[1:-1])))
    if min(len(x), len(y)) > 1 and set(x + y) <= {"0", "1"}:
        return "bits", (x, y)
    cells = [_cells(text.strip("()[] ")) for text in (x, y)]
    words = [[word for cell in row for word in cell.split() or [""]] for row in cells]
    known = [word for word in words[0] + words[1] if word.casefold() not in _GAPS]
    if known and all(map(_is_number, known)):
        return _numbers(*([float(word) if word in known else math.nan for word in row] for row in words))
    if "," not in x + y:
        return "texts", (x, y)
    return "labels", tuple([None if cell in ("", "?") else cell for cell in row] for row in cells)  # type: ignore[return-value]


def _is_number(word: str) -> bool:
    try:
        float(word)
    except ValueError:
        return False
    return True


def _numbers(left: list[float], right: list[float]) -> tuple[str, tuple[Any, Any]]:
    """Two vectors, without the positions at which either has a gap."""
    known = [pair for pair in zip(left, right, strict=False) if not any(map(math.isnan, pair))]
    if len(known) < len(left) == len(right):
        if not known:
            raise AssayError("there is no position at which both vectors have a value.")
        note(f"compared on the {counted(len(known), 'position')} of {len(left)} at which both have a value.")
        left, right = map(list, zip(*known, strict=True))
    return "bits" if {*left, *right} <= {0, 1} else "numbers", (left, right)


def _cells(text: str) -> list[str]:
    return re.split(r"\s*[,;]\s*", text.strip()) if text.strip() else []
