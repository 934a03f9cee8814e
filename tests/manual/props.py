"""The files and variables that the manual's examples take for granted."""

import gzip
import shutil
from datetime import date, datetime, timedelta

import numpy as np
import polars as pl

import assay
from tests.manual.pages import ROOT

ROWS = 300
PUBLIC = {
    "titanic3.csv": "tables/titanic3.csv",
    "groceries.csv": "baskets/groceries.csv.gz",
    "baskets.csv": "baskets/groceries.csv.gz",
    "sales.csv": "baskets/online-retail-2010-12.csv.gz",
    "chess.dat": "baskets/chess.dat.gz",
    "tills/1.dat": "baskets/BMS-WebView-1.dat.gz",
}
COPIES = ("examples/customers.csv", "customers.csv", "new.csv", "next-month.csv")


def people():
    random, ids = np.random.default_rng(0), np.arange(ROWS)
    age, place = random.integers(18, 80, ROWS), random.integers(0, 6, ROWS)
    leaves = age + random.normal(0, 15, ROWS) > 55
    return pl.DataFrame(
        {
            "id": ids,
            "age": age,
            "amount": random.gamma(4, 10, ROWS).round(2),
            "sex": random.choice(["M", "F"], ROWS),
            "smoker": random.choice(["yes", "no"], ROWS),
            "city": np.array(["Paris", "Lyon", "Rome", "Milan", "Osaka", "Kyoto"])[place],
            "country": np.array(["France", "Italy", "Japan"])[place // 2],
            "continent": np.array(["Europe", "Asia"])[place // 4],
            "churned": np.where(leaves, "yes", "no"),
        }
    )


def sales():
    days = [date(2024, 1, 1) + timedelta(days=at // 3) for at in range(ROWS)]
    return people().select("id", "amount", shop="city", day=pl.Series(days))


def clicks():
    random = np.random.default_rng(0)
    pages = random.choice(["search", "filter", "basket", "pay"], ROWS * 4)
    times = [datetime(2024, 1, 1) + timedelta(minutes=at // 2 * 5) for at in range(ROWS * 4)]
    log = pl.DataFrame({"user": np.arange(ROWS * 4) // 8, "when": times, "page": pages})
    return log.with_columns(bought=(pl.col("page") == "pay").any().over("user"))


def visits():
    return (
        clicks()
        .group_by("user", maintain_order=True)
        .agg(pl.col("page").str.join(" -> "), pl.first("bought"))
    )


def contacts():
    table = people()
    return table.select("city", email=pl.format("user{}@example.com", "id"), name=pl.format("Firm {}", "id"))


def reviews():
    verdict = pl.when(churned="yes").then(pl.lit("broke at once")).otherwise(pl.lit("works very well"))
    text = pl.format("The one that I bought in {} for {} euros {}.", "city", "amount", verdict)
    return people().select(review=text, returned=pl.col("age") > 50)


def digits():
    from sklearn.datasets import load_digits

    loaded = load_digits()
    return pl.DataFrame(loaded.data[:ROWS], loaded.feature_names).with_columns(digit=loaded.target[:ROWS])


TABLES = {
    "orders.csv": sales,
    "jan.csv": sales,
    "feb.xlsx": sales,
    "my-orders.csv": lambda: sales().drop("amount"),
    "people.csv": people,
    "points.csv": lambda: people().select("age", "amount"),
    "survey.csv": lambda: people().select("age", "amount", "smoker", group="country"),
    "patients.csv": lambda: people().select("age", "sex", zip=75001 + pl.col("id") % 9, illness="city"),
    "applicants.csv": lambda: people().rename({"churned": "hired"}),
    "events/1.parquet": people,
    "crm.xlsx": contacts,
    "leads.csv": lambda: contacts().head(40),
    "log.csv": clicks,
    "clicks.csv": lambda: clicks().rename({"when": "at"}),
    "visits.csv": visits,
    "reviews.csv": reviews,
    "digits.csv": digits,
}
# On these pages, the later file is one more of the page's own kind.
LATER = {"cleaning": ("next-month.csv", sales), "networks": ("new.csv", digits)}


def lay_out(page, text, folder, public):
    """Write the files that a page's examples name. `public` returns the folder of public data."""
    for name in (*COPIES, *TABLES, *PUBLIC, "clicks.txt"):
        if name.partition("/")[0] not in text:
            continue
        (path := folder / name).parent.mkdir(exist_ok=True)
        if name in COPIES:
            shutil.copy(ROOT / "examples" / "customers.csv", path)
        elif name in TABLES:
            assay.write(TABLES[name](), path)
        elif name in PUBLIC:
            content = (public() / PUBLIC[name]).read_bytes()
            path.write_bytes(gzip.decompress(content) if PUBLIC[name].endswith(".gz") else content)
        else:
            path.write_text("\n".join(visits()["page"]))
    if page in LATER:
        assay.write(LATER[page][1](), folder / LATER[page][0])
    if page == "following-up":
        assay.mine(folder / "examples" / "customers.csv", "churned").save(folder / "churn")


def variables():
    """The names that a fragment of Python may use without making them."""
    table = people()
    rows = {"table": table, "later": table.tail(20), "new_rows": table.tail(20), "sales": sales()}
    return {"assay": assay, "X": table.drop("id", "churned"), "y": table["churned"], **rows}
