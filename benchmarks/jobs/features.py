"""Reductions and selectors beside scikit-learn's, and `assay features` on a tall and a wide table."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from sklearn import decomposition, manifold
from sklearn import feature_selection as selection
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from assay.features import LDA, PCA, SVD, TSNE, Selector
from benchmarks.tables import mixed_csv
from benchmarks.timing import ASSAY, DATA, WORK, Row, time_call, time_command

NEAR, TWICE = "Within 10%", "2x"


def scaled(step):
    return make_pipeline(StandardScaler(), step)


# Title, rows, columns, whether the target is classes, ours, scikit-learn's, and the target.
CASES = [
    ("PCA", 1_000_000, 20, True, PCA(5), scaled(decomposition.PCA(5)), NEAR),
    ("PCA, 90%", 20_000, 200, True, PCA(0.9), scaled(decomposition.PCA(0.9)), NEAR),
    ("PCA", 2_000, 2_000, True, PCA(10), scaled(decomposition.PCA(10)), NEAR),
    ("PCA", 200, 2_000, True, PCA(10), scaled(decomposition.PCA(10)), NEAR),
    ("SVD", 200_000, 50, True, SVD(5), decomposition.TruncatedSVD(5), NEAR),
    ("LDA", 200_000, 50, True, LDA(), LinearDiscriminantAnalysis(), NEAR),
    ("t-SNE", 600, 20, True, TSNE(), scaled(manifold.TSNE()), NEAR),
    (
        "Information gain",
        *(10_000, 20, True, Selector("information_gain", 3)),
        *(selection.SelectKBest(selection.mutual_info_classif, k=3), TWICE),
    ),
    (
        "Forward selection",
        *(5_000, 40, False, Selector("forward", 3)),
        *(selection.SequentialFeatureSelector(LinearRegression(), n_features_to_select=3), TWICE),
    ),
]


def workload(rows: int, columns: int, classes: bool) -> tuple[np.ndarray, np.ndarray]:
    """Numbers of which the first three decide the target."""
    random = np.random.default_rng(0)
    numbers = random.normal(size=(rows, columns))
    amounts = numbers[:, :3].sum(axis=1) + random.normal(size=rows)
    return numbers, np.digitize(amounts, [-1, 1]) if classes else amounts


def compared(title, rows, columns, classes, ours, theirs, target) -> Row:
    numbers, goal = workload(rows, columns, classes)
    mine, peer = (
        time_call(lambda step=step: step.fit_transform(numbers, goal).shape) for step in (ours, theirs)
    )
    assert mine.answer == peer.answer, title
    if isinstance(ours, Selector):
        assert (ours.get_support() == theirs.get_support()).all(), title
    return Row(title, f"{rows:,} x {columns:,}", mine, "scikit-learn", peer, target)


def run() -> Iterator[Row]:
    yield from (compared(*case) for case in CASES)
    numbers, classes = workload(2_000, 2_000, True)
    pl.DataFrame(numbers.round(3)).with_columns(outcome=classes).write_csv(wide := WORK / "wide.csv")
    files = [("1M x 20", mixed_csv(1_000_000)), ("2,000 x 2,000", wide)]
    telco = DATA / "tables" / "telco-churn.csv"
    yield Row(
        "`assay features --target`", "Telco", time_command(ASSAY, "features", telco, "--target", "Churn")
    )
    for size, path in files:
        yield Row(
            "`assay features --target`", size, time_command(ASSAY, "features", path, "--target", "outcome")
        )
        yield Row("`assay features`", size, time_command(ASSAY, "features", path))
