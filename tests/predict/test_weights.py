"""One rule for sample weights serves every model."""

import numpy as np
import polars as pl
import pytest

from assay.predict import model

QUICK = {"mlp": {"max_iter": 20, "learning_rate_init": 0.05}, "boosting": {"max_iter": 5, "n_jobs": 1}}


@pytest.mark.parametrize("name", ["tree", "rules", "ripper", "bayes", "logistic", "svm", "mlp", "boosting"])
def test_shares_and_survey_weights_have_no_scale(name):
    random = np.random.default_rng(0)
    X, weights = random.normal(size=(150, 2)), random.uniform(0.5, 2, 150)
    y = X[:, 0] + random.normal(size=150) / 3 > 0
    small, large = (
        model(name, **QUICK.get(name, {})).fit(X, y, weights * scale) for scale in (2.0**-20, 2.0**20)
    )
    assert small.score(X, y) > 0.8
    assert small.predict_proba(X) == pytest.approx(large.predict_proba(X))


@pytest.mark.parametrize("name", ["tree", "rules", "ripper", "knn"])
def test_a_short_list_of_cases_with_their_counts_is_learned(name):
    cases, classes = pl.DataFrame({"a": list("xxyy"), "b": list("uvuv")}), ["yes", "no", "no", "no"]
    assert model(name).fit(cases, classes, [300, 200, 400, 100]).predict(cases).tolist() == classes
