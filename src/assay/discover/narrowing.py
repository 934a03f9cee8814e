"""What `assay features` does: judge the columns, select some, and reduce them to components."""

from collections import Counter
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from assay import features
from assay._runtime.arrays import Floats
from assay._runtime.errors import AssayError
from assay._runtime.words import counted, listed, quoted
from assay.data import Matrix
from assay.discover.verdicts import KEEP, Review
from assay.features.coded import part_of

REDUCTIONS = {"pca": "PCA", "svd": "SVD", "lda": "LDA", "tsne": "TSNE", "autoencoder": "Autoencoder"}
_NOUNS = ("leak", "identifier")
_OVERVIEW_SHARE, _WIDE, _OVERVIEW_COUNT = 0.9, 100, 10


@dataclass(frozen=True)
class Request:
    """`select` names a selector's method and `reduce` a reduction. With neither, the verdicts choose."""

    select: str | None = None
    k: int | None = None
    model: str | None = None
    reduce: str | None = None
    components: float | str | None = None
    seed: int = 0


@dataclass(frozen=True, eq=False)
class Narrowing:
    """A table's verdicts, and the steps that a request asks for. Each is fitted when it is first needed."""

    review: Review
    request: Request

    @property
    def selects(self) -> bool:
        """Whether a selector was asked for."""
        return bool(self.request.select or self.request.k)

    @property
    def reduces(self) -> bool:
        """Whether there are components to tell of: on request, or as an overview where there is no target."""
        return bool(self.request.reduce) or (
            not self.review.target and not self.selects and len(self._usable) > 1
        )

    @cached_property
    def selected(self) -> list[str]:
        """The columns that are chosen, best first."""
        if self.selects:
            return list(self.selector.selected_)
        return [one.column for one in self.review.verdicts if one.verdict == KEEP]

    @cached_property
    def selector(self) -> Any:
        """The fitted `Selector` that keeps the chosen columns."""
        review, request = self.review, self.request
        if not (self._usable if self.selects else self.selected):
            raise AssayError("no column is left to select. Give --keep COL to use one.")
        if not self.selects:
            return features.Selector.of_screening(
                review.matrix, review.screening, review.screening.kept | review.fixed
            )
        selector = features.Selector(
            request.select or "auto",
            request.k,
            estimator=self._model(),
            task=self._task,
            random_state=request.seed,
            n_jobs=review.profile.n_jobs,
        )
        return selector.fit(review.matrix, review.goal and review.goal.values).including(review.fixed)

    @cached_property
    def reducer(self) -> Any:
        """The fitted reduction of the selected columns, or of all that are not set aside."""
        names, review = self.selected if self.selects else self._usable, self.review
        if not names:
            raise AssayError("no column is left to reduce. Give --keep COL to use one.")
        reducer = getattr(features, REDUCTIONS[self.request.reduce or "pca"])()
        wanted = {"random_state": self.request.seed, "task": self._task, **self._components()}
        reducer.set_params(**{name: value for name, value in wanted.items() if name in reducer.get_params()})
        matrix = review.profile.matrix
        return reducer.fit(
            part_of(matrix, sorted(matrix.positions[name] for name in names)), self._outcomes()
        )

    @cached_property
    def step(self) -> Any:
        """The fitted step to store. It is told which columns travel with the rows, for `assay apply`."""
        step = self.reducer if self.request.reduce else self.selector
        step.passengers_ = self.passengers()
        return step

    @property
    def answer(self) -> str:
        """The verdicts, in a sentence."""
        counts, target = Counter(one.verdict for one in self.review.verdicts), self.review.target
        purpose = f" for {quoted(target.column.name)}" if target else ""
        kept = (
            f"Keep {counts.pop(KEEP, 0) or 'none'} of {counted(len(self.review.verdicts), 'column')}{purpose}"
        )
        others = listed(
            counted(count, word, None if word in _NOUNS else word) for word, count in counts.items()
        )
        return f"{kept}. The rest: {others}." if others else f"{kept}."

    def fit(self) -> list[Any]:
        """The fitted steps that there are to tell of, beside the verdicts."""
        return [*([self.selector] if self.selects else []), *([self.reducer] if self.reduces else [])]

    def passengers(self) -> list[str]:
        """The columns that stay with the rows whatever is chosen: the identifiers and the target."""
        ids = [one.column for one in self.review.aside if one.reason == "identifier"]
        return ids + ([self.review.target.column.name] if self.review.target else [])

    def components(self, rows: Any = None) -> pl.DataFrame:
        """The components of the table's rows, or of some."""
        matrix: Matrix = self.review.profile.matrix
        own = part_of(matrix, [matrix.positions[column.name] for column in self.reducer.columns_], rows)
        return pl.DataFrame(self.reducer.transform(own))

    def to_dict(self) -> dict[str, Any]:
        """What `assay features --json` prints."""
        review = self.review
        record = {
            "source": review.profile.table.source,
            "rows": review.profile.rows,
            "target": review.target and review.target.column.name,
            "columns": [{"name": one.column, **asdict(one)} for one in review.verdicts],
            "selected": self.selected,
        }
        if self.selects:
            record["selection"] = {
                "method": self.selector.method,
                "scores": self.selector.to_polars().to_dicts(),
            }
        return record | ({"reduction": self._reduction()} if self.reduces else {})

    def _reduction(self) -> dict[str, Any]:
        reducer = self.reducer
        record = {"method": self.request.reduce or "pca", "n_components": reducer.n_components_}
        if hasattr(reducer, "components_"):
            record |= {"components": reducer.to_polars().to_dicts(), "loadings": reducer.loadings_.to_dicts()}
        return record

    @property
    def _usable(self) -> list[str]:
        return list(self.review.matrix.positions)

    @property
    def _task(self) -> str:
        return "regression" if self.review.goal and self.review.goal.numeric else "classification"

    def _outcomes(self) -> Floats | None:
        """Every row's amount or the position of its class, and NaN where it has none."""
        if (target := self.review.target) is None or target.task == "numeric":
            return None if target is None else target.values
        return np.where(np.isnan(target.values), np.nan, np.searchsorted(target.tally.values, target.values))

    def _model(self) -> Any:
        from assay.predict.catalogue import model

        return self.request.model and model(self.request.model.lower(), task=self._task)

    def _components(self) -> dict[str, Any]:
        request = self.request
        if request.components is not None:
            return {"n_components": request.components}
        if request.reduce not in (None, "pca"):
            return {}
        # An overview of a wide table needs only the leading components, which are far quicker to find.
        glance = not request.reduce and np.min(self.review.matrix.values.shape) > _WIDE
        return {"n_components": _OVERVIEW_COUNT if glance else _OVERVIEW_SHARE}
