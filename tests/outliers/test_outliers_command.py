import json

import numpy as np
import polars as pl
import pytest

import assay


@pytest.fixture
def orders(tmp_path):
    rng = np.random.default_rng(0)
    net = rng.uniform(10, 100, 400).round(2)
    table = pl.DataFrame(
        {"order id": np.arange(400), "net": net, "gross": (net * 1.2 + rng.normal(0, 0.2, 400)).round(2)}
    )
    table = table.with_columns(pl.Series("<i>tax", (net * 0.2 + rng.normal(0, 0.1, 400)).round(2)))
    table.write_csv(tmp_path / "clean.csv")
    table[41, "net"], table[41, "gross"], table[41, "<i>tax"] = 50.0, 60.0, 17.5
    table.write_csv(tmp_path / "orders.csv")
    return tmp_path / "orders.csv"


def test_a_wrong_cell_is_named_and_no_row_is_removed_unasked(cli, orders):
    done = cli("outliers", orders, "--json", "-o", "scored.csv", "-o", "report.html")
    (found,) = json.loads(done.out)["unusual"]
    assert (found["row"], found["columns"], found["value"]) == (42, ["<i>tax"], "17.5")
    assert float(found["expected"].removeprefix("about ")) == pytest.approx(10, abs=0.3)
    scored = assay.read("scored.csv")
    assert (scored.height, scored["unusual"].arg_true().to_list()) == (400, [41])
    assert "&lt;i&gt;tax" in (orders.parent / "report.html").read_text()
    cli("outliers", orders, "--drop", "-o", "kept.csv")
    assert assay.read("kept.csv").equals(assay.read(orders).remove(pl.col("order id") == 41))


def test_the_cut_off_can_flag_nothing(cli, orders):
    assert cli("outliers", "clean.csv").out.startswith("No unusual rows")
    assert cli("outliers", "clean.csv", "--top", 3).out.count("Not flagged") == 3


@pytest.mark.parametrize("method", ["lof", "knn", "cluster", "forest", "zscore", "iqr"])
def test_each_method_ranks_a_far_row_first_by_its_number_in_the_file(cli, file, method):
    rows = [f"{row % 7 + row / 100},{row % 5 + 0.5}" for row in range(60)]
    path = file("\n".join(["a,b", *rows, "3.5,80.5"]))
    (found,) = json.loads(
        cli("outliers", path, "--method", method, "--top", 1, "--where", "a > 1", "--json").out
    )["unusual"]
    assert (found["row"], found["columns"]) == (61, ["b"])


@pytest.mark.parametrize(
    ("options", "message"),
    [(["--drop"], "needs -o"), (["--neighbors", 3], "does not apply"), (["-o", "a.doc"], "format")],
)
def test_bad_options(cli, orders, options, message):
    done = cli("outliers", orders, *options)
    assert (done.status, done.out) == (2, "")
    assert message in done.err
