import numpy as np
import polars as pl
import pytest

from assay.predict import model
from assay.report import model_charts


@pytest.mark.parametrize(
    ("name", "drawer", "kind", "words"),
    [
        ("ripper", model_charts.rule_charts, "coverage", "colour is red"),
        ("bayes", model_charts.bayes_charts, "likelihoods", "density"),
        ("logistic", model_charts.wrapped_charts, "coefficients", "1. colour is red"),
        ("linear-svm", model_charts.wrapped_charts, "coefficients", "1. colour is red"),
        ("mlp", model_charts.wrapped_charts, "loss", "epoch"),
        ("forest", model_charts.wrapped_charts, "importance", "colour"),
    ],
)
def test_a_model_draws_what_it_learned(name, drawer, kind, words):
    random = np.random.default_rng(0)
    table = pl.DataFrame({"size": random.normal(size=90), "colour": ["red", "green", "blue"] * 30})
    charts = drawer(model(name).fit(table, table["colour"] == "red"))
    assert list(charts) == [kind] and words in charts[kind]().to_json()
