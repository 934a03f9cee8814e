"""Seeded points for the benchmarks of distances, clusters and outliers."""

import numpy as np
import polars as pl


def blobs(rows: int, columns: int, seed: int = 0) -> np.ndarray:
    """Sixteen unit Gaussian blobs with centres in [0, 100], and 5% uniform noise."""
    rng = np.random.default_rng(seed)
    points = rng.uniform(0, 100, (16, columns))[rng.integers(0, 16, rows)] + rng.normal(size=(rows, columns))
    noise = rng.random(rows) < 0.05
    points[noise] = rng.uniform(0, 100, (noise.sum(), columns))
    return points


def mixed_groups(rows: int, seed: int = 0) -> pl.DataFrame:
    """Six numeric and six nominal columns, in eight overlapping groups."""
    rng = np.random.default_rng(seed)
    groups = rng.integers(0, 8, rows)
    numbers = rng.normal(0, 2, (8, 6))[groups] + rng.normal(size=(rows, 6))
    usual = rng.integers(0, 5, (8, 6))[groups]
    codes = np.where(rng.random((rows, 6)) < 0.7, usual, rng.integers(0, 5, (rows, 6)))
    labels = np.array(["red", "green", "blue", "black", "white"])[codes]
    return pl.DataFrame(
        {f"n{i}": numbers[:, i] for i in range(6)} | {f"c{i}": labels[:, i] for i in range(6)}
    )
