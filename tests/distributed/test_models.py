"""Naive Bayes and K-means from merged sums, against a fit in memory."""

import json

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from sklearn.metrics import adjusted_rand_score

import assay
from assay._estimator import all_rows
from assay._runtime.errors import AssayWarning
from assay.cluster import KMeans
from assay.distributed.driver import driving
from assay.io.opening import open_table
from assay.io.options import ReadOptions
from assay.predict import NaiveBayes


def customers(size=24_000):
    """Sorted by class, with gaps, and with a level, a class and a value that only the last rows have."""
    random = np.random.default_rng(0)
    kind = np.sort(random.integers(0, 3, size))
    frame = pl.DataFrame(
        {
            "age": 1e6 + random.normal(30 + 20 * kind, 3),
            "spend": np.exp(random.normal(kind, 0.4)).round(2),
            "plan": np.array(["basic", "full", "trial"])[(kind + (random.random(size) < 0.1)) % 3],
            "calls": np.append(random.integers(0, 2, size - 1), 2),
            "late": random.integers(0, 2, size),
            "kind": np.array(["a", "b", "c"])[kind],
        }
    )
    frame[size - 1, "plan"], frame[size - 2, "kind"] = "gold", "d"
    gaps = {name: pl.Series(random.random(size) > 0.03) for name in ("spend", "kind")}
    return frame.with_columns(pl.when(kept).then(name).alias(name) for name, kept in gaps.items())


@pytest.fixture(autouse=True)
def small_sample(monkeypatch):
    monkeypatch.setattr(all_rows, "SAMPLE_ROWS", 1500)


@pytest.fixture(params=["streamed", pytest.param("on a cluster", marks=pytest.mark.slow)])
def partitioned(request, tmp_path):
    def partitioned(frame):
        frame.write_parquet(tmp_path / "rows.parquet")
        return open_table(tmp_path / "rows.parquet", ReadOptions(), driver)

    address = request.getfixturevalue("scheduler") if request.param != "streamed" else None
    with driving("50KB", address) as driver:
        yield partitioned


@pytest.mark.parametrize("numbers", ["auto", "gaussian"])
def test_naive_bayes_is_the_one_in_memory(partitioned, numbers):
    frame = customers()
    whole = NaiveBayes(numbers=numbers).fit(frame.drop("kind"), frame["kind"])
    merged = NaiveBayes(numbers=numbers)._fit_partitions(partitioned(frame), "kind")
    assert merged.classes_.tolist() == ["a", "b", "c", "d"]
    assert merged.class_count_.tolist() == whole.class_count_.tolist()
    assert_frame_equal(merged.to_polars(), whole.to_polars(), rel_tol=1e-9)
    assert np.allclose(merged.predict_proba(frame), whole.predict_proba(frame))


def test_cuts_by_entropy_say_that_they_come_from_a_sample(partitioned):
    frame = customers(4000)
    with pytest.warns(AssayWarning, match="sample of 1,500 of"):
        model = NaiveBayes(numbers="discretized")._fit_partitions(partitioned(frame), "kind")
    assert model.likelihoods_[0].counts.sum() == frame["kind"].count()


@pytest.mark.parametrize("metric", ["auto", "euclidean"])
@pytest.mark.slow
def test_k_means_settles_on_all_rows(partitioned, metric, tmp_path):
    frame = customers().drop("kind", "calls", "late")
    whole = KMeans(3, metric=metric).fit(frame)
    merged = KMeans(3, metric=metric)._fit_partitions(partitioned(frame), None)
    labels = merged.predict(frame)
    assert adjusted_rand_score(labels, whole.labels_) > 0.999
    assert merged.inertia_ == pytest.approx(whole.inertia_, rel=1e-3)
    means = frame.group_by(pl.Series("label", labels)).agg(
        pl.mean("age", "spend"), pl.col("plan").mode().first()
    )
    assert_frame_equal(merged.prototypes_, means.sort("label").drop("label"), rel_tol=1e-9)
    assay.save(merged, tmp_path / "model.assay")
    assert assay.load(tmp_path / "model.assay").predict(frame).tolist() == labels.tolist()


def test_k_means_from_a_sample_of_all_rows_is_the_one_in_memory(partitioned):
    frame = customers(1500).drop("kind")
    whole, merged = KMeans(4).fit(frame), KMeans(4)._fit_partitions(partitioned(frame), None)
    assert merged.predict(frame).tolist() == whole.labels_.tolist()
    assert merged.inertia_ == pytest.approx(whole.inertia_)
    assert_frame_equal(merged.prototypes_, whole.prototypes_)


@pytest.mark.slow
def test_dask_dataframes_are_fitted_and_scored_on_the_workers(scheduler):
    import dask.dataframe as dd
    from distributed import Client

    frame = customers(5000).drop_nulls("kind").to_pandas()
    rows, inputs = dd.from_pandas(frame, npartitions=3), frame.drop(columns="kind")
    with Client(scheduler):
        bayes = NaiveBayes().fit(rows.drop(columns="kind"), rows["kind"])
        chances = bayes.predict_proba(rows).compute()
        labels = KMeans(3).fit_predict(rows[["age", "plan"]]).compute()
    assert np.allclose(chances, NaiveBayes().fit(inputs, frame["kind"]).predict_proba(inputs))
    assert adjusted_rand_score(labels, KMeans(3).fit_predict(frame[["age", "plan"]])) > 0.999


@pytest.fixture
def streamed(cli, tmp_path, small_samples):
    """Runs a command on 6,000 customers, with a sample of 2,000."""
    customers(6000).drop("calls", "late").write_csv(tmp_path / "rows.csv")
    return lambda command, *words: cli(command, "rows.csv", "--memory", "50KB", *words)


@pytest.mark.parametrize(("model", "on_all"), [("bayes", True), ("tree", False)])
@pytest.mark.slow
def test_learn_says_which_rows_it_used(streamed, tmp_path, model, on_all):
    record = json.loads(
        streamed("learn", "--target", "kind", "--model", model, "--json", "-o", "m.assay").out
    )
    assert (record["rows"], record["sample"], record["fitted_on_all"]) == (6000, 2000, on_all)
    assert "a uniform sample of 2,000 of the 6,000 rows" in record["answer"]
    if on_all:
        wanted = customers(6000)["kind"].drop_nulls().value_counts().sort("kind")["count"]
        assert assay.load(tmp_path / "m.assay").class_count_.tolist() == wanted.to_list()


@pytest.mark.slow
def test_cluster_counts_and_writes_all_rows(streamed, tmp_path):
    done = streamed(
        "cluster", "--method", "kmeans", "-k", 3, "--ignore", "kind", "--json", "-o", "out.parquet"
    )
    rows = pl.read_parquet(tmp_path / "out.parquet")
    assert rows.height == json.loads(done.out)["rows"] == 6000
    for cluster in json.loads(done.out)["clusters"]:
        selected = rows.filter(pl.sql_expr(cluster["where"]))
        own = [(part["cluster"] == cluster["cluster"]).sum() for part in (rows, selected)]
        assert [cluster["size"], cluster["hits"], cluster["rows"]] == [*own, selected.height]


@pytest.mark.slow
def test_other_methods_cluster_a_sample_and_write_no_rows(streamed, tmp_path):
    assert "uniform sample of 6,000 rows" in " ".join(streamed("cluster", "-k", 3).out.split())
    refused = streamed("cluster", "-k", 3, "-o", "out.csv")
    assert refused.status == 2
    assert "--method kmeans" in refused.err
    assert not (tmp_path / "out.csv").exists()
