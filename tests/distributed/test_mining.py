"""`profile` and `mine` in partitions."""

import math
from pathlib import Path

import duckdb
import numpy as np
import polars as pl
import pytest
from scipy import stats

import assay
from assay.distributed.driver import driving
from assay.io.partitioned import memory_to_repeat, sample_size
from assay.splits import digest
from assay.splits.digest import Digest, Distinct
from assay.splits.tally import Tally
from tests.distributed.sales import ROWS, sales

MEMORY, PARTITION_BYTES = "300kB", 2**20
ABOUT_COLUMNS = ("placeholder", "spelling", "extreme", "missing")


@pytest.fixture
def few_values(monkeypatch):
    """Room for so few different values that an ordinary column has too many."""
    monkeypatch.setattr(digest, "MOST_VALUES", 500)
    monkeypatch.setattr(digest, "_END", 50)


def test_a_digest_does_not_depend_on_the_partitions(few_values):
    values = np.sort(np.random.default_rng(0).lognormal(size=60_000).round(4)) * 1e150
    whole = Digest.of(values)
    for parts in (np.array_split(values, 200), values.reshape(-1, 3).T):
        joined = sum(map(Digest.of, parts[1:]), Digest.of(parts[0]))
        assert (joined.ends.values == whole.ends.values).all()
        assert (joined.ends.counts == whole.ends.counts).all()
        assert joined.distinct == whole.distinct == pytest.approx(len(np.unique(values)), rel=0.03)
        sums = joined.moments
        assert sums.mean * sums.scale == pytest.approx(values.mean(), rel=1e-12)
        assert sums.third / sums.second**1.5 * math.sqrt(sums.rows) == pytest.approx(
            stats.skew(values / 1e150)
        )
    filled = whole.tally(Tally.of(values[::20]))
    assert filled.rows == len(values)
    assert filled.quantile(0.5) == pytest.approx(np.median(values), rel=0.01)


def test_few_distinct_values_are_counted_exactly():
    hashes = pl.Series(np.arange(5000) % 1234).hash().to_numpy()
    assert (Distinct.of(hashes[:2000]) + Distinct.of(hashes[2000:])).size == 1234


@pytest.mark.parametrize("where", [None, "age > 30 AND region <> 'east'"])
def test_the_profile_counts_all_rows(sales_csv, small_samples, where):
    whole, streamed = (assay.profile(sales_csv, memory=memory, where=where) for memory in (None, MEMORY))
    assert (streamed.rows, streamed.sample_rows) == (whole.rows, 2000)
    assert streamed.columns == whole.columns
    places = [
        [(one.kind, one.columns, one.rows, one.count) for one in found.problems if one.kind in ABOUT_COLUMNS]
        for found in (whole, streamed)
    ]
    assert places[0] == places[1]
    assert len(places[0]) >= 3


def test_what_is_estimated_says_so(sales_csv, small_samples, few_values, cli):
    exact, estimated = (
        assay.profile(sales_csv, memory=size).to_dict()["columns"][4] for size in (None, MEMORY)
    )
    assert "approximate" not in exact
    assert set(estimated["approximate"]) == {"distinct", "q1", "median", "q3", "mode", "histogram"}
    for name in ("missing", "min", "max", "mean", "std", "skew"):
        assert estimated[name] == pytest.approx(exact[name], rel=1e-9)
    assert estimated["median"] == pytest.approx(exact["median"], rel=0.05)
    shown = cli("profile", sales_csv, "--memory", MEMORY, "-o", "page.html")
    page = Path("page.html").read_text(encoding="utf-8")
    assert "<dt>median</dt><dd>~" in page
    assert "<dt>mean</dt><dd>~" not in page
    assert "median ~" in " ".join(shown.out.split())
    assert "uniform sample of 2,000 rows" in " ".join(shown.err.split())


@pytest.mark.parametrize("memory", ["300kB", "799MB", "1GB", "64GB"])
def test_the_budget_in_the_report_draws_the_same_sample(memory):
    with driving(memory) as first, driving(memory_to_repeat(first)) as again:
        assert sample_size(again, 20) == sample_size(first, 20)


def in_duckdb(path, select, where):
    connection = duckdb.connect()
    connection.register("sales", assay.read(path))
    return connection.sql(f"SELECT {select} FROM sales WHERE {where}").fetchall()[0]


def test_findings_are_counted_on_all_rows(sales_csv, small_samples):
    found = assay.mine(sales_csv, "left", memory=MEMORY)
    record = found.to_dict()
    assert {name for one in found.drivers for name in one.columns} == {"plan", "age", "region"}
    for one in found.drivers:
        counts = in_duckdb(sales_csv, 'count("left"), count(*) FILTER ("left" = \'yes\')', one.where)
        assert (one.rows, one.hits) == counts
        assert one.baseline == (sales()["left"] == "yes").mean()
    for one in found.associations:
        assert (one.rows,) == in_duckdb(sales_csv, "count(*)", one.where)
    assert found.associations
    assert (record["rows"], record["rows_without_target"]) == (ROWS, sales()["left"].null_count())
    assert "sample of 2,000 of the 9,000 rows" in record["skipped"][0]["text"]
    assert "sample of 2,000 of the 9,000 rows" in found.to_html()
    assert "searched in a sample of 2,000 rows and counted on all" in found.overview
    assert record["command"] == "assay mine sales.csv --target left --memory 200MB"
    assert {one["value"]: one["count"] for one in record["columns"][1]["labels"]}["isles"] == 1


@pytest.mark.slow
def test_the_p_value_is_that_of_all_rows(sales_csv, small_samples):
    found = assay.mine(sales_csv, "left", columns=["region", "left"], memory=MEMORY).drivers
    labelled = sales().drop_nulls("left")
    tail = stats.hypergeom.logsf(
        found[0].hits - 1, labelled.height, (labelled["left"] == "yes").sum(), found[0].rows
    )
    assert 0 < math.log(found[0].p_adjusted) - tail - math.log(found.tested) < 3


@pytest.mark.slow
def test_the_mean_of_a_numeric_target_is_that_of_all_rows(sales_csv, small_samples, few_values):
    found = assay.mine(sales_csv, "spend", where="spend < 1000", memory=MEMORY)
    assert found.drivers[0].columns == ["plan"]
    for one in found.drivers:
        expected = in_duckdb(sales_csv, "count(spend), avg(spend)", f"spend < 1000 AND {one.where}")
        assert (one.rows, one.value) == pytest.approx(expected, rel=1e-12)


@pytest.mark.slow
def test_a_table_that_a_sample_holds_gives_the_same_run(sales_csv):
    whole, streamed = (assay.mine(sales_csv, "left", memory=memory).to_dict() for memory in (None, MEMORY))
    assert streamed == whole


@pytest.mark.slow
def test_identifiers_outside_the_sample_stay_hidden(tmp_path, small_samples):
    rows = sales().with_columns(pl.col("age").cast(pl.String))
    rows[-3, "region"], rows[-4, "age"] = "ann.lee@example.com", "bob.ray@example.com"
    rows.write_csv(tmp_path / "t.csv")
    found = assay.mine(tmp_path / "t.csv", "left", memory=MEMORY)
    assert not any(name in found.to_html() + str(found.to_dict()) for name in ("ann.lee", "bob.ray"))
