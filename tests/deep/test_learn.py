import json
import subprocess
import sys
from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest
from sklearn.datasets import load_digits

import assay
from tests.deep import tasks

QUICK = ("--holdout", "0.25", "--json", "-o", "model.assay")


def learned(cli, table, *words):
    table.write_csv("table.csv")
    done = cli("learn", "table.csv", "--target", "label", *QUICK, *words)
    assert done.status == 0, done.err
    return json.loads(done.out)


def applied(cli, table):
    table.write_csv("later.csv")
    done = cli("apply", "model.assay", "later.csv", "-o", "out.csv")
    assert done.status == 0, done.err
    return pl.read_csv("out.csv")["prediction"], done.err


def paths(rows, seed):
    X, y = tasks.generated(tasks.before, rows, seed)
    return pl.DataFrame({"user_id": np.arange(rows), "path": X, "label": np.where(y, "buys", "leaves")})


@pytest.mark.deep
def test_every_pixel_is_kept_and_no_id_is(cli):
    X, y = load_digits(return_X_y=True)
    pixels = [f"pixel{at}" for at in range(64)]
    # Among these are constant columns, columns of 0 and 1, and a 99 that looks like a placeholder.
    table = pl.DataFrame(np.where(X == 16, 99, X * 3).astype(int), pixels).with_columns(label=y)
    table = table.with_row_index("id")
    result = learned(cli, table[:900], "--model", "cnn", "--set", "width=16")
    assert (result["columns"], [one["column"] for one in result["set_aside"]]) == (pixels, ["id"])
    assert "8 x 8 pixels" in result["model"]["text"]
    assert result["model"]["score"] > 0.95
    predicted, _ = applied(cli, table[900:].select(reversed(pixels)))
    assert (predicted.to_numpy() == assay.load("model.assay").predict(table[900:][pixels].to_numpy())).all()
    assert (predicted == table["label"][900:]).mean() > 0.9


@pytest.mark.deep
@pytest.mark.parametrize("separator", [" ", ">", ""])
def test_a_column_of_events(cli, separator):
    table, later = (paths(400, seed).with_columns(pl.col("path").list.join(separator)) for seed in (0, 1))
    result = learned(cli, table, "--model", "rnn", "--set", "width=16")
    assert result["columns"] == ["path"]
    assert result["model"]["score"] > 0.95
    predicted, notes = applied(cli, later.with_columns(pl.col("path") + f"{separator}z").drop("label"))
    assert (predicted == later["label"]).mean() > 0.95
    assert 'such as "z"' in notes
    later.with_columns(pl.col("path").str.to_uppercase()).write_csv("other.csv")
    assert "knows none of the events" in cli("apply", "model.assay", "other.csv").err


@pytest.mark.deep
@pytest.mark.parametrize("words", [(), ("--id", "user_id", "--time", "at", "--item", "path")])
def test_an_event_log(cli, words):
    def log(seed):
        events = paths(400, seed).explode("path")
        times = [datetime(2024, 1, 1) + timedelta(minutes=at) for at in range(events.height)]
        return events.with_columns(at=pl.Series(times)).sample(fraction=1, shuffle=True, seed=0)

    result = learned(cli, log(0), "--model", "rnn", "--set", "width=16", *words)
    assert (result["model"]["rows"], result["columns"]) == (100, ["user_id", "at", "path"])
    assert result["model"]["score"] > 0.95
    assert (applied(cli, log(1).drop("label"))[0] == log(1)["label"]).mean() > 0.95


@pytest.mark.deep
@pytest.mark.parametrize(
    ("model", "content", "words"),
    [
        (
            "rnn",
            "age,town,label\n" + "".join(f"{at},{'pq'[at % 2]},{at % 3}\n" for at in range(30)),
            "found none",
        ),
        (
            "rnn",
            "user_id,event,label\n" + "".join(f"{at // 5},{'pq'[at % 2]},{at % 3}\n" for at in range(60)),
            "changes",
        ),
        (
            "cnn",
            "s1,s2,s3,label\n" + "".join(f"{at % 2},{at % 7},5,{at / 7}\n" for at in range(30)),
            "amounts",
        ),
    ],
)
def test_a_table_that_does_not_suit(cli, file, model, content, words):
    done = cli("learn", file(content), "--target", "label", "--model", model)
    assert (done.status, len(done.err.splitlines())) == (2, 1)
    assert words in done.err


def test_without_pytorch_there_is_one_line(cli, file, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    done = cli("learn", file("a,label\n1,x\n2,y\n"), "--target", "label", "--model", "cnn")
    assert (done.status, done.err.count("\n")) == (2, 1)
    assert 'pip install ".[deep]"' in done.err


@pytest.mark.slow
def test_comparing_all_models_never_imports_pytorch(file):
    path = file("a,label\n" + "".join(f"{at % 11 / 2},{'xy'[at % 11 + at % 4 > 6]}\n" for at in range(60)))
    words = ["learn", str(path), "--target", "label", "--model", "all", "--folds", "2"]
    code = f"import sys, assay.cli; print(assay.cli.run({words}), 'torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).endswith("0 False\n")
