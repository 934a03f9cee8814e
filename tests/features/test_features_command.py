import json
import subprocess
import sys

import numpy as np
import polars as pl
import pytest

import assay
from assay.cli.features import applied
from assay.features import PCA, Selector, score_features
from assay.io.options import ReadOptions
from assay.io.reader import load_table
from assay.report import feature_charts


@pytest.fixture
def customers(tmp_path):
    random, rows = np.random.default_rng(0), 1500
    spend, noise, error = random.normal(size=(3, rows))
    left, right = random.integers(0, 2, (2, rows))
    churn = np.where(spend + 3 * (left ^ right) + random.normal(size=rows) > 1.5, "yes", "no")
    table = {
        "customer_id": [f"C{row:05}" for row in range(rows)],
        "spend": spend,
        "spend_again": spend + error / 10,
        "left": np.array(["a", "b"])[left],
        "right": right,
        "noise": noise,
        "hue": random.choice(list("rgbyk"), rows),
        "country": ["NZ"] * rows,
        "closed": np.where(churn == "yes", "closed", "open"),
        "churn": churn,
    }
    pl.DataFrame(table).write_csv(tmp_path / "customers.csv")
    return tmp_path / "customers.csv"


@pytest.fixture
def verdicts(cli, tmp_path):
    def of(table, *options):
        pl.DataFrame(table).write_csv(tmp_path / "table.csv")
        record = json.loads(cli("features", "table.csv", "--json", *options).out)
        return {one["column"]: one["verdict"] for one in record["columns"]}

    return of


def test_each_column_gets_a_verdict_and_a_reason(cli, customers):
    record = json.loads(cli("features", customers, "--target", "churn", "--json").out)
    columns = {one["column"]: one for one in record["columns"]}
    assert {name: one["verdict"] for name, one in columns.items()} == {
        **dict.fromkeys(["spend", "left", "right"], "keep"),
        **dict.fromkeys(["noise", "hue", "country"], "irrelevant"),
        "spend_again": "redundant",
        "customer_id": "identifier",
        "closed": "leak",
    }
    assert 'only together with "right"' in columns["left"]["reason"]
    assert '"spend"' in columns["spend_again"]["reason"]
    assert cli("features", customers, "--target", "churn").out.startswith('Keep 3 of 9 columns for "churn".')


@pytest.mark.parametrize("seed", range(3))
def test_noise_of_any_shape_is_not_kept(verdicts, seed):
    random, rows = np.random.default_rng(seed), 600
    table = {
        **{f"skewed{at}": random.lognormal(0, 2, rows) for at in range(8)},
        **{f"rare{at}": random.random(rows) < 0.02 for at in range(8)},
        **{f"label{at}": [f"v{code}" for code in random.integers(0, 3 + 15 * at, rows)] for at in range(8)},
        "y": [random.random(rows) < 0.04, random.lognormal(0, 2, rows), random.choice(list("abcdef"), rows)][
            seed
        ],
    }
    assert set(verdicts(table, "--target", "y").values()) == {"irrelevant"}


def test_weak_columns_beside_a_strong_one_and_small_differences_are_kept(verdicts):
    strong, weak, gap, noise, error = np.random.default_rng(0).normal(size=(5, 500))
    table = {"strong": strong, "weak": weak, "noise": noise, "y": 10 * strong + weak + error}
    assert verdicts(table, "--target", "y") == {"strong": "keep", "weak": "keep", "noise": "irrelevant"}
    table = {"price": strong + gap / 5, "cost": strong, "y": strong + gap + error / 2}
    assert verdicts(table, "--target", "y") == {"price": "keep", "cost": "keep"}


def test_sums_and_coarser_labels_are_redundant(verdicts):
    random = np.random.default_rng(0)
    (one, other, error), town = random.lognormal(size=(3, 900)), random.integers(0, 12, 900)
    table = {"one": one, "other": other, "sum": one + other, "town": [f"t{at}" for at in town]}
    table["region"] = [f"r{at % 3}" for at in town]

    def redundant(found):
        return {name for name, verdict in found.items() if verdict == "redundant"}

    assert redundant(verdicts(table)) == {"sum", "region"}
    by_region = table | {"y": one - 2 * other + 4 * (town % 3) + error}
    assert redundant(verdicts(by_region, "--target", "y")) == {"sum", "town"}


def test_selected_rows_keep_ids_and_target_and_the_step_is_stored(cli, customers, tmp_path):
    done = cli("features", customers, "--target", "churn", "--keep", "hue", "-o", "a.csv", "-o", "a.assay")
    assert done.status == 0
    table, chosen = assay.read(customers), ["spend", "left", "right", "hue"]
    assert assay.read(tmp_path / "a.csv").equals(table[["customer_id", *chosen, "churn"]])
    assert assay.load(tmp_path / "a.assay").transform(table).columns == chosen


