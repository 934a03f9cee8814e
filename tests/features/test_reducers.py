import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn import datasets, decomposition
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.manifold import trustworthiness
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import assay
from assay import AssayError
from assay.features import LDA, PCA, SVD, TSNE, Autoencoder
from assay.predict import NaiveBayes
from tests.predict.messy import messy

W13 = [4.2, 2.1, 0.9, 0.5, 0.3]
W14 = [5.4, 2.8, 1.6, 1.1, 0.8, 0.4, 0.3, 0.2, 0.2, 0.1, 0.1, 0]
WINE, CULTIVARS = datasets.load_wine(return_X_y=True)
REDUCERS = [PCA(2), SVD(), LDA(1), TSNE(max_iter=250, max_rows=20), Autoencoder(max_iter=5)]


def with_eigenvalues(eigenvalues, rows=60):
    """Rows whose covariance matrix has exactly these eigenvalues."""
    random, width = np.random.default_rng(0), len(eigenvalues)
    noise = random.normal(size=(rows, width))
    scores = np.linalg.qr(noise - noise.mean(axis=0))[0] * np.sqrt(np.array(eigenvalues) * (rows - 1))
    return scores @ np.linalg.qr(random.normal(size=(width, width)))[0]


def same_but_for_signs(ours, theirs, tolerance=1e-7):
    np.testing.assert_allclose(np.abs(ours.to_numpy()), np.abs(theirs), atol=tolerance)


def test_w13():
    rows = with_eigenvalues(W13)
    table = PCA(standardize=False).fit(rows).to_polars()
    np.testing.assert_allclose(table["eigenvalue"], W13)
    np.testing.assert_allclose(table["cumulative"], [0.525, 0.7875, 0.9, 0.9625, 1])
    counts = [PCA(rule, standardize=False).fit(rows).n_components_ for rule in (0.9, "kaiser", "elbow")]
    assert counts == [3, 2, 2]


def test_w14():
    rows = with_eigenvalues(W14)
    assert PCA(0.9, standardize=False).fit(rows).n_components_ == 5
    kaiser = PCA("kaiser", standardize=False).fit(rows)
    assert kaiser.n_components_ == 4
    assert kaiser.explained_variance_ratio_.sum() == pytest.approx(0.8385, abs=5e-5)


@pytest.mark.parametrize("rows", [WINE, WINE[::20], WINE + 1e6], ids=["tall", "wide", "far"])
@pytest.mark.parametrize("whiten", [False, True])
def test_pca_agrees_with_scikit_learn(rows, whiten):
    ours, theirs = PCA(4, whiten=whiten), decomposition.PCA(4, whiten=whiten, svd_solver="full")
    expected = theirs.fit_transform(StandardScaler().fit_transform(rows))
    np.testing.assert_allclose(ours.fit_transform(rows), expected, atol=1e-6)
    np.testing.assert_allclose(ours.explained_variance_, theirs.explained_variance_)
    np.testing.assert_allclose(ours.explained_variance_ratio_, theirs.explained_variance_ratio_)


def test_loadings_are_correlations_and_all_components_restore_the_rows():
    pca = PCA().fit(WINE)
    components = pca.transform(WINE)
    assert pca.loadings_["PC2"][3] == pytest.approx(np.corrcoef(WINE[:, 3], components["PC2"])[0, 1])
    np.testing.assert_allclose(pca.inverse_transform(components), WINE)


def test_every_column_weighs_the_same_whatever_its_kind():
    table = messy(300, 0)[0].with_columns(tick=pl.when(pl.col("count") > 4).then(pl.lit("t")), same=1)
    assert PCA().fit(table).eigenvalues_.sum() == pytest.approx(table.width - 1)


def test_svd_agrees_with_scikit_learn_dense_or_sparse():
    theirs, ours = decomposition.TruncatedSVD(3, random_state=0), SVD(3)
    expected = theirs.fit_transform(WINE)
    same_but_for_signs(ours.fit_transform(WINE), expected)
    np.testing.assert_allclose(ours.explained_variance_ratio_, theirs.explained_variance_ratio_)
    same_but_for_signs(SVD(3).fit_transform(sparse.csr_matrix(WINE)), expected)


