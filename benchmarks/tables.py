"""Seeded tables of any size for the benchmarks."""

from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.timing import WORK


def mixed_table(rows: int, seed: int = 0) -> pl.DataFrame:
    """An id, ten numeric columns, eight categorical ones and an outcome that depends on three."""
    rng = np.random.default_rng(seed)
    columns = {"id": np.arange(rows), "age": rng.integers(18, 90, rows)}
    for index in range(5):
        columns[f"measure_{index}"] = rng.normal(50 * index, 10, rows).round(3)
    for index in range(4):
        columns[f"amount_{index}"] = rng.lognormal(3 + index, 0.8, rows).round(2)
    columns["measure_1"] = (columns["measure_1"] + columns["measure_0"]).round(3)
    for index, levels in enumerate([2, 2, 3, 4, 6, 10, 20, 50]):
        shares = 1 / np.arange(1, levels + 1)
        names = np.array([f"level {level}" for level in range(levels)])
        columns[f"group_{index}"] = rng.choice(names, rows, p=shares / shares.sum())
    young_in_group = (columns["age"] <= 40) & (columns["group_2"] == "level 1")
    chance = 0.12 + 0.25 * young_in_group + 0.1 * (columns["amount_0"] > 50)
    columns["outcome"] = np.where(rng.random(rows) < chance, "yes", "no")
    gaps = {name: pl.Series(rng.random(rows) < 0.03) for name in ("measure_2", "amount_1", "group_4")}
    return pl.DataFrame(columns).with_columns(
        pl.when(~gap).then(name).alias(name) for name, gap in gaps.items()
    )


def mixed_csv(rows: int) -> Path:
    path = WORK / f"mixed-{rows}.csv"
    mixed_table(rows).write_csv(path)
    return path
