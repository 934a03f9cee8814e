"""Segments: clusters that are chosen, tested and described."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from assay._runtime.arrays import Floats, Ints
from assay._runtime.words import counted, printable
from assay.cluster import density, evaluation
from assay.cluster.labels import NOISE
from assay.cluster.projection import Projection
from assay.cluster.selection import Selection, select
from assay.data.prose import sources
from assay.discover.descriptions import Segment, describe
from assay.discover.meanings import with_main_axes
from assay.discover.methods import METHODS, Request
from assay.discover.usable import usable
from assay.distance.scaling import unordered
from assay.distance.search import Index
from assay.distance.space import Space
from assay.patterns.tabular.drivers import check_alpha
from assay.quality.profile import Profile
from assay.quality.set_aside import SetAside

_SILHOUETTE_ROWS = 5000


@dataclass(frozen=True, eq=False, repr=False)
class Segmentation:
    """`numbers` are the rows' clusters, from 1 for the largest, or -1 for noise. With none, all are 1.

    `model` is the estimator of a method that was asked for by name, and `target` a column to compare with.
    """

    profile: Profile
    set_aside: list[SetAside]
    selection: Selection
    numbers: Ints
    segments: list[Segment]
    model: Any = None
    target: str | None = None
    asked_count: int | None = None

    @property
    def discovered(self) -> bool:
        """Whether the clusters passed the tests."""
        return not self.selection.doubt

    @property
    def noise(self) -> int:
        """The rows in no cluster."""
        return int((self.numbers == NOISE).sum())

    @property
    def answer(self) -> str:
        """The answer in a sentence."""
        count, method, doubt = len(self.segments), METHODS[self.selection.method], self.selection.doubt
        if not count:
            return f"There are no clear segments: {doubt}."
        if doubt:
            return f"A division into {counted(count, 'group')} by {method}, not a discovery: {doubt}."
        return f"{counted(count, 'segment')} with real gaps between them, found by {method}."

    @property
    def overview(self) -> str:
        """What was clustered, and how well, in a few sentences."""
        columns = counted(len(sources(self.selection.space.columns)), "column")
        parts = [f"{counted(self.profile.rows, 'row')} compared on {columns}."]
        parts += [f"{counted(self.noise, 'row is', 'rows are')} in no cluster."] * bool(self.noise)
        parts += [
            f"{name[0].upper()}{name[1:].replace('_', ' ').replace('rand', 'Rand')} {value:.3g}."
            for name, value in self.measures.items()
        ]
        return " ".join([*parts, self.why_this_count]).strip()

    @property
    def why_this_count(self) -> str:
        """Why the search passed over the k with the best silhouette, if it did."""
        chosen = self.discovered and not (self.model or self.asked_count or self.selection.shapes)
        if not chosen or (best := self.selection.search.ranked[0]) == len(self.segments):
            return ""
        return f"The silhouette peaks at k = {best}, but groups with no gap between them count as one."

    @cached_property
    def silhouette(self) -> evaluation.Silhouette | None:
        """The silhouettes of up to 5,000 rows, if there are two clusters among them."""
        rows = np.sort(np.random.default_rng(0).permutation(self.profile.rows)[:_SILHOUETTE_ROWS])
        if len(set(self.numbers[rows].tolist()) - {NOISE}) < 2:
            return None
        return evaluation.Silhouette.of(
            self.selection.space.take(rows), self.numbers[rows], self.profile.n_jobs
        )

    @cached_property
    def measures(self) -> dict[str, float]:
        """The silhouette, DBSCAN's eps, and the agreement with the target, where there are such."""
        found = {} if self.silhouette is None else {"silhouette": float(self.silhouette)}
        if self.selection.method == "dbscan":
            found["eps"] = self.selection.shapes.eps if self.selection.shapes else self.model.eps_
        if self.target and self.segments:
            classes = self.profile.matrix[self.target]
            known = ~np.isnan(classes)
            for measure in (evaluation.purity, evaluation.entropy, evaluation.adjusted_rand):
                found[measure.__name__] = measure(classes[known], self.numbers[known])
        return found

    @cached_property
    def projection(self) -> Projection:
        """Some rows on a plane."""
        return Projection.of(self.selection.space)

    @cached_property
    def k_distances(self) -> Floats:
        """The k-distance curve, for DBSCAN's `min_samples` or else for 5."""
        if shapes := self.selection.shapes:
            return density.k_distances(shapes.index, shapes.min_samples)
        return density.k_distances(Index.of(self.selection.space), getattr(self.model, "min_samples", 5))

    def __repr__(self) -> str:
        return "\n".join([printable(self.answer), *map(repr, self.segments)])

    def to_polars(self) -> pl.DataFrame:
        """One row for each cluster."""
        return pl.DataFrame([segment.to_dict() for segment in self.segments])

    def to_dict(self) -> dict[str, Any]:
        """What `assay cluster --json` prints."""
        curve = self.selection.curve
        return {
            "answer": self.answer,
            "rows": self.profile.rows,
            "columns": [column.name for column in sources(self.selection.space.columns)],
            "set_aside": [vars(aside) for aside in self.set_aside],
            "method": self.selection.method,
            "k": len(self.segments),
            "discovered": self.discovered,
            "p_adjusted": self.selection.p_value if self.discovered else None,
            "noise": self.noise,
            **self.measures,
            "clusters": [segment.to_dict() for segment in self.segments],
            "k_curve": [
                {"k": count, "silhouette": score, "cost": cost} for count, (score, cost) in curve.items()
            ],
        }


def find_segments(
    profile: Profile,
    request: Request,
    *,
    target: str | None = None,
    ignore: Iterable[str] = (),
    keep: Iterable[str] = (),
    alpha: float = 0.05,
) -> Segmentation:
    """Cluster a table as requested. With nothing requested, only clusters that pass the tests are given."""
    check_alpha(alpha)
    target = target and profile.table.name_of(target)
    written, aside = usable(profile, [*ignore, *([target] if target else [])], keep, copies=False)
    matrix = with_main_axes(written)
    generator = np.random.default_rng(request.seed)
    selection, model = select(matrix, request.count, profile.records, alpha, generator, profile.n_jobs), None
    if request.named:
        model = request.estimator(request.count or selection.count, profile.n_jobs).fit(matrix)
        selection = _as_fitted(selection, request.chosen, model)
        if (
            request.metric == "euclidean"
            and not unordered(matrix).any()
            and not np.isnan(matrix.values).any()
        ):
            selection = replace(selection, space=Space.of(matrix, "euclidean"))
    wanted = request.named or request.count or not selection.doubt
    numbers = _by_size(selection.labels) if wanted else np.ones(profile.rows, np.int64)
    segments = describe(profile, written, numbers) if wanted and numbers.max() > 0 else []
    return Segmentation(profile, aside, selection, numbers, segments, model, target, request.count)


def _as_fitted(tested: Selection, method: str, model: Any) -> Selection:
    """A named method's clusters. They are a discovery if they agree with those that passed the tests."""
    doubt = tested.doubt
    if model.labels_.max() == NOISE:
        doubt = "every row is noise at this eps and minimum number of rows"
    elif not doubt and not tested.supports(model.labels_):
        doubt = "the table has segments, but these groups do not follow them"
    space = tested.space if method in ("kmeans", "kprototypes") else model.space_
    return replace(tested, method=method, space=space, labels=model.labels_, doubt=doubt, shapes=None)


def _by_size(labels: Ints) -> Ints:
    sizes = np.bincount(labels + 1)[1:]
    return np.append(np.argsort(np.argsort(-sizes, kind="stable")) + 1, NOISE)[labels]
