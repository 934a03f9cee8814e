"""Writes customers.csv: a synthetic table of subscribers, dirty on purpose. No row is a real person.

Planted truths, on a base churn rate of 8%:
- a monthly contract adds 14 points;
- four or more support calls add 25 points;
- the basic plan adds 35 points, but only in the first six months;
- customers over 60 mostly pay by invoice.
Region, signup date and newsletter have no effect.

Planted dirt: a title above the header, an id, a constant, a copy of the fee in cents, a leak
(cancel_reason), currency signs, -999 for an unknown age, regions in mixed case, unreadable cells
and rows with no outcome.
"""

import sys
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import polars as pl

ROWS = 3000


def clean_table(rng: np.random.Generator) -> dict[str, np.ndarray]:
    age = rng.integers(18, 81, ROWS)
    months = np.ceil(rng.exponential(20, ROWS)).clip(1, 96).astype(int)
    calls = rng.poisson(2, ROWS)
    plan = rng.choice(["basic", "plus", "premium"], ROWS, p=[0.45, 0.35, 0.2])
    contract = rng.choice(["monthly", "yearly"], ROWS, p=[0.55, 0.45])
    fee = (np.select([plan == "basic", plan == "plus"], [24, 36], 52) + rng.normal(0, 6, ROWS)).round(2)
    by_invoice = rng.random(ROWS) < np.where(age > 60, 0.7, 0.15)
    chance = (
        0.08
        + 0.14 * (contract == "monthly")
        + 0.25 * (calls >= 4)
        + 0.35 * ((plan == "basic") & (months <= 6))
    )
    churned = rng.random(ROWS) < chance
    return {
        "customer_id": np.array([f"C{number:05}" for number in rng.permutation(ROWS) + 1]),
        "signup": np.array(
            [
                (date(2019, 1, 1) + timedelta(int(days))).strftime("%d/%m/%Y")
                for days in rng.integers(0, 1800, ROWS)
            ]
        ),
        "age": age,
        "region": rng.choice(["North", "South", "East", "West"], ROWS),
        "plan": plan,
        "contract": contract,
        "months_active": months,
        "support_calls": calls,
        "monthly_fee": np.array([f"${amount:.2f}" for amount in fee]),
        "fee_cents": (fee * 100).round().astype(int),
        "payment": np.where(by_invoice, "invoice", rng.choice(["card", "direct debit"], ROWS)),
        "newsletter": rng.choice(["yes", "no"], ROWS),
        "currency": np.full(ROWS, "USD"),
        "cancel_reason": np.where(churned, rng.choice(["price", "service", "moved"], ROWS), ""),
        "churned": np.where(churned, "yes", "no"),
    }


def dirty_table(rng: np.random.Generator) -> pl.DataFrame:
    cells = {name: values.astype(str).astype(object) for name, values in clean_table(rng).items()}
    for name, count, spoil in [
        ("age", 90, lambda _: "-999"),
        ("region", 120, str.upper),
        ("region", 60, lambda cell: f" {cell.lower()}"),
        ("support_calls", 3, lambda _: "see notes"),
        ("newsletter", 150, lambda _: "N/A"),
        ("churned", 12, lambda _: ""),
    ]:
        for row in rng.choice(ROWS, count, replace=False):
            cells[name][row] = spoil(cells[name][row])
    return pl.DataFrame({name: [cell or None for cell in values] for name, values in cells.items()})


if __name__ == "__main__":
    path = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).with_name("customers.csv")
    title = "Synthetic subscribers (made by make_customers.py; no real people)\n\n"
    path.write_bytes((title + dirty_table(np.random.default_rng(0)).write_csv()).encode())
