"""Ordinary tables on which a detector or a clustering is easily wrong."""

import json

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import silhouette_score

from assay.cluster import Agglomerative, KMedoids
from assay.distance import Metric, distance
from assay.outliers import Outliers


@pytest.mark.parametrize("seed", range(3))
def test_an_exact_total_has_no_wrong_cell_until_one_is_planted(seed):
    a, b = np.random.default_rng(seed).lognormal([[3], [2]], 1, (2, 2000)).round(2)
    total = (a + b).round(2)
    total[np.argsort(total)[1000]] += 9
    table = pl.DataFrame({"a": a, "b": b, "total": total})
    model = Outliers().fit(table)
    blamed = [reason.position for reason in model.explain(table, model.flagged_) if reason.implied]
    assert blamed == np.flatnonzero(np.abs(total - a - b) > 1).tolist()


def test_written_rows_keep_unreadable_cells_and_every_reason(cli, file, tmp_path):
    values = [*np.random.default_rng(0).normal(50, 1, 200).round(1), 500, 900]
    file("x\n5o.1\n" + "".join(f"{value}\n" for value in values))
    cli("outliers", "table.csv", "--top", 1, "-o", "out.csv")
    written = pl.read_csv(tmp_path / "out.csv", infer_schema=False)
    assert written["x"][0] == "5o.1"
    assert written.filter(unusual="true")["reason"].count() == 2


def test_a_far_row_joins_no_segment(cli, file):
    points = np.random.default_rng(0).normal(np.repeat([0, 10, 1e5], [500, 500, 1])[:, None], 1, (1001, 2))
    found = json.loads(cli("cluster", file(pl.DataFrame(points).write_csv()), "--json").out)
    assert ([one["size"] for one in found["clusters"]], found["noise"]) == ([500, 500], 1)


def test_values_heaped_on_round_numbers_are_one_cloud(cli, file):
    rng = np.random.default_rng(0)
    z = rng.normal(50, 10, 1000)
    heaped = pl.DataFrame({"x": np.where(rng.random(1000) < 0.9, z.round(-1), z.round())})
    assert "no clear segments" in cli("cluster", file(heaped.write_csv())).out


def test_a_named_metric_gives_its_own_silhouette_and_row_names_are_left_out(cli, file):
    points = np.array([[1, 10], [1, 20], [2, 10], [8, 80], [8, 90], [9, 80]])
    path = file(pl.DataFrame({"p": [*"ABCDEF"], "x": points[:, 0], "y": points[:, 1]}).write_csv())
    found = json.loads(
        cli("cluster", path, "-k", 2, "--method", "kmeans", "--metric", "euclidean", "--json").out
    )
    assert found["silhouette"] == pytest.approx(silhouette_score(points, [0, 0, 0, 1, 1, 1]))
    assert [(one["rows"], one["hits"]) for one in found["clusters"]] == [(3, 3), (3, 3)]


def test_options_apply_to_a_metric_object():
    assert distance([1, 2], [3, 5], Metric("minkowski"), p=1) == 5


def test_a_refined_hierarchy_cuts_as_it_fitted():
    model = Agglomerative(4, refine=True).fit(np.random.default_rng(0).normal(size=(200, 2)))
    assert model.cut(4).tolist() == model.labels_.tolist()


def test_sampled_medoids_differ():
    values = np.array([0.0] * 500 + [1, 2])[:, None]
    assert sorted(values[KMedoids(3, max_samples=10).fit(values).medoid_indices_, 0]) == [0, 1, 2]
