"""A small table with every kind of column, and gaps."""

from datetime import date, timedelta

import numpy as np
import polars as pl

from tests import duck


def messy(rows, seed, strange=False):
    """The table and a noisy amount. A `strange` one has unseen levels, and gaps in every column."""
    random = np.random.default_rng(seed)
    x, count, day = random.normal(size=rows), random.integers(0, 9, rows), random.integers(0, 400, rows)
    town, size, flag = (random.integers(0, levels + strange, rows) for levels in (14, 4, 2))
    amounts = x + count / 3 + town % 3 - size / 2 + flag - day / 300 + random.normal(size=rows) / 2
    table = pl.DataFrame(
        {
            "x": x,
            "count": count,
            "day": [date(2023, 1, 1) + timedelta(days=int(step)) for step in day],
            'the "town"': [f"O'{code}" for code in town],
            "size": np.array(["tiny", "small", "medium", "large", "odd"])[size],
            "flag": np.array(["no", "yes", "maybe"])[flag],
        }
    )
    holed = table.columns if strange else ["x", 'the "town"', "size"]
    gaps = [table[name].scatter(np.flatnonzero(random.random(rows) < 0.1), None) for name in holed]
    return table.with_columns(gaps), amounts


def by_sql(model, table):
    """The prediction of the first rule whose SQL each row meets."""
    cases = " ".join(f"WHEN {one.rule.to_sql()} THEN {at}" for at, one in enumerate(model.rules_))
    fired = duck.connect(table).sql(f"SELECT CASE {cases} END FROM t").fetchall()
    return [model.rules_.decisions[at].prediction for (at,) in fired]
