"""What the working of a step of preparation is made from."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from assay._runtime.arrays import Floats
from assay.prepare.columns import numbers, take
from assay.report.working.blocks import Title
from assay.report.working.numerals import named


@dataclass(frozen=True, eq=False)
class Change:
    """A fitted step at one column, with the rows `before` and `after` it, which may be none.

    `source` is the column that the step was fitted on, if that is at hand, and `classes` are its classes.
    """

    step: Any
    name: str
    before: pl.DataFrame
    after: pl.DataFrame
    source: pl.Series | None
    classes: Floats | None = None

    @property
    def values(self) -> pl.Series:
        """The column before the step."""
        return take(self.before, self.name)

    @property
    def results(self) -> pl.Series:
        """The column after the step."""
        return take(self.after, self.name)

    @property
    def known(self) -> Floats:
        """The numbers that the step was fitted on, in their order; none if they are not at hand."""
        return np.empty(0) if self.source is None else numbers(self.source.drop_nulls())

    def title(self, what: str) -> Title:
        """The title of this column's working."""
        return Title(f"{what}: {named(self.name)}")
