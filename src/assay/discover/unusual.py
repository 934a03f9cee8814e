"""Unusual rows: ranked, each with the cell to look at."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from assay import outliers
from assay._runtime.arrays import Floats, Ints, Mask
from assay._runtime.errors import AssayError
from assay._runtime.parameters import check_choice, check_count
from assay._runtime.recall import remember
from assay._runtime.words import counted, percent, printable
from assay.data import Matrix
from assay.data.prose import Prose
from assay.discover.meanings import OddText, oddness, texts_of, with_all_axes
from assay.discover.usable import part_of, usable_columns
from assay.outliers.fences import check_share, share_fence
from assay.outliers.reasons import Reason, Reasons, explain
from assay.outliers.strangeness import Strangeness, fitted_rows
from assay.quality.profile import Profile
from assay.quality.set_aside import SetAside

# The estimators by name: the default needs none, and so does not load scikit-learn.
METHODS = {
    "auto": "Outliers",
    "lof": "LOF",
    "knn": "KNNDistance",
    "cluster": "ClusterDistance",
    "forest": "IsolationForest",
    "zscore": "ZScore",
    "iqr": "IQR",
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
    share: float | None = None

    @property
    def flagged(self) -> Mask:
        """Which rows are past the cut-off."""
        return self.scores > self.threshold

    @property
    def answer(self) -> str:
        """The answer in a sentence."""
        count, rows = int(self.flagged.sum()), self.profile.rows
        if self.share and not count:
            return f"No unusual rows: all {rows:,} have the same score, so no share of them can be flagged."
        if not count:
            return f"No unusual rows: none of the {rows:,} is past the cut-off."
        found = f"{counted(count, 'unusual row')} among {rows:,} ({percent(count / rows)})."
        if self.share and abs(count - self.share * rows) > max(1, self.share * rows / 20):
            return f"{found} Rows with equal scores go together, so {percent(self.share)} cannot be flagged."
        return found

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
    most: int | None = None,
    ignore: Iterable[str] = (),
    keep: Iterable[str] = (),
    seed: int = 0,
    **options: Any,
) -> Unusual:
    """Score every row, and explain the flagged ones and the `top`, but no more than `most`.

    `options` go to the estimator.
    """
    name = check_choice("method", method.lower().replace("-", ""), METHODS)
    share, seed = check_share(options.pop("contamination", "auto")), check_count("the seed", seed, 0)
    model = _estimator(name, options, {"random_state": seed, "n_jobs": profile.n_jobs})
    # A cell that contradicts its own restatement is just what to look for.
    kept, aside = usable_columns(profile, ignore, keep, copies=True)
    # The same draws as `Outliers(random_state=seed)` makes.
    generator, whole = (
        np.random.default_rng(np.random.RandomState(seed % 2**32).randint(2**31)),
        profile.matrix,
    )
    texts = texts_of(part_of(whole, kept, np.arange(0)))
    if texts and name in ("zscore", "iqr"):
        raise AssayError(f'the method "{name}" looks at one number at a time, so it cannot take --embed.')
    plain = [position for position in kept if not isinstance(whole.columns[position], Prose)]
    scores, threshold, explained = _of_columns(profile, plain, name, None if texts else model, generator)
    odd = np.array([scores, *(oddness(one, whole[one.name], generator) for one in texts)])
    if texts and model is not None:
        scores, threshold = model.fit(with_all_axes(part_of(whole, kept))).scores_, model.threshold_
    elif texts:
        scores = odd.max(axis=0)
    threshold = threshold if share is None else share_fence(scores, share)
    listed = _highest(scores, max(top or 0, int((scores > threshold).sum())))[:most]
    reasons = _reasons(whole, listed, texts, odd[:, listed].argmax(axis=0) - 1, explained)
    found = Unusual(profile, aside, name, scores, threshold, reasons, top, share)
    remember(found, model)
    return found


def _of_columns(
    profile: Profile, kept: list[int], name: str, model: Any, generator: np.random.Generator
) -> tuple[Floats, float, Callable[[Ints], Reasons]]:
    """The scores by some columns, their cut-off, and what gives the reasons of any rows."""
    whole = profile.matrix
    if not kept:
        return np.full(whole.rows, -1.0), 1.0, lambda _: Reasons()
    typical, checks = part_of(whole, kept, fitted_rows(whole.rows, len(kept), generator)), None
    if model is None:
        default = Strangeness.of(typical, whole.rows, generator, profile.n_jobs)
        scores = default.scores(lambda rows: whole.values[kept, rows], whole.rows, profile.n_jobs)
        threshold, typical, checks = 1.0, default.remoteness.rows, default.checks
    else:
        scores, threshold = model.fit(part_of(whole, kept)).scores_, model.threshold_

    def explained(listed: Ints) -> Reasons:
        rows = part_of(whole, kept, listed)
        blamed = model.cell_scores(rows).argmax(axis=1) if name in ("zscore", "iqr") else None
        return explain(rows, listed, typical, checks, blamed)

    return scores, threshold, explained


def _reasons(
    whole: Matrix, listed: Ints, texts: list[Prose], blamed: Ints, explained: Callable[[Ints], Reasons]
) -> Reasons:
    """Each listed row's reason: its `blamed` text, or for -1 a cell of the other columns."""
    cells = iter(explained(listed[blamed < 0]))
    return Reasons(
        next(cells) if at < 0 else OddText.of(texts[at], row, whole[texts[at].name][row])
        for row, at in zip(listed.tolist(), blamed.tolist(), strict=True)
    )


def _estimator(name: str, options: dict[str, Any], shared: dict[str, Any]) -> Any:
    """The estimator of a method, with `options` and what it takes of `shared`; None for the default."""
    model = None if name == "auto" else getattr(outliers, METHODS[name])()
    known = model.get_params() if model else {}
    if unknown := [option for option in options if option not in known]:
        raise AssayError(f'--{unknown[0].removeprefix("n_")} does not apply to the method "{name}".')
    return model and model.set_params(**options, **{key: shared[key] for key in shared if key in known})


def _highest(scores: Floats, count: int) -> Ints:
    """The positions of the `count` highest scores, highest first and then in row order."""
    rank = len(scores) - min(max(count, 1), len(scores))
    rows = np.flatnonzero(scores >= np.partition(scores, rank)[rank])
    return rows[np.argsort(-scores[rows], kind="stable")[:count]]
