"""Sentence embeddings beside one-hot words, on the same folds; and `mine` on a long column of text.

It needs the `deep` extra, and downloads the default sentence model.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import assay
from assay.deep import TextEmbedder
from assay.discover.learning import Request, learn
from assay.evaluate import validate
from assay.io.options import ReadOptions
from assay.io.reader import load_table
from assay.quality.profile import Profile
from benchmarks.timing import ASSAY, DATA, WORK, Figure, Row, time_command

FILES = [DATA / "text" / f"{name}_labelled.txt" for name in ("amazon_cells", "imdb", "yelp")]


def figures(validation) -> str:
    return f"accuracy {validation['accuracy']:.3f}, ROC AUC {validation['roc_auc']:.3f}"


def compared(path) -> Iterator[Figure]:
    """What `assay learn --model logistic` scores, with `--embed` and without; and the peer, on its folds."""
    table = load_table([str(path)], ReadOptions()).searching([])
    embedded = table.embedding(["column_1"], TextEmbedder().fit(["text"]))
    words, vectors = (learn(Profile.of(one), "column_2", Request("logistic")) for one in (table, embedded))
    trial = words.trial
    assert all(np.array_equal(a.test, b.test) for a, b in zip(trial.folds, vectors.trial.folds, strict=True))
    folds = np.zeros(trial.table.rows, np.int64)
    for number, fold in enumerate(trial.folds):
        folds[fold.test] = number
    texts = trial.table.columns[0].corpus.texts.gather(trial.table.values[0].astype(np.int64)).to_list()
    peer = make_pipeline(CountVectorizer(binary=True), LogisticRegression())
    one_hot = validate(peer, texts, trial.truth.values.astype(np.int64), cv=folds)
    name = "Every word one-hot, scikit-learn"
    yield Figure("Embeddings", path.name, figures(vectors.validation), name, figures(one_hot), "Higher")
    yield Figure("Words", path.name, figures(words.validation), name, figures(one_hot))


def reviews(rows: int):
    """Pairs of the public sentences, labelled by the first."""
    sentences, random = pl.concat(map(assay.read, FILES)), np.random.default_rng(0)
    first, second = (sentences[random.integers(0, sentences.height, rows)] for _ in range(2))
    columns = {"review": first["column_1"] + " " + second["column_1"], "good": first["column_2"]}
    pl.DataFrame({**columns, "age": random.integers(18, 80, rows)}).write_csv(
        path := WORK / f"reviews-{rows}.csv"
    )
    return path


def run() -> Iterator[Row | Figure]:
    for path in FILES:
        yield from compared(path)
    for rows in (20_000, 200_000):
        timing = time_command(ASSAY, "mine", reviews(rows), "--target", "good", "-o", WORK / "reviews")
        yield Row("Whole process", f"{rows:,} reviews of 24 words", timing)
