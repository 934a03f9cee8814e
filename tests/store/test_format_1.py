import json
import warnings
import zipfile

import polars as pl
import pytest
from sklearn.exceptions import InconsistentVersionWarning

import assay
from assay.store.known import homes, type_named
from tests.store.fixtures import FOLDER, answers

STORED = sorted(FOLDER.glob("*.assay"))


def types_in(path):
    with zipfile.ZipFile(path) as archive:
        return {record["type"] for record in json.loads(archive.read("model.json"))["objects"]}


def case(path):
    needs_torch = any(homes().get(name, "").startswith("deep.") for name in types_in(path))
    return pytest.param(path, id=path.stem, marks=[pytest.mark.deep] * needs_torch)


def near(value):
    return pytest.approx(value, rel=1e-4, abs=1e-5, nan_ok=True) if isinstance(value, float) else value


@pytest.mark.parametrize("path", [case(path) for path in STORED])
def test_a_stored_model_answers_as_it_did(path):
    then = json.loads(path.with_suffix(".json").read_text())
    with warnings.catch_warnings(action="ignore", category=InconsistentVersionWarning):
        model = assay.load(path)
    now = answers(model, pl.DataFrame(then["rows"]))
    assert then["answers"]
    for name, values in then["answers"].items():
        assert now[name] == [near(value) for value in values], name
    assert str(model)


def test_every_storable_estimator_has_a_fixture():
    estimators = {name for name in homes() if hasattr(type_named(name), "get_params")}
    assert not estimators.difference(*map(types_in, STORED)), "add one with tests.store.fixtures.keep"
