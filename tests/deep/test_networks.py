import random
from collections import Counter

import numpy as np
import polars as pl
import pytest
from sklearn.datasets import load_digits
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction import DictVectorizer
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.utils.estimator_checks import check_estimator

import assay
from assay._runtime.blocks import watching
from assay.deep import CNNClassifier, RNNClassifier
from assay.deep.network import ACTIVATIONS
from assay.evaluate import validate
from tests.deep import tasks

pytestmark = pytest.mark.deep
DIGITS = load_digits(return_X_y=True)


@pytest.fixture(params=["cnn", "rnn"])
def small(request):
    """A quick model, and rows for it."""
    rows = (
        (DIGITS[0][:200], DIGITS[1][:200]) if request.param == "cnn" else tasks.generated(tasks.before, 200)
    )
    return (CNNClassifier if request.param == "cnn" else RNNClassifier)(width=8, max_iter=3), *rows


def test_digits():
    X, later, y, truth = train_test_split(*DIGITS, random_state=0)
    assert CNNClassifier().fit(X, y).score(later, truth) >= 0.98


def test_a_shape_anywhere_in_a_signal():
    model = CNNClassifier().fit(*tasks.generated(tasks.blip, 400))
    assert model.score(*tasks.generated(tasks.blip, 400, 1)) > 0.95


@pytest.mark.parametrize("task", tasks.ORDER_ONLY)
def test_order_alone_is_learned(task):
    (X, y), (later, truth) = tasks.generated(task, 1000), tasks.generated(task, 500, 1)
    counting = make_pipeline(DictVectorizer(), RandomForestClassifier(30, random_state=0))
    assert counting.fit(map(Counter, X), y).score(map(Counter, later), truth) < 0.58
    assert RNNClassifier().fit(X, y).score(later, truth) > 0.95


@pytest.mark.parametrize(
    ("cell", "task"), [("rnn", tasks.before), ("gru", tasks.before), ("lstm", tasks.rising)]
)
def test_every_cell(cell, task):
    model = RNNClassifier(cell, depth=2, width=24).fit(*tasks.generated(task, 400))
    assert model.score(*tasks.generated(task, 300, 1)) > 0.95


@pytest.mark.parametrize(
    "model",
    [
        CNNClassifier(1, 8, max_iter=12, learning_rate_init=0.03),
        RNNClassifier(width=8, max_iter=8, learning_rate_init=0.03),
    ],
)
def test_scikit_learn_contract(model):
    results = check_estimator(model, on_fail=None, on_skip=None)
    assert {one["check_name"]: one["exception"] for one in results if one["status"] == "failed"} == {}


def test_a_seed_decides_all_and_global_state_is_left_alone(small):
    import torch

    def state():
        numpy = np.random.get_state()[1].tolist()  # noqa: NPY002
        return torch.get_rng_state().tolist(), torch.get_num_threads(), numpy, random.getstate()

    model, X, y = small
    before = state()
    one, again, other = (model.set_params(random_state=seed).fit(X, y).predict_proba(X) for seed in (1, 1, 2))
    assert state() == before
    assert (one == again).all()
    assert not np.allclose(one, other)
    serial, threaded = (validate(model, X, y, cv=2, n_jobs=jobs) for jobs in (1, 2))
    assert (serial.first.predict_proba(X) == threaded.first.predict_proba(X)).all()


def test_a_row_is_judged_alone(small):
    model, X, y = small
    together = model.fit(X, y).predict_proba(X)
    assert np.allclose(together[:5], [model.predict_proba(X[at : at + 1])[0] for at in range(5)], atol=1e-9)


