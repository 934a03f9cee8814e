"""`assay anonymize` and `assay privacy` as whole commands, and what anonymising costs a tree."""

import csv
import sys
from collections import Counter

import numpy as np
import polars as pl
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

import assay
from assay.evaluate import validate
from assay.predict import DecisionTree
from benchmarks.timing import ASSAY, DATA, ROOT, WORK, Figure, Row, time_command

ADULT = DATA / "classify" / "adult.csv.gz"
QUASI = ["age", "sex", "race", "education", "marital.status", "occupation"]
K = 10


def run():
    out, theirs = WORK / "anonymised.csv", WORK / "anonymised-by-peer.csv"
    ours = anonymised(ADULT, out)
    script = ROOT / "benchmarks" / "peers" / "anonypy_mondrian.py"
    peer = time_command(sys.executable, script, ADULT, theirs, K, *QUASI, runs=1)
    assert smallest_group(theirs) >= K
    yield Row("`assay anonymize`", "adult, k = 10 on 6 columns", ours, "anonypy", peer, "5 s")
    for name, accuracy in (("assay's tree", own_accuracy), ("scikit-learn's tree", plain_accuracy)):
        before, after = accuracy(ADULT), accuracy(out)
        yield Figure(
            f"Accuracy of {name}",
            "adult, k = 10",
            f"{after:.3f}",
            "not anonymised",
            f"{before:.3f}",
            "within 0.03",
        )
    larger = tenfold()
    yield Row("`assay anonymize`", "adult x 10", anonymised(larger, out))
    for workload, path in (("adult", ADULT), ("adult x 10", larger)):
        yield Row("`assay privacy`", workload, time_command(ASSAY, "privacy", path))


def anonymised(source, out):
    timing = time_command(ASSAY, "anonymize", source, "--quasi", ",".join(QUASI), "--k", K, "-o", out)
    assert smallest_group(out) >= K
    return timing


def smallest_group(path):
    with path.open(newline="") as stream:
        return min(Counter(tuple(row[name] for name in QUASI) for row in csv.DictReader(stream)).values())


def tenfold():
    """Ten times the rows, with ages and occupations drawn afresh so that they are not mere copies."""
    random, path = np.random.default_rng(0), WORK / "adult-tenfold.csv"
    table = pl.concat([pl.read_csv(ADULT)] * 10)
    age, occupation = table["age"] + random.integers(0, 6, table.height), table["occupation"].shuffle(0)
    table.with_columns(age, occupation).write_csv(path)
    return path


def own_accuracy(path):
    return validate(DecisionTree(), assay.read(path), "income")["accuracy"]


def plain_accuracy(path):
    """As a recipient would use the file: every range and set is just a label."""
    table = pl.read_csv(path, infer_schema_length=None).drop("fnlwgt")
    labels = table.select(pl.selectors.string()).drop("income").fill_null("?")
    encoded = OneHotEncoder(sparse_output=False, min_frequency=20).fit_transform(labels)
    features = np.hstack([encoded, table.select(pl.selectors.numeric()).to_numpy()])
    tree, folds = (
        DecisionTreeClassifier(max_depth=10, random_state=0),
        StratifiedKFold(5, shuffle=True, random_state=0),
    )
    return cross_val_score(tree, features, table["income"].to_numpy(), cv=folds).mean()
