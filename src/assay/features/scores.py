"""`score_features`: every column's scores against a target."""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from assay._runtime.errors import AssayError
from assay._runtime.recall import remember
from assay._runtime.words import aligned, counted, figure, short
from assay.data.names import resolve
from assay.distance.encoding import learn
from assay.features.coded import part_of
from assay.features.filters import MEASURES, Filters, variances
from assay.features.labelled import labelled
from assay.features.methods import method_named

_SHOWN = 30


@dataclass(frozen=True, eq=False, repr=False)
class FeatureScores:
    """One row for each column, best first by `method`, whose value is repeated as `score`."""

    table: pl.DataFrame
    method: str

    def to_polars(self) -> pl.DataFrame:
        """The scores as a frame."""
        return self.table

    def __len__(self) -> int:
        return self.table.height

    def __iter__(self) -> Iterator[str]:
        return iter(self.table["column"])

    def __getitem__(self, name: str) -> Any:
        """A column of `to_polars`, such as "chi2"; or else the score of the column with that name."""
        if name in self.table.columns:
            return self.table[name]
        names = self.table["column"].to_list()
        return self.table["score"][names.index(resolve(name, names, "the scores"))]

    def __repr__(self) -> str:
        shown = self.table.drop("score").head(_SHOWN)
        rows = [(short(name, 40), *(figure(cell, 3) for cell in cells)) for name, *cells in shown.iter_rows()]
        rest = [f"and {len(self) - _SHOWN:,} more"] * (len(self) > _SHOWN)
        heading = f"{counted(len(self), 'column')}, by {self.method.replace('_', ' ')}:"
        return "\n".join([heading, *aligned(shown.columns, rows, range(1, shown.width)), *rest])

    def _repr_html_(self) -> str:
        return self.table._repr_html_()


def score_features(
    X: Any, y: Any = None, method: str = "auto", *, target: Any = None, task: str = "auto"
) -> FeatureScores:
    """Score each column by itself. `y`, or `target`, is the target's values or the name of its column.

    `method` sorts the result: "strength" (the default, which allows for chance), "information_gain",
    "gain_ratio", "chi2", "correlation" or "variance". With no target there is only the variance.
    """
    method = method_named(method, ("auto", *MEASURES))
    matrix, y = learn(X), target if y is None else y
    if isinstance(y, str):
        names = list(matrix.positions)
        at = names.index(resolve(y, names, "the table"))
        y = X.iloc[:, at] if hasattr(X, "iloc") else pl.DataFrame(X, strict=False).to_series(at)
        if len(names) == 1:
            raise AssayError("the table has no column but the target.")
        matrix = part_of(matrix, np.delete(np.arange(len(names)), at))
    if y is None and method in ("auto", "variance"):
        method, scores = "variance", {"variance": variances(matrix)}
        order = np.argsort(-scores[method], kind="stable")
    else:
        filters = Filters(*labelled(matrix, y, task))
        method = "strength" if method == "auto" else method
        scores = {name: filters.scores(name) for name in MEASURES} | {"p_value": filters.links.p_values}
        order = filters.order(scores[method])
    table = pl.DataFrame({"column": list(matrix.positions), "score": np.abs(scores[method]), **scores})
    result = FeatureScores(table[order], method)
    remember(result, (matrix, copy(y), task), matrix.values.size)
    return result
