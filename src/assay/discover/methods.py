"""The clustering that a user asks for, and the estimator that it means."""

from dataclasses import dataclass
from typing import Any

from assay._runtime.errors import AssayError
from assay._runtime.parameters import check_choice, check_count
from assay.distance.metrics import Metric

METHODS = {
    "kmeans": "K-means",
    "kprototypes": "K-prototypes",
    "kmedoids": "K-medoids",
    "dbscan": "DBSCAN",
    "single": "single linkage",
    "complete": "complete linkage",
    "average": "average linkage",
    "ward": "Ward's linkage",
    "diana": "DIANA",
}
_LINKAGES = ("single", "complete", "average", "ward")
_ALIASES = {"agglomerative": "ward", "hierarchical": "ward", "pam": "kmedoids"}


@dataclass(frozen=True)
class Request:
    """The options of `assay cluster`. Any that belongs to one method implies it."""

    method: str = "auto"
    count: int | None = None
    metric: str = "auto"
    eps: float | None = None
    min_samples: int | None = None
    height: float | None = None
    micro_clusters: int | None = None
    refine: bool = False
    seed: int = 0

    def __post_init__(self) -> None:
        check_count("the seed", self.seed, 0)
        for option, given, methods in (
            ("--eps", self.eps is not None, ["dbscan"]),
            ("--min-samples", self.min_samples is not None, ["dbscan"]),
            ("--height", self.height is not None, [*_LINKAGES, "diana"]),
            ("--refine", self.refine, [*_LINKAGES, "diana"]),
            ("--micro-clusters", self.micro_clusters is not None, _LINKAGES),
            ("-k", self.count is not None, set(METHODS) - {"dbscan"} | {"auto"}),
        ):
            if given and self.chosen not in methods:
                raise AssayError(f"{option} does not apply to {METHODS[self.chosen]}.")
        if self.count is not None and self.height is not None:
            raise AssayError("give -k or --height, not both.")

    @property
    def chosen(self) -> str:
        """The method, as named or implied, or "auto"."""
        spelled = self.method.lower().replace("-", "")
        if spelled != "auto":
            return check_choice("method", _ALIASES.get(spelled, spelled), METHODS)
        if self.eps is not None or self.min_samples is not None:
            return "dbscan"
        if self.height is not None or self.micro_clusters is not None or self.refine:
            return "ward"
        return "auto" if Metric(self.metric).name == "auto" else "kmedoids"

    @property
    def named(self) -> bool:
        """Whether the user, and not the search, picks the method."""
        return self.chosen != "auto"

    def estimator(self, count: int, n_jobs: int | None) -> Any:
        """The estimator of the named method, for `count` clusters."""
        from assay import cluster

        if self.chosen == "dbscan":
            min_samples = 5 if self.min_samples is None else self.min_samples
            return cluster.DBSCAN(self.eps, min_samples, metric=self.metric, n_jobs=n_jobs)
        if self.chosen == "kmeans":
            return cluster.KMeans(count, metric=self.metric, random_state=self.seed)
        if self.chosen in ("kprototypes", "kmedoids"):
            kind = cluster.KMedoids if self.chosen == "kmedoids" else cluster.KPrototypes
            return kind(count, metric=self.metric, random_state=self.seed, n_jobs=n_jobs)
        cut: dict[str, Any] = {
            "metric": self.metric,
            "distance_threshold": self.height,
            "refine": self.refine,
        }
        if self.chosen == "diana":
            return cluster.Diana(count, **cut)
        return cluster.Agglomerative(
            count, self.chosen, micro_clusters=self.micro_clusters, random_state=self.seed, **cut
        )