def test_lda_agrees_with_scikit_learn_and_takes_amounts():
    expected = LinearDiscriminantAnalysis().fit_transform(WINE, CULTIVARS)
    same_but_for_signs(LDA().fit_transform(WINE, CULTIVARS), expected)
    many = np.tile(WINE, (10, 1)), np.tile(CULTIVARS, 10)
    same_but_for_signs(LDA().fit_transform(*many), LinearDiscriminantAnalysis().fit_transform(*many), 0.01)
    table, amounts = messy(4000, 1)
    assert abs(np.corrcoef(LDA(1).fit_transform(table, amounts)["LD1"], amounts)[0, 1]) > 0.85


def test_tsne_keeps_neighbours_even_for_rows_that_it_never_saw():
    tsne = TSNE(max_iter=300).fit(WINE[::2])
    np.testing.assert_allclose(tsne.transform(WINE[::2]), tsne.embedding_, atol=1e-6)
    assert trustworthiness(StandardScaler().fit_transform(WINE), tsne.transform(WINE).to_numpy()) > 0.88


def test_an_autoencoder_follows_a_curve_that_a_component_cannot():
    angles = np.linspace(0, 4, 200)
    arc = np.column_stack([np.cos(angles), np.sin(angles), angles])
    coder = Autoencoder(1).fit(arc)
    assert coder.explained_ > 0.97 > 0.8 > PCA(1).fit(arc).explained_variance_ratio_[0]
    assert np.abs(coder.inverse_transform(coder.transform(arc)).to_numpy() - arc).mean() < 0.1


@pytest.mark.parametrize("reducer", REDUCERS, ids=repr)
def test_the_contract_of_scikit_learn(reducer):
    results = check_estimator(reducer, on_fail=None, on_skip=None)
    assert [(one["check_name"], one["exception"]) for one in results if one["status"] == "failed"] == []


@pytest.mark.parametrize("reducer", REDUCERS, ids=repr)
def test_mixed_rows_are_reduced_one_by_one_and_after_storing(reducer, tmp_path):
    (table, amounts), later = messy(120, 0), messy(40, 1, strange=True)[0]
    components = reducer.fit(table, amounts > 1).transform(later)
    assert components.columns == list(reducer.get_feature_names_out())
    assert np.isfinite(components.to_numpy()).all()
    np.testing.assert_allclose(reducer.transform(later[5:6, ::-1]), components[5:6], atol=1e-6)
    assay.save(reducer, tmp_path / "step.assay")
    loaded = assay.load(tmp_path / "step.assay")
    assert loaded.transform(later).equals(components)
    assert str(loaded) == str(reducer) != repr(reducer)


def test_a_grid_search_over_components_of_a_pandas_frame():
    frame = pd.DataFrame(WINE).add_prefix("c")
    search = GridSearchCV(make_pipeline(PCA(), NaiveBayes()), {"pca__n_components": [1, "kaiser"]}, cv=3)
    assert search.fit(frame, CULTIVARS).best_params_ == {"pca__n_components": "kaiser"}


@pytest.mark.parametrize(
    ("reducer", "words"),
    [
        (PCA(14), "at most 13"),
        (PCA(1.5), "neither a count nor a share"),
        (PCA("keiser"), 'Did you mean "kaiser"'),
        (PCA(0), "at least 1"),
        (LDA(3), "3 classes"),
        (TSNE(4), "at most 3"),
    ],
)
def test_impossible_numbers_of_components_are_refused(reducer, words):
    with pytest.raises(AssayError, match=words):
        reducer.fit(WINE, CULTIVARS)


def test_the_first_components_of_a_wide_table_are_exact():
    table = np.random.default_rng(0).normal(size=(200, 300))
    few, every = PCA(3).fit(table), PCA().fit(table)
    np.testing.assert_allclose(few.components_, every.components_[:3], atol=1e-9)
    np.testing.assert_allclose(few.explained_variance_ratio_, every.explained_variance_ratio_[:3])
