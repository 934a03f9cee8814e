"""A seeded table with a planted driver, trend, pair of segments and wrong cell."""

import numpy as np
import polars as pl


def shop(seed=0, rows=3000, effect=0.25, first_day="2023-01-01"):
    rng = np.random.default_rng(seed)
    trade, days = rng.random(rows) < 0.3, rng.integers(0, 730, rows)
    carrier = rng.choice(["Ace", "Bolt", "Crow"], rows)
    weight = rng.normal(np.where(trade, 60, 20), 4).round(1)
    weight[41] *= 100
    chance = 0.05 + effect * (carrier == "Bolt") + 0.25 * days / 730
    return pl.DataFrame(
        {
            "order_id": [f"ORD-{seed}-{row:05}" for row in range(rows)],
            "ordered": np.datetime64(first_day) + days,
            "carrier": carrier,
            "weight": weight,
            "price": rng.normal(np.where(trade, 400, 150), 25).round(2),
            "colour": rng.choice(["red", "green", "blue"], rows),
            "late": np.where(rng.random(rows) < chance, "yes", "no"),
        }
    )