def test_parameters_shape_the_network(small):
    model, X, y = small

    def fitted(**parameters):
        return type(model)(**model.get_params() | parameters).fit(X, y)

    sizes = [
        sum(map(np.size, fitted(depth=d, width=w).weights_.values())) for d, w in [(2, 4), (3, 4), (3, 8)]
    ]
    assert sizes == sorted(set(sizes))
    assert len({fitted(activation=name, max_iter=1).loss_curve_[0] for name in ACTIVATIONS}) == len(
        ACTIVATIONS
    )
    for wrong in (
        {"depth": 0},
        {"activation": "rellu"},
        {"dropout": 1},
        {"device": "abacus"},
        {"width": 10**6},
    ):
        with pytest.raises(assay.AssayError, match=next(iter(wrong))):
            fitted(**wrong)


def test_early_stopping_keeps_the_best_pass(capsys):
    X, y = DIGITS[0][:300], np.random.default_rng(0).integers(0, 2, 300)
    model, seen = CNNClassifier(width=16, verbose=True), []
    with watching(lambda label, done, total: seen.append(label)):
        model.fit(X, y)
    assert model.best_iter_ == model.validation_loss_.argmin() + 1 < model.n_iter_ < model.max_iter
    assert log_loss(y, model.predict_proba(X)) > 2 * model.loss_curve_[-1]
    assert f"training, pass {model.n_iter_}" in seen
    assert capsys.readouterr().err.count("held out") == model.n_iter_
    drawn = assay.plot(model).to_dict()["layer"][0]["data"]["values"]
    assert [one["value"] for one in drawn] == [*model.loss_curve_, *model.validation_loss_]


def test_saved_and_loaded(small, tmp_path):
    model, X, y = small
    assay.save(model.fit(X, [f"class {code}" for code in y]), tmp_path / "m.assay")
    loaded = assay.load(tmp_path / "m.assay")
    assert (loaded.predict_proba(X) == model.predict_proba(X)).all()
    assert (str(loaded), loaded.predict(X).tolist()) == (str(model), model.predict(X).tolist())


def test_a_model_from_a_gpu_predicts_without_it(small, tmp_path):
    model, X, y = small
    expected = model.set_params(device="cpu").fit(X, y).predict_proba(X)
    assay.save(model.set_params(device="cuda:99"), tmp_path / "m.assay")
    assert (assay.load(tmp_path / "m.assay").predict_proba(X) == expected).all()


def test_a_full_gpu_is_one_error(small, monkeypatch):
    import torch

    def full(*given, **named):
        raise torch.OutOfMemoryError

    model, X, y = small
    monkeypatch.setattr(torch.nn.Linear, "forward", full)
    with pytest.raises(assay.AssayError, match="batch_size"):
        model.fit(X, y)


def test_series_may_be_tensors():
    import torch

    X, y = tasks.generated(tasks.rising, 40)
    model = RNNClassifier(width=4, max_iter=1).fit(list(map(torch.tensor, X)), y)
    assert (model.predict_proba(list(map(torch.tensor, X))) == model.predict_proba(X)).all()


def test_in_a_pipeline_and_a_search():
    pipeline = make_pipeline(MinMaxScaler(), CNNClassifier(width=16))
    search = GridSearchCV(pipeline, {"cnnclassifier__max_iter": [1, 12]}, cv=2).fit(
        DIGITS[0][:400], DIGITS[1][:400]
    )
    assert search.best_params_ == {"cnnclassifier__max_iter": 12}
    assert search.best_score_ > 0.85


def test_a_log_read_as_sequences_is_validated_and_searched():
    X, y = tasks.generated(tasks.before, 400)
    log = pl.DataFrame(
        [(who, at, one) for who, row in enumerate(X) for at, one in enumerate(row)], list("ite"), orient="row"
    )
    sequences = assay.read_sequences(log.sample(fraction=1, shuffle=True, seed=0), id="i", time="t", item="e")
    y = y[list(map(int, sequences.ids))]
    assert validate(RNNClassifier(width=16), sequences, y, cv=2)["accuracy"] > 0.95
    search = GridSearchCV(RNNClassifier(max_iter=1), {"width": [4]}, cv=2, error_score="raise")
    assert search.fit(sequences, y).best_estimator_.rows_ == 400
