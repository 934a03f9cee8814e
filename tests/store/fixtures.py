"""Stored models in `format-1`, each with rows and what it answered when it was written.

For a new storable estimator, call `keep("Name", fitted, rows)` once, and commit the two files.
"""

import json
from pathlib import Path

import numpy as np
import polars as pl

import assay

FOLDER = Path(__file__).parent / "format-1"
METHODS = ("predict", "predict_proba", "score_samples", "transform")


def answers(model, rows):
    """What a model gives for some rows, as named columns of plain values."""
    given = {name: getattr(model, name)(rows) for name in METHODS if hasattr(model, name)}
    given |= {name: getattr(model, name) for name in ("labels_", "scores_") if hasattr(model, name)}
    if hasattr(model, "rules_"):
        given["reasons"] = model.reasons(rows)
    return {f"{name} {column.name}": column.to_list() for name in given for column in _frame(given[name])}


def keep(name, model, rows):
    """Write a new fixture. One that exists is never replaced."""
    stored = FOLDER / f"{name}.assay"
    assert not stored.exists(), f"{stored} is how an earlier release wrote it"
    content = {"rows": rows.to_dict(as_series=False), "answers": answers(model, rows)}
    stored.with_suffix(".json").write_text(json.dumps(content) + "\n")
    assay.save(model, stored)


def _frame(values):
    if not isinstance(values, pl.DataFrame):
        table = np.asarray(values).reshape(len(values), -1)
        values = pl.DataFrame({str(place): column.tolist() for place, column in enumerate(table.T)})
    return values.with_columns(pl.selectors.temporal().cast(pl.String))
