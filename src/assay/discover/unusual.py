"""Unusual rows: ranked, each with the cell to look at."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from assay import outliers
from assay._runtime.arrays import Floats, Mask
from assay._runtime.errors import AssayError
from assay._runtime.parameters import check_choice, check_count
from assay._runtime.words import counted, percent, printable
from assay.discover.usable import usable
from assay.outliers.reasons import Reason, Reasons, explain
from assay.quality.profile import Profile
from assay.quality.set_aside import SetAside

METHODS = {
    "auto": outliers.Outliers,
    "lof": outliers.LOF,
    "knn": outliers.KNNDistance,
    "cluster": outliers.ClusterDistance,
    "forest": outliers.IsolationForest,
    "zscore": outliers.ZScore,
    "iqr": outliers.IQR,
}


@dataclass(frozen=True, eq=False, repr=False)
class Unusual:
    """Every row's score, and the `reasons` of the flagged rows and of the `top` ones, strangest first."""

    profile: Profile
    set_aside: list[SetAside]
    method: str
    scores: Floats
    threshold: float
    reasons: Reasons
    top: int | None = None

    @property
    def flagged(self) -> Mask:
        """Which rows are past the cut-off."""
        return self.scores > self.threshold

    @property
    def answer(self) -> str:
        """The answer in a sentence."""
        count, rows = int(self.flagged.sum()), self.profile.rows
        if not count:
            return f"No unusual rows: none of the {rows:,} is past the cut-off."
        return f"{counted(count, 'unusual row')} among {rows:,} ({percent(count / rows)})."

    def records(self, most: int | None = None) -> list[dict[str, Any]]:
        """The listed rows, by their numbers in the source."""
        return [self._record(reason) for reason in self.reasons[:most]]

    def _record(self, reason: Reason) -> dict[str, Any]:
        score = float(self.scores[reason.position])
        return {
            "row": int(self.profile.table.row_numbers[reason.position]),
            "score": score,
            "flagged": score > self.threshold,
            "columns": reason.columns,
            "value": reason.value,
            "expected": reason.expected,
            "text": reason.text,
        }

    def __repr__(self) -> str:
        return "\n".join(
            [self.answer, *(printable(f"row {one['row']}: {one['text']}") for one in self.records(10))]
        )

    def to_polars(self) -> pl.DataFrame:
        """For each row of the table: its score, whether it is flagged, and its reason if it is listed."""
        texts = pl.Series([None] * self.profile.rows, dtype=pl.String)
        if self.reasons:
            texts.scatter(
                [reason.position for reason in self.reasons], [reason.text for reason in self.reasons]
            )
        return pl.DataFrame({"outlier_score": self.scores, "unusual": self.flagged, "reason": texts})

    def to_dict(self) -> dict[str, Any]:
        """What `assay outliers --json` prints."""
        return {
            "answer": self.answer,
            "rows": self.profile.rows,
            "set_aside": [vars(aside) for aside in self.set_aside],
            "method": self.method,
            "threshold": self.threshold,
            "flagged": int(self.flagged.sum()),
            "unusual": self.records(self.top),
        }


def find_unusual(
    profile: Profile,
    method: str = "auto",
    *,
    top: int | None = None,
    ignore: Iterable[str] = (),
    keep: Iterable[str] = (),
    seed: int = 0,
    **options: Any,
) -> Unusual:
    """Score every row, and explain the flagged ones and the `top`. `options` go to the estimator."""
    name = check_choice("method", method.lower().replace("-", ""), METHODS)
    model = METHODS[name]()
    known = model.get_params()
    if unknown := [option for option in options if option not in known]:
        raise AssayError(f'--{unknown[0].removeprefix("n_")} does not apply to the method "{name}".')
    shared = {"random_state": check_count("the seed", seed, 0), "n_jobs": profile.n_jobs}
    model.set_params(**options, **{option: value for option, value in shared.items() if option in known})
    # A cell that contradicts its own restatement is just what to look for.
    matrix, aside = usable(profile, ignore, keep, copies=True)
    model.fit(matrix)
    listed = np.argsort(-model.scores_, kind="stable")[: max(top or 0, model.flagged_.sum())]
    numbers_only = name in ("zscore", "iqr")
    blamed = model.cell_scores(matrix.take(listed)).argmax(axis=1) if numbers_only else None
    reasons = explain(matrix, listed, getattr(model, "checks_", None), blamed)
    return Unusual(profile, aside, name, model.scores_, model.threshold_, reasons, top)
