"""Estimators on Dask dataframes."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

from assay import AssayError, AssayWarning
from assay.cluster import Agglomerative
from assay.predict import DecisionTree, NaiveBayes
from assay.prepare import Scaler


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(0)
    size = np.sort(rng.normal(size=5000))
    return pd.DataFrame(
        {"size": size, "town": rng.choice(["a", "b"], 5000), "big": np.where(size > 1, "1", "0")}
    )


def test_a_model_with_no_partitioned_form_says_that_it_used_a_sample(frame, small_samples):
    spread = dd.from_pandas(frame, 5)
    with pytest.warns(AssayWarning, match="uniform sample of 2,000 of the 5,000 rows"):
        tree = DecisionTree().fit(spread[["size", "town"]], spread["big"])
    assert tree.score(frame[["size", "town"]], frame["big"]) > 0.99


def test_scoring_is_lazy_and_gives_what_it_gives_in_memory(frame):
    rows = frame[["size", "town"]]
    tree, spread = DecisionTree().fit(rows, frame["big"]), dd.from_pandas(rows, 5)
    some = spread[spread["size"] > 0]
    predicted, chances = tree.predict(some), tree.predict_proba(some)
    assert predicted.npartitions == 5
    assert predicted.compute().to_dict() == pd.Series(tree.predict(rows))[rows["size"] > 0].to_dict()
    assert (chances.compute().to_numpy() == tree.predict_proba(rows[rows["size"] > 0])).all()


def test_a_named_index_is_no_feature(frame):
    spread = dd.from_pandas(frame.rename_axis("key"), 2)
    rows, classes = spread[["size", "town"]], spread["big"]
    model = NaiveBayes().fit(rows, classes)
    assert list(model.feature_names_in_) == ["size", "town"]
    assert model.score(rows, classes) > 0.9


def test_a_transformer_gives_a_dask_dataframe(frame):
    scaled = Scaler().fit_transform(dd.from_pandas(frame[["size"]], 3)).compute()
    assert scaled["size"].to_list() == pytest.approx(
        Scaler().fit_transform(frame[["size"]])["size"].to_list()
    )


def test_a_method_that_labels_only_its_own_rows_is_refused(frame):
    with pytest.raises(AssayError, match="all rows in memory"):
        Agglomerative().fit_predict(dd.from_pandas(frame[["size"]], 3))
