import json
import pickle
import zipfile

import numpy as np
import polars as pl
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import assay
from assay.predict import DecisionTree, catalogue, model
from assay.prepare import Encoder, Imputer


@pytest.fixture(scope="module")
def rows():
    rng = np.random.default_rng(0)
    x, label = rng.normal(size=120), rng.choice(["a", "b", "c", None], 120).tolist()
    return pl.DataFrame({"x": x, "label": label}), pl.Series("y", np.where(x > 0.2, "up", "down"))


@pytest.fixture
def saved(rows, tmp_path):
    assay.save(DecisionTree().fit(*rows), tmp_path / "model.assay")
    return tmp_path / "model.assay"


def rewrite(path, change):
    """Replace the archive's members with what `change` makes of them."""
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    index = json.loads(members["model.json"])
    change(index, members)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (members | {"model.json": json.dumps(index)}).items():
            archive.writestr(name, content)


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_every_model_comes_back_whole(rows, tmp_path, task):
    X, y = rows
    for name in catalogue.names(task):
        fitted = model(name, task=task).fit(X, y if task == "classification" else X["x"] * 2.5)
        assay.save(fitted, tmp_path / "m.assay")
        loaded = assay.load(tmp_path / "m.assay")
        assert (str(loaded), loaded.get_params()) == (str(fitted), fitted.get_params()), name
        assert (loaded.predict(X.select("label", "x")) == fitted.predict(X)).all(), name


def test_a_pipeline_of_ours_and_theirs(rows, tmp_path):
    fitted = make_pipeline(Imputer(), Encoder(), LogisticRegression()).fit(*rows)
    assay.save(fitted, tmp_path / "m.assay")
    assert (assay.load(tmp_path / "m.assay").predict_proba(rows[0]) == fitted.predict_proba(rows[0])).all()


def test_code_is_never_saved(rows, tmp_path):
    search = GridSearchCV(DecisionTree(), {"max_depth": [1]}, cv=2).fit(*rows)
    for thing, words in (
        (FunctionTransformer(json.dumps), "never code"),
        (search, "best_estimator_"),
        (rows[0], "assay.write"),
    ):
        with pytest.raises(assay.AssayError, match=words):
            assay.save(thing, tmp_path / "m.assay")
    assert not list(tmp_path.iterdir())


def test_damage_gets_one_clear_error(saved, rows):
    whole, rng, expected = saved.read_bytes(), np.random.default_rng(0), assay.load(saved).predict(rows[0])
    for content in (b"", whole[:200], pickle.dumps({"a": 1})):
        saved.write_bytes(content)
        with pytest.raises(assay.AssayError, match="damaged"):
            assay.load(saved)
    for place in rng.integers(0, len(whole), 150):
        saved.write_bytes(whole[:place] + bytes([whole[place] ^ 0x55]) + whole[place + 1 :])
        try:
            loaded = assay.load(saved)
        except assay.AssayError:
            continue
        assert (loaded.predict(rows[0]) == expected).all()


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda index, _: index.update(format=2), "newer assay"),
        (lambda index, _: index["objects"][0].update(type="os:system"), "newer assay"),
        (lambda index, _: index["objects"][-1]["fields"].update(__class__=1), "damaged"),
        (lambda index, _: index["objects"][-1]["fields"].update(columns_={"tuple": []}), "damaged"),
        (lambda _, members: members.update({"0.npy": pickle.dumps(np.zeros(1))}), "damaged"),
    ],
)
def test_an_edited_file_is_refused(saved, change, words):
    rewrite(saved, change)
    with pytest.raises(assay.AssayError, match=words):
        assay.load(saved)
