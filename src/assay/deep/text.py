"""`TextEmbedder`."""

import os
from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
import polars as pl
from sklearn.utils.validation import check_is_fitted

from assay._estimator.transformer import TableTransformer
from assay._runtime.errors import AssayError
from assay._runtime.words import quoted
from assay.data import Column, Kind, Schema
from assay.data.blocks import from_columns
from assay.data.names import as_names, distinct_names, resolve
from assay.data.prose import Prose, as_prose
from assay.deep.text_encoder import Encoder, Vectors
from assay.deep.text_fetching import fetch

DEFAULT_MODEL = "sentence-transformers/all-MiniLM-L6-v2"


class TextEmbedder(TableTransformer):
    """Replaces each text by a vector of length 1, which is near those of texts that mean the same.

    `model` is a sentence-transformers model, by hub name or folder. `fit` downloads it if it has to, and
    nothing else does: a fitted or saved embedder holds the weights. It learns nothing from the rows.

    `columns` are by default those of sentences or, if there is none, all of text. A list of texts will do
    for a table. `review` becomes `review_1`, `review_2` and so on, which are all 0 for a missing text.
    """

    encoder_: Encoder | None

    def __init__(
        self, model: str | os.PathLike[str] = DEFAULT_MODEL, *, columns: str | Iterable[str] | None = None
    ) -> None:
        self.model = model
        self.columns = columns

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters, with a path as text, which a model file can hold."""
        model = os.fspath(self.model) if isinstance(self.model, os.PathLike) else self.model
        return {**super().get_params(deep), "model": model}

    def fit(self, X: Any, y: Any = None) -> Self:
        """Choose the columns, and load the model."""
        frame = self._frame(_as_table(X))
        self.embedded_ = _chosen(frame, self.columns)
        self.encoder_ = fetch(os.fspath(self.model)) if self.embedded_ else None
        self._remember(_as_table(X), tuple(Column(name, Kind.TEXT) for name in frame.columns))
        self.names_out_ = tuple(self.transform(frame.head(0)).columns)
        return self

    def transform(self, X: Any) -> Any:
        """The table with vectors in the place of its texts, in time linear in the distinct ones."""
        frame = self._later_frame(_as_table(X))
        for name in self.embedded_:
            resolve(name, frame.columns, "the table")
        parts = [
            part
            for cells in frame
            for part in (self._axes(cells) if cells.name in self.embedded_ else [cells])
        ]
        names = distinct_names(part.name for part in parts)
        return self._output(pl.DataFrame(list(map(pl.Series.alias, parts, names))), X)

    def embed(self, texts: Sequence[str]) -> Vectors:
        """`vectors[text, axis]`."""
        check_is_fitted(self)
        if self.encoder_ is None:
            raise AssayError("this embedder was fitted on a table with no text.")
        return self.encoder_(texts)

    def _axes(self, cells: pl.Series) -> pl.DataFrame:
        column, texts = (
            Prose.of(Column(cells.name, Kind.TEXT), self),
            Column(cells.name, Kind.TEXT).parsing.apply(cells),
        )
        held = column.holding(texts)
        vectors = held.vectors(held.encode(texts)).T.astype(np.float64, order="C")
        return from_columns([f"{cells.name}_{axis + 1}" for axis in range(len(vectors))], vectors)


def _as_table(X: Any) -> Any:
    return X.tolist() if isinstance(X, np.ndarray) and X.ndim == 1 and X.dtype.kind in "OUT" else X


def _chosen(frame: pl.DataFrame, columns: str | Iterable[str] | None) -> list[str]:
    texts = frame.select(pl.selectors.string(include_categorical=True) | pl.selectors.enum())
    if columns is not None:
        names = [resolve(name, frame.columns, "the table") for name in as_names(columns)]
        for name in sorted(set(names) - set(texts.columns)):
            raise AssayError(f"{quoted(name)} holds no text, so it cannot be embedded.")
        return names
    if texts.width < 2:
        return texts.columns
    read = map(as_prose, *Schema.infer_and_parse(texts))
    return [column.name for column in read if isinstance(column, Prose)] or texts.columns
