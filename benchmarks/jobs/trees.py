"""Trees and rules from trees beside C5.0 and scikit-learn: fitting time, then accuracy and size.

assay's time runs from a frame as `assay.read` returns it. The peers' leaves out their encoding.
"""

import subprocess
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.datasets import make_classification
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import assay
from assay.distance.encoding import learn
from assay.predict import C45Rules, DecisionTree, RegressionTree
from benchmarks.jobs.proximity import rscript
from benchmarks.timing import DATA, ROOT, WORK, Row, Timing, time_call, time_command

CASES = DATA.parent / "cases"


def public(name: str) -> pl.DataFrame:
    return assay.read(next((DATA / "classify").glob(f"{name}.{'csv' if name == 'adult' else 'arff'}*")))


def noisy(rows: int) -> pl.DataFrame:
    """Twenty numbers, of which ten tell the class, and a tenth of the classes drawn at random."""
    numbers, classes = make_classification(rows, 20, n_informative=10, flip_y=0.1, random_state=0)
    return pl.DataFrame(numbers).with_columns(y=classes)


def with_c50() -> Path:
    """R with its C50 package, from conda-forge on first use."""
    home = rscript().parents[1]
    if not (home / "lib" / "R" / "library" / "C50").exists():
        subprocess.run(["micromamba", "install", "-yq", "-p", home, "-c", "conda-forge", "r-c50"], check=True)
    return rscript()


def c50(kind: str, table: pl.DataFrame) -> Timing:
    table.write_csv(WORK / "classes.csv")
    whole = time_command(
        with_c50(), ROOT / "benchmarks" / "peers" / "c50.R", kind, WORK / "classes.csv", runs=1
    )
    seconds, size = whole.answer.split()
    return Timing(float(seconds), int(size))


def scikit_learn(tree, table: pl.DataFrame) -> Timing:
    """Its fastest form: categories as codes, in its own precision and layout."""
    codes = np.nan_to_num(learn(table).values.T, nan=-1)
    numbers = np.asfortranarray(codes[:, :-1], np.float32)
    return time_call(lambda: tree.fit(numbers, codes[:, -1]).get_n_leaves())


def fitted(model, table: pl.DataFrame) -> Timing:
    columns, target = table[:, :-1], table[:, -1]
    model.fit(columns[:500], target[:500])  # Loads the kernels.
    return time_call(lambda: model.fit(columns, target), runs=5)


def speed() -> Iterator[Row]:
    adult, letter = public("adult"), public("letter")
    for name, table, target in [
        ("adult", adult, "2x"),
        ("letter", letter, "2x"),
        ("200k x 20 noisy numbers", noisy(200_000), "5x"),
        ("20k x 20 noisy numbers", noisy(20_000), ""),
    ]:
        peers = {
            "C5.0's C core": c50("tree", table),
            "scikit-learn": scikit_learn(DecisionTreeClassifier(), table),
        }
        faster = min(peers, key=lambda peer: peers[peer].seconds)
        yield Row("Tree", name, fitted(DecisionTree(), table), faster, peers[faster], target)
    hours = adult.select(pl.exclude("hours.per.week"), "hours.per.week")
    peer = scikit_learn(DecisionTreeRegressor(min_samples_leaf=5), hours)
    yield Row("Regression tree", "adult, hours a week", fitted(RegressionTree(), hours), "scikit-learn", peer)
    for name, table in [("adult", adult), ("letter", letter)]:
        yield Row(
            "Rules from a tree", name, fitted(C45Rules(), table), "C5.0's C core", c50("rules", table), "2x"
        )


def mean_accuracy_and_size(model, names: list[str]) -> np.ndarray:
    figures = []
    for name in names:
        table, folds = public(name), np.loadtxt(CASES / "folds" / f"{name}.txt", int)
        columns, target = table[:, :-1], table[:, -1].to_numpy()
        predicted = cross_val_predict(model, columns, target, cv=PredefinedSplit(folds))
        figures.append(((predicted == target).mean(), len(model.fit(columns, target).rules_)))
    return np.mean(figures, axis=0)


def quality() -> Iterator[Row]:
    reference = pl.read_csv(CASES / "classifier-reference.csv").filter(
        ~pl.col("dataset").is_in(["adult", "letter"])
    )
    for title, model, peer, parts, target in [
        ("Tree", DecisionTree(), "C5.0-tree", "leaves", "0.872, at most 25 leaves"),
        ("Rules from a tree", C45Rules(), "C5.0-rules", "rules", "0.875, at most 15 rules"),
    ]:
        theirs = reference.filter(peer=peer)
        names = theirs["dataset"].to_list()
        timing = time_call(lambda model=model, names=names: mean_accuracy_and_size(model, names), runs=1)
        accuracy, size = timing.answer
        yield Row(
            f"{title}: accuracy {accuracy:.3f}, {size:.1f} {parts}",
            f"Mean of {len(names)} tables, ten folds",
            timing,
            f"C5.0: {theirs['accuracy'].mean():.3f}, {theirs['size'].mean():.1f} {parts}",
            target=target,
        )


def run() -> Iterator[Row]:
    yield from speed()
    yield from quality()
