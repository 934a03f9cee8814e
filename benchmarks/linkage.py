"""The public sets with known duplicates, and assay's pairwise F1 on each."""

from typing import NamedTuple

import numpy as np
import polars as pl

from assay.io.reader import load_table
from assay.prepare.duplicates import find_duplicates
from assay.prepare.duplicates.grouping import components
from benchmarks.entities import pairwise_f1


class Case(NamedTuple):
    """`gold` is the file of true pairs and how to read it. FEBRL has none: its ids name the entity."""

    name: str
    files: tuple[str, ...]
    key: str
    target: float
    gold: tuple[str, dict] | None = None


CASES = [
    Case("FEBRL 1", ("febrl-dataset1.csv",), "rec_id", 0.99),
    Case("FEBRL 2", ("febrl-dataset2.csv.gz",), "rec_id", 0.99),
    Case("FEBRL 3", ("febrl-dataset3.csv.gz",), "rec_id", 0.99),
    Case("Fodors-Zagats", ("fodors.csv", "zagats.csv"), "id", 0.95, ("fodors-zagats-gold.csv", {})),
    Case("DBLP-ACM", ("dblp.csv.gz", "acm.csv.gz"), "id", 0.95, ("dblp-acm-gold.csv", {"separator": "%"})),
    Case(
        "Cora", ("cora.csv",), "Entity Id", 0.80, ("cora-gold.csv", {"separator": "|", "has_header": False})
    ),
]


def truth(case, folder):
    """The entity of each row, through both files."""
    ids = [load_table(folder / name).frame[case.key] for name in case.files]
    if case.gold is None:
        return ids[0].str.extract(r"(\d+)")
    left, right = pl.read_csv(folder / case.gold[0], **case.gold[1])
    rows = sum(map(len, ids))
    left = left.replace_strict(ids[0], np.arange(len(ids[0])))
    right = right.replace_strict(ids[-1], np.arange(rows - len(ids[-1]), rows))
    return components(rows, left.to_numpy(), right.to_numpy())


def labels(case, folder):
    return find_duplicates(*(folder / name for name in case.files), ignore=case.key).labels


def score(case, folder):
    return pairwise_f1(labels(case, folder), truth(case, folder))
