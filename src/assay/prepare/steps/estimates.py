"""Estimates of a gap from the rest of its row: by nearest rows, or by chained regressions."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from assay._runtime.arrays import Floats, Ints, Mask
from assay.data import Column, Matrix, Schema
from assay.data.parsing import DTYPES

_MOST_ROWS = 20_000
_MOST_INDICATORS, _MOST_PREDICTORS = 30, 40
_ROUNDS, _RIDGE, _BLOCK = 10, 1e-6, 50_000


@dataclass(frozen=True, eq=False)
class Donors:
    """k-NN imputation (Troyanskaya et al., 2001) under Gower's distance. `values` are the fitted rows."""

    schema: Schema
    values: Floats
    count: int

    @classmethod
    def of(cls, schema: Schema, frame: pl.DataFrame, count: int) -> "Donors":
        """Remember the rows, or a sample of 20,000."""
        return cls(schema, schema.encode(_some_rows(frame)).values, int(count))

    def check_stored(self) -> None:
        """Raise unless there is a row of values for each column."""
        if (
            self.values.dtype != np.float64
            or self.values.ndim != 2
            or len(self.values) != len(self.schema)
            or self.count < 1
        ):
            raise ValueError("the donors do not match their columns")

    def estimates(self, frame: pl.DataFrame, names: list[str]) -> dict[str, pl.Series]:
        """For each named column with gaps, the mean or the vote of the nearest rows that have a value."""
        from assay.distance.search import Index
        from assay.distance.space import Space

        matrix, found = _encoded(self.schema, frame), {}
        space = Space.of(Matrix(self.schema.columns, np.ascontiguousarray(self.values)), "gower")
        comparable = ~np.isnan(matrix.values).all(axis=0)
        for name in names:
            at = matrix.positions[name]
            asked = np.flatnonzero(np.isnan(matrix.values[at]) & comparable)
            donors = np.flatnonzero(~np.isnan(self.values[at]))
            if len(asked) and len(donors):
                index = Index.of(space.take(donors))
                _, nearest = index.nearest(min(self.count, len(donors)), space.place(matrix.take(asked)))
                given, column = self.values[at][donors[nearest]], matrix.columns[at]
                estimates = _votes(given) if column.categorical else given.mean(axis=1)
                found[name] = _decoded(column, estimates, asked, frame.height)
        return found


@dataclass(frozen=True, eq=False)
class Equations:
    """Chained linear regressions (Buck, 1960), each column on the others, without added noise.

    A number is one standardised feature, and a label is an indicator for each common level. Feature i comes
    from column `sources[i]` and marks `levels[i]`, which is NaN for a number. It is estimated as
    `intercepts[i]` plus `weights[i]` times the features `predictors[i]`, kept within `bounds[i]`.
    """

    schema: Schema
    sources: Ints
    levels: Floats
    means: Floats
    deviations: Floats
    bounds: Floats
    predictors: Ints
    weights: Floats
    intercepts: Floats

    @classmethod
    def of(cls, schema: Schema, frame: pl.DataFrame) -> "Equations":
        """Fit on the rows, or a sample of 20,000: regress and fill in turn, starting from the means."""
        from assay.distance.scaling import moments

        matrix = schema.encode(_some_rows(frame))
        sources, levels = _features(matrix)
        raw = _spread_out(matrix.values, sources, levels)
        means, deviations = moments(raw)
        deviations[deviations == 0] = 1
        features = (raw - means[:, None]) / deviations[:, None]
        gaps, features = np.isnan(features), np.nan_to_num(features)
        bounds = np.column_stack([features.min(axis=1), features.max(axis=1)])
        predictors = _most_related(features, sources)
        weights, intercepts = np.zeros(predictors.shape), np.zeros(len(sources))
        model = cls(schema, sources, levels, means, deviations, bounds, predictors, weights, intercepts)
        for _ in range(_ROUNDS):
            model._regress(features, gaps, np.flatnonzero(gaps.any(axis=1)))
        model._regress(features, gaps, np.arange(len(sources)))
        return model

    def estimates(self, frame: pl.DataFrame, names: list[str]) -> dict[str, pl.Series]:
        """For each named column with gaps, the values at which the equations settle."""
        matrix = _encoded(self.schema, frame)
        gappy = np.flatnonzero(np.isnan(matrix.values).any(axis=0))
        blocks = [gappy[start : start + _BLOCK] for start in range(0, len(gappy), _BLOCK)]
        if not blocks:
            return {}
        settled = np.hstack([self._settled(matrix.values[:, block]) for block in blocks])
        return {
            column.name: _decoded(column, settled[at], gappy, frame.height)
            for at, column in enumerate(matrix.columns)
            if column.name in names and np.isnan(matrix.values[at]).any()
        }

    def _regress(self, features: Floats, gaps: Mask, wanted: Ints) -> None:
        for feature in wanted:
            known = ~gaps[feature]
            if known.any():
                used, target = features[self.predictors[feature]][:, known], features[feature, known]
                self.weights[feature], self.intercepts[feature] = _ridge(used, target, self._foreign(feature))
            self._fill(features, feature, np.flatnonzero(gaps[feature]))

    def _foreign(self, feature: int) -> Mask:
        """Which of a feature's predictors come from other columns."""
        return np.asarray(self.sources[self.predictors[feature]] != self.sources[feature])

    def _fill(self, features: Floats, feature: int, rows: Ints) -> None:
        # Term by term, so that a row's estimate is the same to the last digit in any batch.
        estimates = np.full(len(rows), self.intercepts[feature])
        for predictor, weight in zip(self.predictors[feature], self.weights[feature], strict=True):
            estimates += weight * features[predictor, rows]
        features[feature, rows] = estimates.clip(*self.bounds[feature])

    def _settled(self, values: Floats) -> Floats:
        means, deviations = self.means[:, None], self.deviations[:, None]
        features = (_spread_out(values, self.sources, self.levels) - means) / deviations
        gaps = {at: np.flatnonzero(row) for at, row in enumerate(np.isnan(features)) if row.any()}
        features = np.nan_to_num(features)
        for _ in range(_ROUNDS):
            for feature, rows in gaps.items():
                self._fill(features, feature, rows)
        features, settled = features * deviations + means, np.full(values.shape, np.nan)
        for source in np.unique(self.sources):
            own, levels = features[self.sources == source], self.levels[self.sources == source]
            settled[source] = own[0] if np.isnan(levels[0]) else levels[own.argmax(axis=0)]
        return settled


