"""MDL cuts beside optbinning, transformers beside scikit-learn's, and `assay clean` as a whole command."""

import json

import numpy as np
import polars as pl
from sklearn import impute, preprocessing

from assay.prepare import Discretizer, Encoder, Imputer, Scaler
from benchmarks.environments import python_with
from benchmarks.tables import mixed_csv, mixed_table
from benchmarks.timing import ASSAY, ROOT, WORK, Row, Timing, time_call, time_command

EDGES = [0.2, 0.5, 0.9]


def run():
    for rows in (100_000, 1_000_000):
        yield mdl_row(rows, "3x" if rows == 1_000_000 else "")
    table = mixed_table(1_000_000)
    numbers, labels = table.select(pl.selectors.float()), table.select(pl.selectors.string()).drop_nulls()
    yield peer_row("Z-scores", Scaler(), preprocessing.StandardScaler(), numbers)
    yield peer_row("Median imputation", Imputer("median"), impute.SimpleImputer(strategy="median"), numbers)
    yield peer_row("One-hot", Encoder(), preprocessing.OneHotEncoder(dtype=np.int8), labels)
    yield peer_row("Z-scores", Scaler(), preprocessing.StandardScaler(), wide_table())
    # The two measure distance differently, so they choose other neighbours.
    yield peer_row("k-NN imputation", Imputer("knn"), impute.KNNImputer(), numbers.head(20_000), same=False)
    for rows, workload in ((100_000, "100k x 20"), (1_000_000, "1M x 20")):
        yield from command_rows(mixed_csv(rows), workload)


def mdl_row(rows, target):
    """The chance of a class steps at three known values, and both must find those."""
    random = np.random.default_rng(rows)
    values = random.random(rows)
    classes = random.random(rows) < np.array([0.1, 0.6, 0.3, 0.8])[np.searchsorted(EDGES, values)]
    np.save(path := WORK / "mdl.npy", [values, classes])

    def cuts():
        return Discretizer("mdl").fit(values[:, None], classes).cuts_["x0"]

    cuts()
    ours = time_call(cuts, runs=5)
    script = ROOT / "benchmarks" / "peers" / "optbinning_cuts.py"
    peer = json.loads(time_command(optbinning_python(), script, path, runs=1).answer.splitlines()[-1])
    for found, within in ((ours.answer, 0.002), (peer["cuts"], 0.03)):
        assert np.abs(np.subtract.outer(EDGES, found)).min(axis=1).max() < within
    return Row(
        "MDL cuts", f"{rows:,} values", ours, "optbinning", Timing(peer["seconds"], peer["cuts"]), target
    )


def optbinning_python():
    """optbinning pins solvers and a scikit-learn of its own, so it gets its own environment."""
    return python_with("optbinning", "optbinning")


def peer_row(job, step, peer, table, *, same=True):
    step.fit_transform(table.head(500))
    ours, theirs = time_call(lambda: step.fit_transform(table)), time_call(lambda: peer.fit_transform(table))
    expected = theirs.answer[:1000].toarray() if hasattr(theirs.answer, "toarray") else theirs.answer[:1000]
    assert not same or np.allclose(ours.answer.head(1000).to_numpy(), expected, equal_nan=True)
    return Row(job, f"{table.height:,} x {table.width:,}", ours, "scikit-learn", theirs)


def wide_table():
    return pl.DataFrame(np.random.default_rng(0).normal(size=(200, 2000)))


def command_rows(path, workload):
    first, again = WORK / "cleaned.csv", WORK / "replayed.csv"
    yield Row("`assay clean`", workload, time_command(ASSAY, "clean", path, "-o", first))
    replay = time_command(ASSAY, "apply", WORK / "cleaned.recipe.toml", path, "-o", again)
    assert first.read_bytes() == again.read_bytes()
    yield Row("`assay apply`, a recipe", workload, replay)
