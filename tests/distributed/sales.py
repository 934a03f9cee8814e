"""A dirty table that is sorted by region, so that no partition is like the whole."""

import numpy as np
import polars as pl

ROWS = 9000


def sales(rows=ROWS, seed=0):
    rng = np.random.default_rng(seed)
    region = np.sort(rng.choice(["east", "north", "south", "west"], rows)).astype(object)
    plan, age = rng.choice(["monthly", "yearly"], rows), rng.integers(18, 80, rows)
    spend = (rng.lognormal(3, 0.5, rows) * np.where(plan == "yearly", 1.6, 1)).round(4)
    chance = 0.1 + 0.35 * ((plan == "monthly") & (age <= 40)) + 0.2 * (region == "west")
    region[[-5, -40]], region[-9], age[[-7, -70, -700]], spend[-11] = "WEST", "isles", -999, 1e6
    frame = pl.DataFrame(
        {
            "customer_id": [f"c{row}" for row in range(rows)],
            "region": region.tolist(),
            "plan": plan,
            "age": age,
            "spend": spend,
            "left": np.where(rng.random(rows) < chance, "yes", "no"),
        }
    )
    gaps = {name: pl.Series(rng.random(rows) < 0.02) for name in ("spend", "left")}
    return frame.with_columns(
        pl.when(~gap | (pl.col("spend") > 1e5)).then(name).alias(name) for name, gap in gaps.items()
    )
