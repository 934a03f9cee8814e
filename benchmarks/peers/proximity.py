"""Times one call in a process of its own, so that its peak memory is its own.

Usage: python -m benchmarks.peers.proximity assay|peer JOB ROWS COLUMNS SEED ANSWER.npy
"""

import sys

import numpy as np

from benchmarks.points import blobs, mixed_groups
from benchmarks.timing import time_call

RAW = {"metric": "euclidean"}


def ours(job: str, points):
    import assay

    match job:
        case "gower":
            return assay.distance.pairwise(points)[0, 1:].copy()
        case "dbscan":
            return assay.cluster.DBSCAN(0.1 if points.shape[1] == 2 else 2, 10, **RAW).fit(points).labels_
        case "single" | "ward" | "average":
            return assay.cluster.Agglomerative(16, job, **RAW).fit(points).linkage_matrix_[:, 2]
        case "diana":
            return assay.cluster.Diana(**RAW).fit(points).linkage_matrix_[:, 2]
        case "kmeans":
            return assay.cluster.KMeans(16, **RAW).fit(points).inertia_
        case "medoids":
            return assay.cluster.KMedoids(16, **RAW).fit(points).inertia_
        case "prototypes":
            return assay.cluster.KPrototypes(8, **RAW).fit(points).inertia_
        case "silhouette":
            return assay.cluster.silhouette(points, (points[:, 0] // 6.25).clip(0, 15), **RAW)
        case "lof":
            return assay.outliers.LOF(20, **RAW).fit(points).scores_


def theirs(job: str, points):
    match job:
        case "dbscan":
            from dbscan import DBSCAN

            return DBSCAN(points, eps=0.1, min_samples=10)[0]
        case "single" | "ward" | "average":
            import fastcluster

            return (fastcluster.linkage if job == "average" else fastcluster.linkage_vector)(points, job)[
                :, 2
            ]
        case "kmeans":
            from sklearn.cluster import KMeans

            return KMeans(16, n_init=10, random_state=0).fit(points).inertia_
        case "medoids":
            from kmedoids import fasterpam
            from sklearn.metrics import euclidean_distances

            return fasterpam(euclidean_distances(points), 16, random_state=0).loss
        case "prototypes":
            from kmodes.kprototypes import KPrototypes

            model = KPrototypes(8, gamma=1, n_init=2, n_jobs=-1, random_state=0)
            return model.fit(points.to_numpy(), categorical=list(range(6, 12))).cost_
        case "silhouette":
            from sklearn.metrics import silhouette_score

            return silhouette_score(points, (points[:, 0] // 6.25).clip(0, 15))
        case "lof":
            from sklearn.neighbors import LocalOutlierFactor

            return -LocalOutlierFactor(20, n_jobs=-1).fit(points).negative_outlier_factor_


def workload(job: str, rows: int, columns: int, seed: int):
    return mixed_groups(rows, seed) if job in ("gower", "prototypes") else blobs(rows, columns, seed)


if __name__ == "__main__":
    side, job, *numbers, path = sys.argv[1:]
    rows, columns, seed = map(int, numbers)
    call, points = ours if side == "assay" else theirs, workload(job, rows, columns, seed)
    call(job, points[:300])  # Loads libraries and kernels.
    timing = time_call(lambda: call(job, points))
    np.save(path, timing.answer)
    print(timing.seconds)
