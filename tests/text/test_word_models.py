import json

import numpy as np
import pandas as pd
import polars as pl
import pytest

import assay
from assay._estimator import wording
from assay.evaluate import validate
from assay.predict import C45Rules, DecisionTree, RegressionTree, Ripper, model
from tests.predict.test_sql import NAME, engine  # noqa: F401
from tests.text.tickets import tickets


def words_of(columns):
    return {column.word for column in columns if hasattr(column, "word")}


@pytest.mark.parametrize("name", ["tree", "rules", "ripper", "bayes", "knn", "logistic", "blend"])
def test_a_model_learns_words_and_keeps_them(name, tmp_path):
    table, later = tickets(400), tickets(300, seed=1)
    fitted = model(name).fit(table.drop("left"), table["left"])
    assert (fitted.n_features_in_, fitted.feature_names_in_.tolist()) == (2, ["review", "age"])
    assert (fitted.predict(later) == later["left"].to_numpy()).mean() > (0.7 if name == "knn" else 0.77)
    assay.save(fitted, tmp_path / "m.assay")
    assert np.array_equal(assay.load(tmp_path / "m.assay").predict_proba(later), fitted.predict_proba(later))
    assert not any(hasattr(getattr(one, "source", one), "corpus") for one in fitted.columns_)


def test_learn_and_apply(cli, tmp_path):
    tickets().write_csv(tmp_path / "t.csv")
    pl.DataFrame({"age": [30] * 3, "REVIEW": ["I want a ReFund.", "no refunds", None]}).write_csv(
        tmp_path / "new.csv"
    )
    learned = json.loads(cli("learn", "t.csv", "--target", "left", "-o", "m.assay", "--json").out)
    assert learned["columns"] == ["review", "age"]
    assert '└─ review contains "refund": yes' in learned["model"]["text"]
    assert cli("apply", "m.assay", "new.csv", "-o", "out.csv").status == 0
    applied = pl.read_csv(tmp_path / "out.csv")
    assert applied["prediction"].to_list() == ["yes", "no", "no"]
    assert applied["reason"][0] == 'review contains "refund"'


def test_each_fold_has_its_own_vocabulary():
    table = tickets(200).with_row_index()
    rare = table["index"].is_between(1, 2)
    table = table.with_columns(
        review=pl.when(rare).then(pl.col("review") + " zebra").otherwise("review")
    ).drop("index")
    assert "zebra" in words_of(DecisionTree().fit(table.drop("left"), table["left"]).columns_)
    assert "zebra" not in words_of(
        validate(DecisionTree(), table, "left", cv=np.arange(200) % 2).first.columns_
    )
    panels = model("blend").fit(table.drop("left"), table["left"]).panels_
    assert sum("zebra" not in words_of(panel.columns) for panel in panels) >= 1


@pytest.mark.parametrize("name", ["logistic", "blend"])
def test_choosing_among_many_words_does_not_flatter_the_score(name, monkeypatch, cli, tmp_path):
    monkeypatch.setattr(wording, "_MOST_WORDS", 30)
    rng = np.random.default_rng(0)
    pool = ["".join(letters) for letters in rng.choice(list("bcdfgh"), (600, 6))]
    table = pl.DataFrame({"note": [" ".join(rng.choice(pool, 20)) for _ in range(300)], "y": [0, 1] * 150})
    if name == "blend":
        assert assay.mine(table, "y").models.best.validation.score < 0.6
    else:
        assert validate(model(name), table, "y").score < 0.6


@pytest.mark.parametrize("kind", [DecisionTree, RegressionTree, C45Rules, Ripper])
def test_sql_predicts_as_the_model_does(engine, kind):  # noqa: F811
    dialect, run = engine
    rng = np.random.default_rng(0)
    spellings = [["don't", "DON’T"], ["été", "ÉTÉ!"], ["ошибка", "«ОШИБКА»"]]
    others = ["dont", "étés", "сошибка", "a\nb", "50%", "[x]", "*", "some", "more", "words"]
    flags = rng.random((400, 3)) < 0.4
    texts = [
        " ".join(
            rng.permutation(
                [
                    *rng.choice(others, 5),
                    *(rng.choice(own, p=[0.7, 0.3]) for own, on in zip(spellings, row, strict=True) if on),
                ]
            )
        )
        for row in flags
    ]
    frame = pl.DataFrame({"a very long heading " * 3: [None] * 40 + texts[40:]})
    y = np.where(np.arange(400) < 40, 4, flags.sum(axis=1))
    fitted = kind().fit(frame, y + 0.5 if kind is RegressionTree else y)
    assert all(f'"{own[0]}"' in repr(fitted.rules_) for own in spellings)
    later = pl.concat([frame, pl.DataFrame({frame.columns[0]: ["", " ", "Été", "don"]})])
    assert run(fitted.rules_.to_sql(dialect, NAME), later) == fitted.predict(later).tolist()
    assert (
        fitted.rules_.fired(fitted._encode(later)).tolist() == fitted._fired(fitted._encode(later)).tolist()
    )


@pytest.mark.parametrize("name", ["amazon_cells", "imdb", "yelp"])
def test_the_public_files_as_they_are(cli, data, name):
    path = data / "text" / f"{name}_labelled.txt"
    learned = json.loads(cli("learn", path, "--target", "column_2", "--model", "logistic", "--json").out)
    assert learned["rows"] == 1000
    assert learned["model"]["score"] > 0.78


@pytest.mark.parametrize("form", [list, pl.Series, pd.Series, np.array])
def test_a_list_of_texts_will_do_for_a_table(form):
    table = tickets(300)
    fitted = model("bayes").fit(form(table["review"].to_list()), table["left"])
    wanted = model("bayes").fit(table.select("review"), table["left"]).predict_proba(table.select("review"))
    assert np.allclose(fitted.predict_proba(form(table["review"].to_list())), wanted)
    assert fitted.predict(form(["I want a refund", "two refunds"])).tolist() == ["yes", "no"]