@pytest.mark.parametrize("options", [["-k", 2], ["--reduce", "pca"]])
def test_a_stored_step_gives_the_same_rows_again(cli, customers, tmp_path, options):
    cli("features", customers, "--target", "churn", *options, "-o", "a.parquet", "-o", "a.assay")
    again = applied(assay.load(tmp_path / "a.assay"), load_table([str(customers)], ReadOptions()), 1)
    assert again.equals(pl.read_parquet(tmp_path / "a.parquet"))


def test_a_selector_then_a_reduction(cli, customers, tmp_path):
    options = ("--select", "backward", "-k", 3, "--components", 2, "-o", "a.parquet", "-o", "a.assay")
    done = cli("features", customers, "--target", "churn", *options)
    assert "Selected 3 of 6 columns" in done.out
    written = pl.read_parquet(tmp_path / "a.parquet")
    assert written.columns == ["customer_id", "churn", "PC1", "PC2"]
    np.testing.assert_allclose(
        written[:, 2:], assay.load(tmp_path / "a.assay").transform(assay.read(customers))
    )


def test_without_a_target_there_are_components(cli, customers):
    record = json.loads(cli("features", customers, "--json").out)
    aside = {one["column"]: one["verdict"] for one in record["columns"] if one["verdict"] != "keep"}
    assert aside == {
        "customer_id": "identifier",
        "country": "constant",
        "spend_again": "redundant",
        "churn": "redundant",
    }
    assert record["reduction"]["components"][-1]["cumulative"] >= 0.9


def test_components_alone_are_written_where_there_is_no_id_or_target(cli, customers, tmp_path):
    assert (
        cli("features", customers, "--columns", "spend,noise,hue", "--reduce", "svd", "-o", "a.csv.gz").status
        == 0
    )
    written = assay.read(tmp_path / "a.csv.gz")
    assert (written.columns, written.height) == (["SV1", "SV2"], 1500)


def test_charts(cli, customers, tmp_path):
    assert cli("features", customers, "--target", "churn", "--reduce", "lda", "-o", "map.svg").status == 0
    assert "LD1" in (tmp_path / "map.svg").read_text()
    table = assay.read(customers)["spend", "hue", "noise", "churn"]
    pca, selector = PCA(2).fit(table), Selector(k=1).fit(table.drop("churn"), table["churn"])
    assert "2 kept" in feature_charts.scree_chart(pca).to_json()
    loadings = feature_charts.loadings_chart(pca).to_json()
    assert "churn is yes" in loadings
    assert "hue is r" not in loadings, "a faint loading is left out"
    assert "left out" in feature_charts.selection_chart(selector).to_json()
    forward = Selector("forward", k=1).fit(table.drop("churn"), table["churn"])
    assert "noise" not in feature_charts.selection_chart(forward).to_json(), "it has no score"
    assert "spend" in feature_charts.scores_chart(score_features(table, "churn")).to_json()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--select", "lasso"], "needs a target"),
        (["--reduce", "umap"], 'no reduction "umap"'),
        (["--reduce", "svd", "--components", "kaiser"], "whole number"),
        (["--components", "99"], "too many"),
        (["--target", "churn", "--model", "tree"], "--model is for"),
        (["--chart", "scree"], "needs -o"),
        (["-o", "customers.csv"], "input"),
        (["-o", "a.html"], "writes no report"),
    ],
)
def test_bad_usage_gets_one_message(cli, customers, options, words):
    done = cli("features", customers, *options)
    assert (done.status, done.out) == (2, "")
    assert words in done.err


def test_verdicts_do_not_load_scikit_learn(customers):
    code = "import sys; from assay.cli import run; run(sys.argv[1:]); assert 'sklearn' not in sys.modules"
    subprocess.run([sys.executable, "-c", code, "features", customers, "--target", "churn"], check=True)


def test_a_customers_many_rows_count_as_one_customer(verdicts):
    random, customer = np.random.default_rng(0), np.repeat(np.arange(300), 12)
    traits, today = random.normal(size=(6, 300))[:, customer], random.normal(size=len(customer))
    table = {
        f"trait{at}": trait + random.normal(0, 0.1, len(customer)) for at, trait in enumerate(traits[:5])
    }
    y = traits[0] + traits[5] + 0.2 * today
    found = verdicts(
        {"customer_id": [f"C{one}" for one in customer], **table, "today": today, "y": y}, "--target", "y"
    )
    assert {name for name, verdict in found.items() if verdict == "keep"} == {"trait0", "today"}