def _ridge(used: Floats, target: Floats, allowed: Mask) -> tuple[Floats, float]:
    """Weights and an intercept. The fewer the rows and the worse the fit, the more the weights shrink."""
    means = used.mean(axis=1)
    centred, aim = (used - means[:, None]) * allowed[:, None], target - target.mean()
    gram, products, identity = centred @ centred.T, centred @ aim, np.eye(len(used))
    rough = np.linalg.solve(gram + _RIDGE * len(aim) * identity, products)
    spare = len(aim) - allowed.sum() - 1
    noise = max(aim @ aim - rough @ products, 0) / spare if spare > 0 else 1.0
    weights = np.linalg.solve(gram + (_RIDGE * len(aim) + noise * allowed.sum()) * identity, products)
    return weights, float(target.mean() - weights @ means)


def _features(matrix: Matrix) -> tuple[Ints, Floats]:
    levels = [
        np.argsort(-np.bincount(codes[codes >= 0].astype(np.int64)), kind="stable")[:_MOST_INDICATORS]
        if column.categorical
        else np.array([np.nan])
        for column, codes in zip(matrix.columns, matrix.values, strict=True)
    ]
    return np.repeat(np.arange(len(levels)), list(map(len, levels))), np.concatenate(levels).astype(
        np.float64
    )


def _spread_out(values: Floats, sources: Ints, levels: Floats) -> Floats:
    features, marks = values[sources], ~np.isnan(levels)
    features[marks] = np.where(np.isnan(features[marks]), np.nan, features[marks] == levels[marks, None])
    return features


def _most_related(features: Floats, sources: Ints) -> Ints:
    """For each feature, the 40 of other columns that go with it most."""
    strengths = np.where(sources == sources[:, None], -1, np.abs(features @ features.T))
    return np.argsort(-strengths, axis=1, kind="stable")[:, :_MOST_PREDICTORS]


def _votes(codes: Floats) -> Floats:
    """The commonest code in each row; of several, the first."""
    tallies = np.array([(codes == codes[:, [at]]).sum(axis=1) for at in range(codes.shape[1])])
    return np.asarray(codes[np.arange(len(codes)), tallies.argmax(axis=0)])


def _some_rows(frame: pl.DataFrame) -> pl.DataFrame:
    if frame.height <= _MOST_ROWS:
        return frame
    return frame[np.sort(np.random.default_rng(0).choice(frame.height, _MOST_ROWS, replace=False))]


def _encoded(schema: Schema, frame: pl.DataFrame) -> Matrix:
    return schema.encode(schema.parse(frame))


def _decoded(column: Column, estimates: Floats, rows: Ints, height: int) -> pl.Series:
    """The values of encoded `estimates` in their `rows`, and gaps elsewhere."""
    codes = np.full(height, np.nan)
    codes[rows] = estimates
    values = pl.Series(codes, nan_to_null=True)
    if column.categorical:
        return pl.Series(list(column.levels)).gather(values.cast(pl.Int64))
    dtype = DTYPES[column.parsing.storage]
    return values.round().cast(pl.Int64).cast(dtype) if dtype.is_temporal() else values
