"""`Selector`: whole columns, chosen by a filter, a wrapper or a model's own preference."""

from numbers import Integral, Real
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl
from sklearn.utils.validation import check_is_fitted

from assay._estimator.transformer import TableTransformer
from assay._runtime.arrays import Floats, Ints, Mask
from assay._runtime.errors import AssayError
from assay._runtime.parameters import check_amount, check_count
from assay._runtime.words import counted, listed, printable, quoted
from assay.data import Matrix
from assay.data.frames import to_frame
from assay.data.names import resolve
from assay.features.coded import part_of
from assay.features.embedded import Lasso, forest
from assay.features.filters import Filters, variances
from assay.features.goal import Goal
from assay.features.judges import Additive, Judge, Refitted
from assay.features.labelled import labelled
from assay.features.methods import EMBEDDED, WRAPPERS, method_named
from assay.features.screening import ALONE, Screening, screen
from assay.features.wrappers import SHORTLISTS, Search, check_size
from assay.quality.pairs import spread_rows
from assay.splits.folds import Fold, bands, shuffled_folds

_MOST_ROWS, _MOST_REFITTED_ROWS = 50_000, 10_000


class Ranking(NamedTuple):
    """The columns, best first; each one's score; and how many the method would keep if it were not told."""

    order: Ints
    scores: Floats
    enough: int

    @classmethod
    def of(cls, screening: Screening) -> "Ranking":
        """The ranking that keeps what a screening does."""
        return cls(screening.order, screening.links.strengths, int(screening.kept.sum()))

    @classmethod
    def above(cls, scores: Floats, floor: float) -> "Ranking":
        """The ranking by score that keeps those above `floor`."""
        return cls(np.argsort(-scores, kind="stable"), scores, int(np.count_nonzero(scores > floor)))


