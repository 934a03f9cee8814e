"""All that naive Bayes learns from some rows. The sums of two parts of a table add up to those of both."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from assay._runtime.arrays import Floats
from assay._runtime.blocks import run_blocks
from assay.data import Matrix
from assay.predict.bayes.choice import Summariser
from assay.predict.bayes.likelihoods import Counts, Labelled, Moments


@dataclass(frozen=True, eq=False)
class Sums:
    """The weight of each class, and a summary of each column."""

    classes: Floats
    likelihoods: list[Counts | Moments]

    @classmethod
    def of(
        cls, summarisers: Sequence[Summariser], matrix: Matrix, rows: Labelled, n_jobs: int | None
    ) -> "Sums":
        """The sums of one part, in linear time."""
        return cls(
            np.asarray(np.bincount(rows.labels, rows.weights, rows.classes), np.float64),
            run_blocks(
                lambda at: summarisers[at](matrix.values[at], rows), range(len(summarisers)), n_jobs=n_jobs
            ),
        )

    def __add__(self, other: "Sums") -> "Sums":
        pairs = zip(self.likelihoods, other.likelihoods, strict=True)
        return Sums(self.classes + other.classes, [mine + theirs for mine, theirs in pairs])  # type: ignore[operator]
