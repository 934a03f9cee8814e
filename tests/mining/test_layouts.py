"""`mine` tells tables from baskets and event logs."""

import json

import numpy as np
import polars as pl
import pytest

import assay
from assay.discover.layouts import Layout
from assay.distributed.driver import driving
from assay.io.options import ReadOptions


@pytest.fixture(scope="module")
def baskets():
    rng, goods = np.random.default_rng(0), [f"good {letter}" for letter in "abcdefghijklmnopqrst"]
    drawn = [rng.choice(goods, rng.integers(1, 5), replace=False).tolist() for _ in range(600)]
    return [[*basket, *["tea", "lemon"] * (number % 7 == 0)] for number, basket in enumerate(drawn)]


def test_lines_and_a_log_give_the_same_rules(baskets, cli, file, tmp_path):
    file("\n".join(map(",".join, baskets)), "lines.csv")
    pl.DataFrame({"receipt": range(600), "product": baskets, "units": 1}).explode("product").write_csv(
        "log.csv"
    )
    lines, log = (cli("mine", name, "--json", "-o", "run") for name in ("lines.csv", "log.csv"))
    (finding,) = json.loads(lines.out)["findings"]
    assert ({*finding["antecedent"], *finding["consequent"]}, finding["hits"]) == ({"tea", "lemon"}, 86)
    assert json.loads(log.out)["findings"] == [finding]
    assert 'a basket of "product" for each "receipt"' in log.err
    assert "lemon" in (tmp_path / "run/report.html").read_text()
    assert json.loads(cli("mine", "log.csv", "--layout", "table", "--json").out)["task"] is None
    assert "needs a table's findings" in cli("check", "run", "log.csv").err
    assert "are for tables" in cli("mine", "log.csv", "--item", "product", "--target", "units").err


def test_an_event_log_gets_its_commonest_runs(baskets):
    log = pl.DataFrame({"user_id": range(600), "page": baskets}).explode("page")
    log = log.with_columns(
        at=np.datetime64("2024-01-01T00:00", "us") + np.arange(log.height) * np.timedelta64(1, "m")
    )
    found = assay.mine(log.sort("page"))
    assert found.to_dict()["sequences"][0]["pattern"] == [["tea"], ["lemon"]]
    assert (found.findings, found.model) == ([], None)
    assert assay.plot(found).to_dict()


def test_tables_stay_tables(data, file):
    rng = np.random.default_rng(0)
    trimmed = "a,b,c,d\n" + "\n".join(
        ",".join(rng.choice(["yes", "no"], rng.integers(2, 5))) for _ in range(99)
    )
    panel = pl.DataFrame({"site_id": np.repeat(range(60), 5), "gas": [*"abcde"] * 60, "ppm": rng.random(300)})
    visits = panel.with_columns(day=np.datetime64("2024-01-01") + rng.integers(0, 99, 300))
    public = [*(data / "tables").iterdir(), data / "classify/adult.data.gz", data / "duplicates/fodors.csv"]
    for source in (file(trimmed), panel, visits, *public):
        with driving() as driver:
            assert type(Layout().read(source, ReadOptions(), driver, as_table=False)).__name__ == "Table", (
                source
            )