class Selector(TableTransformer):
    """Keeps `k` columns (a count or a share), those that score above `threshold`, or as many as earn a place.

    Methods:
        auto: the columns that a test ties to the target, alone or in company, less the redundant ones.
        Filters: variance, correlation, chi2, information_gain, gain_ratio, strength, mrmr.
        Wrappers: forward, backward, stepwise, rfe, exhaustive. They use `estimator`, `scoring` and `cv`.
        Embedded: lasso, tree.

    At least one column is kept, and the kept ones come back unchanged, in the table's order.
    """

    def __init__(
        self,
        method: str = "auto",
        k: float | str | None = None,
        *,
        threshold: float | None = None,
        estimator: Any = None,
        scoring: Any = None,
        cv: int = 5,
        task: str = "auto",
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.method = method
        self.k = k
        self.threshold = threshold
        self.estimator = estimator
        self.scoring = scoring
        self.cv = cv
        self.task = task
        self.random_state = random_state
        self.n_jobs = n_jobs

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = self.method not in ("auto", "variance")
        return tags

    def fit(self, X: Any, y: Any = None) -> Self:
        """Choose the columns, on the rows that have a target."""
        method, matrix = self._method(), self._learn(X)
        count = self._count(len(matrix.columns))
        order, scores, enough = self._ranking(method, matrix, y, count)
        if self.threshold is not None:
            passed = scores[order] > check_amount("threshold", self.threshold)
            order, count = order[np.argsort(~passed, kind="stable")], min(count or len(order), passed.sum())
        self.scores_, self.ranking_ = scores, np.argsort(order) + 1
        return self._keeping(self.ranking_ <= max(1, enough if count is None else count))

    def transform(self, X: Any) -> Any:
        """The kept columns. A frame needs no others."""
        check_is_fitted(self)
        if isinstance(X, Matrix):
            return part_of(X, [X.positions[name] for name in self.names_out_])
        if isinstance(X, np.ndarray):
            # Making a series of each of thousands of columns would take far longer than choosing did.
            frame = to_frame(
                self._later(X)[:, self.support_].astype(np.float64 if X.dtype.kind == "f" else X.dtype)
            )
            frame.columns = list(self.names_out_)
            return self._output(frame, X)
        frame = self._later_frame(X)
        names = frame.columns
        kept = [frame.get_column(resolve(name, names, "the table")) for name in self.names_out_]
        return self._output(pl.DataFrame(kept), X)

    def get_support(self, indices: bool = False) -> Any:
        """Whether each column is kept, or the positions of those that are."""
        check_is_fitted(self)
        return np.flatnonzero(self.support_) if indices else self.support_.copy()

    @property
    def selected_(self) -> list[str]:
        """The names of the kept columns, best first."""
        return [self.columns_[at].name for at in np.argsort(self.ranking_) if self.support_[at]]

    def to_polars(self) -> pl.DataFrame:
        """One row for each column, best first: its score, and whether it is selected."""
        check_is_fitted(self)
        names = [column.name for column in self.columns_]
        table = pl.DataFrame({"column": names, "score": self.scores_, "selected": self.support_})
        return table[np.argsort(self.ranking_)]

    def __str__(self) -> str:
        if not hasattr(self, "support_"):
            return repr(self)
        size = f"{len(self.names_out_):,} of {counted(self.n_features_in_, 'column')}"
        return printable(f"Selected {size} ({self.method}): {listed(map(quoted, self.selected_), 30)}.")

    @classmethod
    def of_screening(cls, matrix: Matrix, screening: Screening, kept: Mask) -> "Selector":
        """The fitted selector that keeps some columns of a matrix that has been screened already."""
        selector = cls()
        selector._remember(matrix, matrix.columns)
        selector.scores_, selector.ranking_ = screening.links.strengths, np.argsort(screening.order) + 1
        return selector._keeping(kept)

    def including(self, columns: Mask) -> Self:
        """This fitted selector, made to keep some more columns."""
        return self._keeping(self.support_ | columns)

    def _keeping(self, support: Mask) -> Self:
        self.support_ = support
        self.names_out_ = tuple(self.columns_[at].name for at in np.flatnonzero(support))
        return self

    def _method(self) -> str:
        method = method_named(self.method)
        if self.estimator is not None and method not in (*WRAPPERS, "tree"):
            raise AssayError(
                f'the method "{method}" uses no model. Choose from {", ".join(WRAPPERS)} or tree.'
            )
        if self.threshold is not None and method in WRAPPERS:
            raise AssayError(f'the method "{method}" takes k, not a threshold.')
        if self.scoring is not None and self.estimator is None:
            raise AssayError("scoring needs an estimator to score. Give one, such as DecisionTree().")
        return method

    def _count(self, width: int) -> int | None:
        if self.k is None or self.k == "all":
            return None if self.k is None else width
        if isinstance(self.k, Real) and not isinstance(self.k, Integral) and 0 < float(self.k) <= 1:
            return max(1, round(float(self.k) * width))
        return min(check_count("k", self.k), width)

    def _ranking(self, method: str, matrix: Matrix, y: Any, count: int | None) -> Ranking:
        if method == "variance":
            return Ranking.above(variances(matrix), 0)
        if method == "auto" and y is None:
            return Ranking.of(screen(matrix, None))
        matrix, goal = labelled(matrix, y, self.task)
        if method == "auto":
            return Ranking.of(screen(matrix, goal, n_jobs=self.n_jobs))
        if method not in (*WRAPPERS, *EMBEDDED):
            return self._filtered(method, Filters(matrix, goal), count)
        refits = method == "tree" or self.estimator is not None
        rows = spread_rows(matrix.rows, _MOST_REFITTED_ROWS if refits else _MOST_ROWS)
        choose = self._wrapped if method in WRAPPERS else self._embedded
        return choose(method, matrix.take(rows), goal.take(rows), count)

    def _filtered(self, method: str, filters: Filters, count: int | None) -> Ranking:
        if method == "mrmr":
            count = count or int(screen(filters.matrix, filters.goal, n_jobs=self.n_jobs).kept.sum())
            return Ranking(*filters.discounted(count), count)
        scores = np.abs(filters.scores(method))
        order, passed = filters.order(scores), filters.links.p_values * len(scores) < ALONE
        if count is None:
            order = order[np.argsort(~passed[order], kind="stable")]
        return Ranking(order, scores, int(passed.sum()))

    def _embedded(self, method: str, matrix: Matrix, goal: Goal, count: int | None) -> Ranking:
        if method == "lasso":
            lasso, told = Lasso(matrix, goal), count or self.threshold is not None
            return Ranking.above(lasso.scores(), 0 if told else lasso.penalty(self._folds(goal)))
        trees = forest(goal, self.random_state, self.n_jobs) if self.estimator is None else self.estimator
        scores = Refitted(trees, None, matrix, goal, []).importances(tuple(range(len(matrix.columns))))
        return Ranking.above(scores, scores.mean())

    def _wrapped(self, method: str, matrix: Matrix, goal: Goal, count: int | None) -> Ranking:
        width = min(len(matrix.columns), max(SHORTLISTS.get(method, len(matrix.columns)), 2 * (count or 0)))
        check_size(method, width, count)
        found = screen(matrix, goal, n_jobs=self.n_jobs)
        pool = np.sort(found.order[:width])
        search = Search(self._judge(part_of(matrix, pool), goal, found, pool.tolist()), width, count)
        chosen = search.run(method)
        # A chosen column's score is what the subset loses without it.
        scores = np.zeros(len(matrix.columns))
        for one in chosen:
            scores[pool[one]] = search.score(chosen) - search.score(tuple(at for at in chosen if at != one))
        kept = pool[list(chosen)][np.argsort(-scores[pool[list(chosen)]], kind="stable")]
        return Ranking(np.concatenate([kept, found.order[~np.isin(found.order, kept)]]), scores, len(kept))

    def _judge(self, matrix: Matrix, goal: Goal, found: Screening, pool: list[int]) -> Judge:
        if self.estimator is not None:
            return Refitted(self.estimator, self.scoring, matrix, goal, self._folds(goal))
        teams = {tuple(sorted((one, *others))) for one, others in found.partners.items()}
        within = [tuple(map(pool.index, team)) for team in sorted(teams) if set(team) <= set(pool)]
        return Additive(matrix, goal, self._folds(goal), within)

    def _folds(self, goal: Goal) -> list[Fold]:
        strata, rows = bands(goal.values) if goal.numeric else goal.values, len(goal.values)
        return shuffled_folds(
            strata, np.arange(rows), min(check_count("cv", self.cv, 2), rows), self._generator()
        )
