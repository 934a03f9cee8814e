from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import assay
from assay import AssayError, cluster, outliers


def table(rows, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=rows) + 8 * rng.integers(0, 2, rows)
    return pl.DataFrame(
        {"x": x, "y": np.sin(x) + rng.normal(0, 0.1, rows), "side": np.where(x > 4, "r", "l")}
    )


def reloaded(model, tmp_path):
    assay.save(model, tmp_path / "model.assay")
    return assay.load(tmp_path / "model.assay")


@pytest.mark.parametrize("name", outliers.__all__)
def test_a_stored_detector_scores_alike(name, tmp_path):
    model, later = getattr(outliers, name)().fit(table(300)), table(40, 1).with_columns(pl.col("y") * 3)
    loaded = reloaded(model, tmp_path)
    np.testing.assert_array_equal(loaded.decision_function(later), model.decision_function(later))
    assert name != "Outliers" or loaded.explain(later) == model.explain(later)


@pytest.mark.parametrize("name", ["KMeans", "KPrototypes", "KMedoids", "DBSCAN", "Agglomerative", "Diana"])
def test_a_stored_clustering_labels_alike(name, tmp_path):
    model = getattr(cluster, name)().fit(table(300))
    first, second = (
        one.cut(4) if hasattr(one, "cut") else one.predict(table(40, 1))
        for one in (model, reloaded(model, tmp_path))
    )
    assert first.tolist() == second.tolist()


def test_centres_are_stored_without_the_rows(tmp_path):
    loaded = reloaded(cluster.KPrototypes(2).fit(table(5000)), tmp_path)
    assert (tmp_path / "model.assay").stat().st_size < 10_000
    with pytest.raises(AssayError, match="no rows to draw"):
        assay.plot(loaded)


def test_the_command_applies_a_stored_detector(cli, file, tmp_path):
    reloaded(outliers.Outliers().fit(table(300)), tmp_path)
    cli("apply", "model.assay", file("side,y,x\nl,0,0\nl,0,90\n"), "-o", "out.csv")
    assert assay.read("out.csv")["prediction"].to_list() == [1, -1]


def test_parts_that_do_not_fit_together_are_refused(tmp_path):
    default, lof, means = (
        outliers.Outliers().fit(table(300)),
        outliers.LOF().fit(table(50)),
        cluster.KPrototypes(2).fit(table(50)),
    )
    default.strangeness_.checks.labels[2].tree.children[0] = 10**6
    lof.counts_ = lof.counts_[:5]
    means.centres_ = replace(means.centres_, points=means.centres_.points[:1])
    for model in (default, lof, means):
        with pytest.raises(AssayError, match="damaged"):
            reloaded(model, tmp_path)
