"""The distances by name, with their options."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real

from assay._runtime.errors import AssayError
from assay._runtime.parameters import check_choice

# Whether each obeys the triangle inequality on every input. With gaps, Gower's and matching do not.
_TRIANGLE = {
    "auto": False,
    "gower": False,
    "euclidean": True,
    "manhattan": True,
    "chebyshev": True,
    "minkowski": True,
    "sqeuclidean": False,
    "mahalanobis": True,
    "cosine": False,
    "pearson": False,
    "matching": False,
    "jaccard": True,
    "hamming": True,
    "levenshtein": True,
    "precomputed": False,
}
_ALIASES = {
    "cityblock": "manhattan",
    "l1": "manhattan",
    "l2": "euclidean",
    "supremum": "chebyshev",
    "squared_euclidean": "sqeuclidean",
    "correlation": "pearson",
    "smc": "matching",
    "simple_matching": "matching",
    "edit": "levenshtein",
}
NAMES = tuple(_TRIANGLE)


@dataclass(frozen=True)
class Metric:
    """A distance with its options. Wherever `metric` is taken, a bare name will do.

    `p` is Minkowski's order. `weights` (by column name, or one for each column) and `asymmetric` (the
    yes-or-no columns in which a shared no is no likeness) are Gower's. `covariance` is Mahalanobis's,
    and is estimated from the rows if it is not given.
    """

    name: str
    p: float = 2.0
    weights: Mapping[str, float] | Sequence[float] | None = None
    asymmetric: Sequence[str | int] = ()
    covariance: Sequence[Sequence[float]] | None = None

    def __post_init__(self) -> None:
        spelled = str(self.name).lower().replace("-", "_").replace(" ", "_")
        name = check_choice("metric", _ALIASES.get(spelled, spelled), NAMES)
        object.__setattr__(self, "name", name)
        if not isinstance(self.p, Real) or not self.p > 0:
            raise AssayError(f"Minkowski's p must be above 0, not {self.p!r}.")
        for option, given, owner in (
            ("p", self.p != 2, "minkowski"),
            ("weights", self.weights is not None, "gower"),
            ("asymmetric", len(self.asymmetric), "gower"),
            ("covariance", self.covariance is not None, "mahalanobis"),
        ):
            if given and name != owner:
                raise AssayError(f'{option} belongs to the metric "{owner}", not to "{name}".')

    @classmethod
    def of(cls, metric: "str | Metric") -> "Metric":
        """The metric that a name stands for."""
        return metric if isinstance(metric, Metric) else cls(metric)

    @property
    def is_metric(self) -> bool:
        """Whether the triangle inequality holds on every input."""
        return _TRIANGLE[self.name] and self.p >= 1
