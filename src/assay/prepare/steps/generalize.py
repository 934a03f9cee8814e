"""Concept hierarchies: a value becomes the broader one that it belongs to."""

import logging
from dataclasses import dataclass, replace
from typing import Self

import polars as pl

from assay._runtime.errors import AssayError
from assay._runtime.parameters import check_count
from assay._runtime.words import counted, listed, quoted
from assay.data import Kind
from assay.data.parsing import as_text
from assay.prepare.columns import take
from assay.prepare.steps.base import Step, replaced
from assay.prepare.training import LABELS, TrainingRows


@dataclass(frozen=True)
class Generalize(Step):
    """`fitted` maps each value of `column` to a broader one: that of the column `to`, or `levels` up."""

    name = "generalize"
    column: str = ""
    to: str | None = None
    levels: int = 1
    fitted: dict[str, str] | None = None

    def __post_init__(self) -> None:
        check_count("levels", self.levels)

    def fit(self, examples: TrainingRows) -> Self:
        """This step, with the mapping that the rows show."""
        values = take(examples.frame, self.column)
        parent = take(examples.frame, self.to or self._ancestor(examples))
        pairs = _pairs(values, parent).unique().sort("child", "parent")
        if len(torn := pairs.filter(pl.col("child").is_duplicated())):
            raise AssayError(
                f"{quoted(values.name)} does not determine {quoted(parent.name)}: {quoted(torn[0, 0])} goes "
                f"with both {quoted(torn[0, 1])} and {quoted(torn[1, 1])}. Correct it, or give a mapping."
            )
        return replace(self, to=parent.name, fitted=dict(pairs.iter_rows()))

    def apply(self, frame: pl.DataFrame) -> pl.DataFrame:
        """The table with the column generalized. A value that the mapping lacks stays as it is."""
        text, mapping = as_text(take(frame, self.column)), self.fitted or {}
        if others := sorted(set(text.drop_nulls().unique()) - {*mapping, *mapping.values()}):
            logging.getLogger("assay").info(
                "%s",
                f"Kept {counted(len(others), 'value')} of {quoted(text.name)} that the hierarchy lacks: "
                f"{listed(map(quoted, others), 4)}.",
            )
        return replaced(frame, {text.name: [text.replace(mapping) if mapping else text]})

    def _ancestor(self, examples: TrainingRows) -> str:
        chain = ancestors(examples, examples.name_of(self.column))
        if len(chain) < self.levels:
            above = f"only {listed(map(quoted, chain))}" if chain else "no column"
            raise AssayError(
                f"the table has {above} above {quoted(self.column)} in a hierarchy. "
                "Name the broader column, or give a mapping."
            )
        return chain[self.levels - 1]


def ancestors(examples: TrainingRows, name: str) -> list[str]:
    """The ever broader columns above one, each determined by the one before it (Han and Fu, 1994)."""
    frame = examples.frame
    sizes = {
        other: frame[other].drop_nulls().n_unique()
        for other in (name, *examples.names([*LABELS, Kind.IDENTIFIER]))
    }
    chain = [name]
    for other in sorted(sizes, key=lambda other: -sizes[other]):
        if 1 < sizes[other] < sizes[chain[-1]] and _determines(frame[chain[-1]], frame[other]):
            chain.append(other)
    return chain[1:]


def _determines(child: pl.Series, parent: pl.Series) -> bool:
    pairs = _pairs(child, parent).unique()
    # A column that is mostly gaps agrees with any other.
    return pairs["child"].n_unique() == pairs.height > child.drop_nulls().n_unique() / 2


def _pairs(child: pl.Series, parent: pl.Series) -> pl.DataFrame:
    return pl.DataFrame({"child": as_text(child), "parent": as_text(parent)}).drop_nulls()
