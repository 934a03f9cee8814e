"""The commands give the same files in memory, streamed and on a cluster."""

import json

import dask.dataframe as dd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import assay
from assay.distributed import driver
from tests.distributed.sales import ROWS, sales

STREAMED = ("--memory", "300kB")
PARTITION_BYTES = 2**20


@pytest.fixture(scope="module")
def run(sales_csv):
    assay.mine(sales_csv, "left").save(folder := sales_csv.with_name("run"))
    return folder


@pytest.fixture(scope="module")
def later(sales_csv):
    """Newer rows: customers spend more, there is a new plan, and one age is no number."""
    rows = sales(seed=1).with_columns(pl.col("spend") * 1.5, pl.col("age").cast(pl.String))
    rows[-2, "age"], rows[[5, 4000, -3], "plan"] = "old", "weekly"
    rows.write_csv(path := sales_csv.with_name("later.csv"))
    return path


@pytest.fixture(params=["streamed", pytest.param("cluster", marks=pytest.mark.slow)])
def scaled(request, small_samples):
    """The options that make a command work in partitions."""
    cluster = ("--scheduler", request.getfixturevalue("scheduler")) if request.param == "cluster" else ()
    return (*STREAMED, *cluster)


def said(result):
    return sorted(line for line in result.err.splitlines() if not line.startswith("wrote"))


@pytest.mark.parametrize("suffix", [".csv", ".parquet", ".csv.gz", ".jsonl"])
def test_apply_writes_the_same_rows(cli, run, later, scaled, suffix):
    whole, parts = (
        cli("apply", run, later, "-o", f"a{suffix}"),
        cli("apply", run, later, "-o", f"b{suffix}", *scaled),
    )
    assert parts.status == 0
    assert_frame_equal(
        assay.read(f"b{suffix}", kinds={"age": "text"}), assay.read(f"a{suffix}", kinds={"age": "text"})
    )
    assert said(parts) == said(whole)
    assert '"weekly", in 3 rows' in parts.err


def test_rows_are_those_that_the_finding_counted(cli, run, sales_csv, scaled):
    whole, parts = (cli("rows", run, sales_csv, "--finding", 1, *more) for more in ((), scaled))
    assert (parts.out, said(parts)) == (whole.out, said(whole))
    assert parts.out.count("\n") - 1 == json.loads((run / "findings.json").read_text())["findings"][0]["rows"]


def test_check_counts_all_rows(cli, run, later, scaled):
    whole, parts = (cli("check", run, later, "--json", *more) for more in ((), scaled))
    assert parts.status == whole.status == 1
    expected, found = json.loads(whole.out), json.loads(parts.out)
    for key in ("rows", "findings", "drift"):
        assert found[key] == expected[key]
    assert found["notes"][:-1] == expected["notes"]
    assert "sample of 2,000 rows" in found["notes"][-1]


def by_cell(path):
    return pl.read_csv(path, infer_schema=False).sort(pl.col("row").cast(int), "column")


@pytest.mark.parametrize(
    "options",
    [
        (),
        ("--map", "plan=monthly:m", "--where", "region = 'west'"),
        ("--impute", "drop", "--sample", 500, "--target", "left"),
    ],
)
def test_clean_writes_the_same_files(cli, later, scaled, tmp_path, options):
    whole = cli("clean", later, "-o", "a.csv", "--json", *options)
    parts = cli("clean", later, "-o", "b.csv", "--json", *options, *scaled)
    assert said(parts) == said(whole)
    for end in ("csv", "recipe.toml", "review.csv"):
        assert (tmp_path / f"b.{end}").read_text() == (tmp_path / f"a.{end}").read_text()
    assert_frame_equal(by_cell("b.log.csv").drop_nulls("row"), by_cell("a.log.csv").drop_nulls("row"))
    assert json.loads(parts.out)["to_review"] == json.loads(whole.out)["to_review"] > 0


@pytest.mark.slow
def test_steps_are_fitted_on_a_sample_and_on_the_extremes(cli, sales_csv, scaled):
    steps = ("--impute", "spend=median", "--scale", "spend=minmax", "--encode", "region=onehot")
    assert (
        "on a uniform sample of 2,000 of the 9,000 rows"
        in cli("clean", sales_csv, "-o", "b.parquet", *steps, *scaled).err
    )
    cleaned = pl.read_parquet("b.parquet")
    assert (cleaned["spend"].min(), cleaned["spend"].max(), cleaned["spend"].count()) == (0, 1, ROWS)
    assert cleaned.select(pl.selectors.contains("isles")).sum().item() == 1


@pytest.mark.slow
def test_a_recipe_and_its_corrections_are_replayed(cli, later, scaled, tmp_path):
    cli("clean", later, "-o", "a.csv")
    sheet = pl.read_csv("a.review.csv", infer_schema=False)
    sheet[-1, "correction"], sheet[0, "correction"] = "(blank)", "77"
    sheet.write_csv("sheet.csv")
    cli("clean", later, "-o", "a.csv", "--corrections", "sheet.csv")
    cli("clean", later, "-o", "b.csv", "--corrections", "sheet.csv", *scaled)
    whole, parts = (cli("apply", "a.recipe.toml", later, *more) for more in ((), scaled))
    assert parts.out == whole.out == (tmp_path / "b.csv").read_text()
    assert pl.read_csv("b.csv")[-2, "age"] == 77


def test_dates_written_another_way_are_seen_in_a_partition_that_could_not_show_it(
    cli, file, scaled, monkeypatch
):
    monkeypatch.setattr(driver, "_SMALLEST_PARTITION", 2**18)
    days = [(day, month) for day in range(1, 29) for month in range(1, 13) for _ in range(30)]
    cli(
        "clean",
        file("n,on\n" + "".join(f"1,{month}/{day}/2024\n" for day, month in days), "us.csv"),
        "-o",
        "a.csv",
    )
    swiss = file("n,on\n" + "".join(f"1,{day}/{month}/2024\n" for day, month in days), "ch.csv")
    assert cli("apply", "a.recipe.toml", swiss, *scaled).out == open("a.csv").read()  # noqa: PTH123, SIM115


def test_a_step_that_needs_all_rows_is_refused(cli, sales_csv, small_samples, tmp_path):
    result = cli("clean", sales_csv, "-o", "a.csv", "--aggregate", "plan", *STREAMED)
    assert (result.status, list(tmp_path.iterdir())) == (2, [])
    assert "needs all rows in memory" in result.err


@pytest.mark.slow
def test_mine_finds_the_same_streamed_on_a_cluster_and_in_a_dask_dataframe(
    sales_csv, scheduler, small_samples
):
    streamed = assay.mine(sales_csv, "left", memory="300kB").to_dict()
    assert assay.mine(sales_csv, "left", memory="1MB", scheduler=scheduler).to_dict() == streamed
    for address in (None, scheduler):
        found = assay.mine(dd.from_pandas(sales().to_pandas(), 7), "left", scheduler=address).to_dict()
        assert (found["findings"], found["rows"]) == (streamed["findings"], ROWS)


@pytest.mark.slow
def test_all_three_ways_find_the_same_in_a_table_that_a_sample_holds(cli, sales_csv, scheduler):
    ways = ((), STREAMED, (*STREAMED, "--scheduler", scheduler))
    assert len({cli("mine", sales_csv, "--target", "left", "--json", *way).out for way in ways}) == 1
