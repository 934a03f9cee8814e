"""`assay rows` and `assay check`."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import assay
from tests.mining.shop import shop

TESTS = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    table = shop()
    table.with_columns(table["late"].scatter(range(0, 3000, 100), None)).write_csv(folder / "shop.csv")
    assay.mine(folder / "shop.csv", "late").save(folder)
    return folder


@pytest.fixture
def check(cli, run):
    def against(table):
        table.write_csv("new.csv")
        done = cli("check", run, "new.csv", "--json")
        record = json.loads(done.out)
        assert done.status == record["changed"]
        return record

    return against


def test_rows_are_those_that_each_finding_counted(cli, run):
    for number, finding in enumerate(json.loads((run / "findings.json").read_text())["findings"], 1):
        assert cli("rows", run, run / "shop.csv", "--finding", number, "-o", "rows.csv").status == 0
        assert assay.read("rows.csv").shape == (finding["rows"], 7)


def test_a_call_list_from_new_rows_with_no_outcome(cli, run):
    later = shop(1).drop("late")
    later.with_columns(pl.col("carrier").str.to_uppercase()).write_csv("new.csv", separator=";")
    listed = pl.read_csv(cli("rows", run / "findings.json", "new.csv", "--finding", 1).out.encode())
    assert listed["order_id"].equals(later.filter(carrier="Bolt")["order_id"])
    later.drop("carrier").write_csv("new.csv")
    assert 'lacks "carrier"' in cli("rows", run, "new.csv", "--finding", 1).err
    assert "there is no finding 99" in cli("rows", run, "new.csv", "--finding", 99).err


@pytest.mark.parametrize(("seed", "rows"), list(enumerate([50, 300, 3000, 3000, 40_000], 1)))
def test_a_fresh_sample_passes(check, seed, rows):
    record = check(shop(seed, rows))
    assert not record["changed"], record["answer"]
    assert record["model"]["rows"] == rows
    assert rows < 3000 or {one["status"] for one in record["findings"]} == {"held"}


def test_later_dates_and_absent_labels_are_no_change(check):
    record = check(shop(1, first_day="2026-01-01").drop("late"))
    assert (record["changed"], record["model"], record["findings"][0]["status"]) == (False, None, "untested")


def test_an_effect_weakens_and_goes(check):
    assert check(shop(1, 20_000, effect=0.11))["findings"][0]["status"] == "weakened"
    gone = check(shop(1, effect=0))
    assert (gone["changed"], gone["findings"][0]["status"], gone["model"]["fell"]) == (True, "gone", True)


@pytest.mark.parametrize(
    ("change", "column", "kind"),
    [
        (pl.col("price") * 1.2, "price", "distribution"),
        (pl.col("price") * pl.when(pl.int_range(3000) < 90).then(100).otherwise(1), "price", "distribution"),
        (pl.lit("n/k").alias("price") + pl.col("colour"), "price", "kind"),
        (pl.when(pl.col("weight") > 18).then("price"), "price", "missing"),
        (pl.col("colour").replace("red", "crimson"), "colour", "levels"),
        (pl.col("colour").replace("red", "blue"), "colour", "levels"),
        (
            pl.when(pl.col("weight") > 22).then(pl.lit("red")).otherwise("colour").alias("colour"),
            "colour",
            "distribution",
        ),
    ],
)
def test_drift(check, change, column, kind):
    assert [(one["column"], one["kind"]) for one in check(shop(1).with_columns(change))["drift"]] == [
        (column, kind)
    ]


def test_findings_stored_in_format_1_give_their_rows_and_hold(cli):
    stored, table = TESTS / "cli/findings-format-1.json", TESTS.parent / "examples/customers.csv"
    assert cli("rows", stored, table, "--finding", 1).out.count("\n") == 1 + 347
    done = cli("check", stored, table)
    assert (done.status, "No real change" in done.out, "untested" in done.out) == (0, True, False)


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda record: record.update(format=2), "newer assay"),
        (lambda record: record.pop("columns"), "damaged"),
        (lambda record: record["findings"][0].update(rows="many"), "damaged"),
        (lambda record: record["findings"][0].update(where="weight IN (SELECT 1)"), "reaches beyond its row"),
        (lambda record: record.update(reading={"query": "SELECT 1"}), "Give --query"),
    ],
)
def test_an_edited_run_is_refused(cli, file, run, edit, words):
    record = json.loads((run / "findings.json").read_text())
    edit(record)
    done = cli("check", file(json.dumps(record), "findings.json"), run / "shop.csv")
    assert (done.status, words in done.err) == (2, True), done.err


def test_partly_known_and_respelled_targets(check, cli, run):
    later = shop(1)
    assert not check(later.with_columns(pl.when(pl.int_range(3000) % 3 > 0).then("late")))["changed"]
    assert check(later.with_columns(pl.col("late") == "yes"))["findings"] == check(later)["findings"]
    later.with_columns(pl.col("late").replace({"yes": "spät", "no": "pünktlich"})).write_csv("new.csv")
    assert '"late" was "no" or "yes"' in cli("check", run, "new.csv").err
    assert {one["status"] for one in check(later.head(3))["findings"]} == {"untested"}


def test_a_long_tail_of_labels_is_no_drift_and_a_rare_class_that_multiplies_is(cli):
    def sample(seed, rate):
        rng = np.random.default_rng(seed)
        towns = np.char.add("town ", rng.zipf(1.3, 3000).astype(str))
        pl.DataFrame({"town": towns, "n": rng.random(3000), "fraud": rng.random(3000) < rate}).write_csv(
            "t.csv"
        )

    sample(0, 0.01)
    cli("mine", "t.csv", "--target", "fraud", "-o", "run")
    for seed, rate, drifted in ((1, 0.01, []), (2, 0.01, []), (3, 0.04, ["fraud"])):
        sample(seed, rate)
        assert [
            one["column"] for one in json.loads(cli("check", "run", "t.csv", "--json").out)["drift"]
        ] == drifted
