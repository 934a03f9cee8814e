"""RIPPER beside JRip, mean accuracies, and the other models beside hand-written scikit-learn.

JOBS=ripper,accuracy,svm runs only some.
"""

import os
from collections.abc import Iterator

import numpy as np
import pandas as pd
import polars as pl

import assay
from assay.predict import Ripper
from assay.predict.catalogue import model, names
from benchmarks.peers import jrip, pipelines
from benchmarks.timing import DATA, Row, time_call

CASES = DATA.parent / "cases"
OWN = ["bayes", "knn"]
WRAPPED = ["linear", "logistic", "svm", "linear-svm", "mlp", "forest", "boosting"]
SVM_ROWS = 6_000


def classify(name: str) -> tuple[pl.DataFrame, np.ndarray]:
    """A reference table, whose class is last, and each row's fold."""
    path = next(
        path for path in (DATA / "classify").glob(f"{name}.*") if {".arff", ".csv"} & {*path.suffixes}
    )
    return assay.read(path), np.loadtxt(CASES / "folds" / f"{name}.txt", int)


def ripper(name: str, target: str, runs: int) -> Row:
    table, folds = classify(name)
    training, testing = (table.filter(part) for part in (folds != folds[0], folds == folds[0]))
    Ripper().fit(testing[:, :-1], testing[:, -1])
    ours, peer = (
        time_call(lambda: Ripper().fit(training[:, :-1], training[:, -1])),
        jrip.fit(training, testing, runs),
    )
    accuracy, rules = ours.answer.score(testing[:, :-1], testing[:, -1]), len(ours.answer.rules_)
    workload = (
        f"{name}: accuracy {accuracy:.3f} with {rules} rules, "
        f"against {peer.answer[0]:.3f} with {peer.answer[1]}"
    )
    return Row("RIPPER", workload, ours, "Weka's JRip", peer, target)


def accuracy(name: str, target: str) -> Row:
    """The mean over the 20 smaller reference tables, on their ten folds."""
    titles = sorted({path.stem for path in (CASES / "folds").glob("*.txt")} - {"adult", "letter"})
    tables = [classify(title) for title in titles]
    timing = time_call(lambda: np.mean([cross_validated(name, *one) for one in tables], axis=0), runs=1)
    mean, rules = timing.answer
    return Row(
        f"`{name}`, 200 fits",
        f"Mean accuracy {mean:.3f}" + f", {rules:.1f} rules" * bool(rules),
        timing,
        target=target,
    )


def cross_validated(name: str, table: pl.DataFrame, folds: np.ndarray) -> tuple[float, float]:
    right, sizes = 0, []
    for fold in np.unique(folds):
        training, testing = table.filter(folds != fold), table.filter(folds == fold)
        fitted = model(name, task="classification").fit(training[:, :-1], training[:, -1])
        right += (fitted.predict(testing[:, :-1]) == testing[:, -1].to_numpy()).sum()
        sizes.append(len(getattr(fitted, "rules_", ())))
    return right / len(table), np.mean(sizes)


def as_pandas(table: pl.DataFrame) -> pd.DataFrame:
    kinds = {column.name: float if column.dtype.is_numeric() else "category" for column in table}
    return pd.DataFrame(table.to_dict(as_series=False)).astype(kinds)


def beside_scikit_learn(name: str, task: str, title: str, table: pl.DataFrame) -> Row:
    """Fit on three quarters of a table, and score on the rest."""
    table = table.sample(fraction=1, shuffle=True, seed=0).head(SVM_ROWS if name == "svm" else len(table))
    cut, y = len(table) * 3 // 4, table[:, -1].to_numpy()

    def trial(estimator, X):
        return time_call(lambda: estimator.fit(X[:cut], y[:cut]).score(X[cut:], y[cut:]))

    by_hand = (pipelines.classifier if task == "classification" else pipelines.regressor)(name, cut)
    ours, peer = trial(model(name, task=task), table[:, :-1]), trial(by_hand, as_pandas(table[:, :-1]))
    measure = "accuracy" if task == "classification" else "R²"
    workload = f"{title}, {len(table):,} rows: {measure} {ours.answer:.3f} against {peer.answer:.3f}"
    return Row(f"`{name}`", workload, ours, "scikit-learn", peer, "2x" if name in OWN else "Within 10%")


def run() -> Iterator[Row]:
    wanted = os.environ.get("JOBS", ",".join(["ripper", "accuracy", *OWN, *WRAPPED])).split(",")
    if "ripper" in wanted:
        yield from (ripper("adult", "20x", 3), ripper("letter", "", 1), ripper("segment", "", 3))
    if "accuracy" in wanted:
        yield from (accuracy("ripper", "0.867, at most 9 rules"), accuracy("bayes", "0.817"))
    houses = assay.read(DATA / "tables" / "AmesHousing.txt").drop("Order", "PID")
    tables = [("classification", name, classify(name)[0]) for name in ("adult", "letter")]
    for name in filter(wanted.__contains__, OWN + WRAPPED):
        for task, title, table in [*tables, ("regression", "Ames", houses)]:
            if name in names(task):
                yield beside_scikit_learn(name, task, title, table)
