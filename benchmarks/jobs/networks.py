"""The networks' accuracy and time, beside scikit-learn on pixels and on counts of items."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from sklearn.datasets import load_digits
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction import DictVectorizer
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from assay.deep import CNNClassifier, RNNClassifier
from assay.evaluate import validate
from benchmarks.timing import Figure, Row, time_call
from tests.deep import tasks


def digits() -> Iterator[Row | Figure]:
    X, y = load_digits(return_X_y=True)
    for title, folds in (
        ("shuffled", StratifiedKFold(5, shuffle=True, random_state=0)),
        ("in order", StratifiedKFold(5)),
    ):
        ours, theirs = (validate(model, X, y, cv=folds)["accuracy"] for model in (CNNClassifier(), SVC()))
        yield Figure(
            "CNN, accuracy", f"digits, 5 folds {title}", f"{ours:.3f}", "SVC", f"{theirs:.3f}", "0.98"
        )
    yield Row("CNN, fit", "digits", time_call(lambda: CNNClassifier().fit(X, y)))


def order() -> Iterator[Row | Figure]:
    counting = make_pipeline(DictVectorizer(), RandomForestClassifier(random_state=0))
    for task in tasks.ORDER_ONLY:
        (X, y), (later, truth) = tasks.generated(task, 1000), tasks.generated(task, 2000, 1)
        ours = RNNClassifier().fit(X, y).score(later, truth)
        theirs = counting.fit(map(Counter, X), y).score(map(Counter, later), truth)
        workload = f"{task.__name__.replace('_', ' ')}, 1,000 sequences"
        yield Figure("RNN, accuracy", workload, f"{ours:.3f}", "A forest on counts", f"{theirs:.3f}", "0.95")
    for rows in (2_000, 20_000):
        X, y = tasks.generated(tasks.before, rows)
        yield Row("RNN, fit", f"{rows:,} sequences", time_call(lambda X=X, y=y: RNNClassifier().fit(X, y)))


def run() -> Iterator[Row | Figure]:
    CNNClassifier(max_iter=1).fit(np.eye(4), [0, 1, 0, 1])  # Loads PyTorch outside the timed part.
    yield from digits()
    yield from order()
