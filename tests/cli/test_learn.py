import json

import duckdb
import numpy as np
import polars as pl
import pytest

import assay


@pytest.fixture
def customers(tmp_path):
    rng = np.random.default_rng(0)
    fee, plan = rng.uniform(10, 90, 300).round(2), rng.choice(["Basic", "Plus", "007"], 300)
    left = ((fee > 50) & (plan == "Basic")) ^ (rng.random(300) < 0.05)
    table = pl.DataFrame(
        {
            "customer_id": [f"C{row:04}" for row in range(300)],
            "joined": np.datetime64("2023-01-01") + rng.integers(0, 700, 300),
            "fee": fee,
            "plan": plan,
            "left": np.where(left, "yes", "no"),
            "why": [("price" if gone else None) for gone in left],
        }
    )
    table.write_csv(tmp_path / "customers.csv")
    return table


@pytest.fixture
def learned(cli, customers):
    return cli("learn", "customers.csv", "--target", "left", "-o", "model.assay")


def test_learn_apply_and_export_agree(cli, customers, learned):
    assert '"why" is a leak' in learned.err
    assert all(words in learned.out for words in ("ROC AUC", "guessing", "plan is", "actual \\ predicted"))
    assert assay.load("model.assay").feature_names_in_.tolist() == ["joined", "fee", "plan"]
    assert cli("apply", "model.assay", "customers.csv", "-o", "out.csv").status == 0
    scored = assay.read("out.csv")
    assert scored.columns == [*customers.columns, "prediction", "probability", "probability_yes", "reason"]
    assert scored.select(customers.columns).equals(assay.read("customers.csv"))
    assert (scored["prediction"] == scored["left"]).mean() > 0.9
    assert ((scored["probability_yes"] > 0.5) == (scored["prediction"] == "yes")).all()
    database = duckdb.connect()
    database.read_csv("customers.csv").create("clients")
    query = cli("export", "model.assay", "--sql", "duckdb", "--table", "clients").out
    assert [row[-1] for row in database.execute(query).fetchall()] == scored["prediction"].to_list()


def test_apply_reads_a_file_that_was_saved_another_way(cli, customers, learned):
    expected = pl.read_csv(cli("apply", "model.assay", "customers.csv").out.encode())["prediction"]
    other = customers.select(
        PLAN=pl.col("plan").str.to_uppercase(), Fee="fee", joined=pl.col("joined").dt.strftime("%d.%m.%Y")
    )
    other.write_csv("other.csv", separator=";", decimal_comma=True)
    assert pl.read_csv(cli("apply", "model.assay", "other.csv").out.encode())["prediction"].equals(expected)
    customers.filter(plan="007").with_columns(plan=7).write_csv("codes.csv")
    assert "not seen before" not in cli("apply", "model.assay", "codes.csv").err


def test_apply_names_what_is_wrong(cli, customers, learned, tmp_path):
    for frame, words in (
        (customers.drop("fee"), 'no column "fee" in new.csv'),
        (customers.drop("fee", "plan"), 'lacks the columns "fee" and "plan"'),
        (customers.with_columns(fee="why").fill_null("free"), '"fee" should hold numbers'),
    ):
        frame.write_csv("new.csv")
        result = cli("apply", "model.assay", "new.csv", "-o", "out.csv")
        assert (result.status, words in result.err) == (2, True), result.err
    assert not (tmp_path / "out.csv").exists()
    assert "never writes over" in cli("apply", "model.assay", "customers.csv", "-o", "customers.csv").err
    assert "not an assay model" in cli("apply", "customers.csv", "customers.csv").err


@pytest.mark.slow
def test_all_models_on_later_rows(cli, customers):
    words = ("--model", "all", "--time", "joined", "--holdout", "0.3", "--json", "-o", "best.assay")
    record = json.loads(cli("learn", "customers.csv", "--target", "left", *words).out)
    assert {"tree", "ripper", "svm", "blend"} <= {one["model"] for one in record["comparison"]}
    assert record["model"]["name"] == record["comparison"][0]["model"]
    assert record["columns"] == ["fee", "plan"]
    assert record["model"]["rows"] == pytest.approx(90, abs=3)


def test_repeated_people_and_copied_rows_do_not_flatter_the_score(cli):
    rng = np.random.default_rng(0)
    people = pl.DataFrame({"a": rng.normal(size=80), "b": rng.normal(size=80), "ill": rng.integers(0, 2, 80)})
    visits = pl.concat([people.with_row_index("patient_id")] * 5).with_columns(c=rng.normal(size=400))
    for frame, words in ((visits, "in one fold"), (pl.concat([people] * 5), "copies of other rows")):
        frame.write_csv("t.csv")
        result = cli(
            "learn", "t.csv", "--target", "ill", "--model", "knn", "--set", "n_neighbors=1", "--json"
        )
        assert words in result.err
        assert json.loads(result.out)["model"]["score"] < 0.68


def test_numbers_pages_and_charts(cli, customers, tmp_path):
    result = cli(
        "learn", "customers.csv", "--target", "fee", "--chart", "learning", "-o", "r.html", "-o", "c.svg"
    )
    assert "RMSE" in result.out
    assert (tmp_path / "r.html").read_text().count('data-test="chart"') == 3
    assert "Learning curve" in (tmp_path / "c.svg").read_text()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("--model", "tre"), 'Did you mean "tree"'),
        (("--model", "linear"), "predicts numbers, not classes"),
        (("--set", "depth=2"), 'no parameter "depth"'),
        (("--set", "max_depth=deep"), "max_depth must be"),
        (("--group", "left"), "is the target"),
        (("-o", "out.csv"), "would be a table"),
        (("--chart", "roc"), "needs -o"),
    ],
)
def test_bad_usage(cli, customers, words, message):
    result = cli("learn", "customers.csv", "--target", "left", *words)
    assert (result.status, result.out) == (2, "")
    assert message in result.err


def test_only_rules_are_exported(cli, customers):
    cli("learn", "customers.csv", "--target", "left", "--model", "bayes", "-o", "bayes.assay")
    assert "only trees and rule sets" in cli("export", "bayes.assay").err
